package dev.rkshard.cli.write;

import dev.rkshard.cli.terminal.Invocation;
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

    public static CommandLine withSteps(Invocation invocation) {
        return new CommandLine(new SplitCommand())
                .addSubcommand(new SplitBeginCommand(invocation).commandLine())
                .addSubcommand(new SplitCopyCommand(invocation).commandLine())
                .addSubcommand(new SplitVerifyCommand(invocation))
                .addSubcommand(new SplitRetireCommand(invocation).commandLine())
                .addSubcommand(new SplitPurgeCommand(invocation).commandLine())
                .addSubcommand(new SplitSettleCommand(invocation).commandLine())
                .addSubcommand(new SplitCopyBackCommand(invocation).commandLine())
                .addSubcommand(new SplitAbortCommand(invocation).commandLine());
    }
}
