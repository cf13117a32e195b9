package dev.rkshard.cli;

import picocli.CommandLine.Command;

@Command(
        name = "plan",
        synopsisSubcommandLabel = "KIND",
        description = "Simulate a remedy on the real keys. Read-only.",
        footer = {
            "%nExamples:",
            "  rkshard plan split cart:1001 --cluster 10.0.0.1:7001",
            "  rkshard plan slots --cluster 10.0.0.1:7001"
        })
final class PlanCommand {}
