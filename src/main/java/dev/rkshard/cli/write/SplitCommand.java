package dev.rkshard.cli.write;

import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(
        name = "split",
        synopsisSubcommandLabel = "STEP",
        description =
                "Carry out a split plan: begin, copy, verify, retire, purge; or go back with copy-back and abort.",
        footer = {
            "%nExamples:",
            "  rkshard split begin plan.json --cluster 10.0.0.1:7001",
            "  rkshard split copy plan.json --dual-write --cluster 10.0.0.1:7001",
            "  rkshard split verify plan.json --record verified.txt --follow --cluster 10.0.0.1:7001",
            "  rkshard split retire plan.json --verified verified.txt --cluster 10.0.0.1:7001",
            "  rkshard split purge plan.json --cluster 10.0.0.1:7001"
        })
public final class SplitCommand {
    private SplitCommand() {}

    public static CommandLine withSteps() {
        return new CommandLine(new SplitCommand())
                .addSubcommand(new SplitBeginCommand().commandLine())
                .addSubcommand(new SplitCopyCommand().commandLine())
                .addSubcommand(new SplitVerifyCommand())
                .addSubcommand(new SplitRetireCommand().commandLine())
                .addSubcommand(new SplitPurgeCommand().commandLine())
                .addSubcommand(new SplitSettleCommand().commandLine())
                .addSubcommand(new SplitCopyBackCommand().commandLine())
                .addSubcommand(new SplitAbortCommand().commandLine());
    }
}
