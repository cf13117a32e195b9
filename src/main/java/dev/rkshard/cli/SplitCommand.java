package dev.rkshard.cli;

import picocli.CommandLine.Command;

@Command(
        name = "split",
        synopsisSubcommandLabel = "STEP",
        description = "Carry out a split plan: copy, verify, retire, purge. The only commands that write.",
        footer = {
            "%nExamples:",
            "  rkshard split copy plan.json --dual-write --cluster 10.0.0.1:7001",
            "  rkshard split verify plan.json --record verified.txt --cluster 10.0.0.1:7001",
            "  rkshard split retire plan.json --verified verified.txt --cluster 10.0.0.1:7001",
            "  rkshard split purge plan.json --cluster 10.0.0.1:7001"
        })
final class SplitCommand {}
