package dev.rkshard.cli.write;

import dev.rkshard.base.ExitCode;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.write.split.steps.Purge;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "purge",
        description =
                "Free the retired key with UNLINK, unless a piece was lost. There is no way back from this. It needs the record only if the split's state was lost.",
        footer = {"%nExamples:", "  rkshard split purge plan.json --cluster 10.0.0.1:7001"})
final class SplitPurgeCommand extends WritingStep {
    @Mixin
    RecordOptions evidence = new RecordOptions();

    @Option(names = "--allow-empty-pieces", description = SplitRetireCommand.ALLOW_EMPTY_PIECES)
    boolean allowEmptyPieces;

    @Override
    public ExitCode call(Invocation invocation) {
        return run(invocation, split -> Purge.run(split, evidence.check(split), allowEmptyPieces));
    }
}
