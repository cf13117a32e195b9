package dev.rkshard.cli.write;

import dev.rkshard.base.ExitCode;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.write.split.steps.Copy;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "copy",
        description = "Copy the source into its pieces and reconcile until they agree. Safe to run again.",
        footer = {
            "%nExamples:",
            "  rkshard split copy plan.json --dual-write --cluster 10.0.0.1:7001",
            "  rkshard split copy plan.json --yes --max-load 10 --cluster 10.0.0.1:7001"
        })
final class SplitCopyCommand extends WritingStep {
    @Option(
            names = "--dual-write",
            description = "The application already writes to both layouts, so pieces may exist.")
    boolean dualWrite;

    @Option(
            names = "--source-wins",
            description = "The source has had every write: discard whatever else the pieces hold.")
    boolean sourceWins;

    @Mixin
    MemoryOptions.WithCache memory = new MemoryOptions.WithCache();

    @Override
    public ExitCode call(Invocation invocation) {
        Copy.Permissions permissions = new Copy.Permissions(dualWrite, sourceWins, memory.cache);
        return run(
                invocation,
                split -> new Copy(split, permissions, memory.guard(split)).run(),
                "Before the application reads from the pieces, check that they stay equal:",
                "verify",
                "");
    }
}
