package dev.rkshard.cli.write;

import dev.rkshard.base.ExitCode;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.write.split.steps.Abort;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "abort",
        description = "Go one stage back: restore a retired source, or else remove the pieces.",
        footer = {
            "%nExamples:",
            "  rkshard split abort plan.json --cluster 10.0.0.1:7001",
            "  rkshard split abort plan.json --verified verified.txt --cluster 10.0.0.1:7001"
        })
final class SplitAbortCommand extends WritingStep {
    @Mixin
    RecordOptions.WithDoubts evidence = new RecordOptions.WithDoubts();

    @Option(
            names = "--source-wins",
            description = "The source has had every write: discard whatever else the pieces hold.")
    boolean sourceWins;

    @Override
    public ExitCode call(Invocation invocation) {
        return run(invocation, split -> new Abort(split, evidence.check(split), sourceWins).run());
    }
}
