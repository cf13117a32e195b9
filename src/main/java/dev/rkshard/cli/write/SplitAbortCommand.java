package dev.rkshard.cli.write;

import dev.rkshard.base.ExitCode;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.write.split.Abort;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "abort",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = "Go one stage back: restore a retired source, or else remove the pieces.",
        footer = {
            "%nExamples:",
            "  rkshard split abort plan.json --cluster 10.0.0.1:7001",
            "  rkshard split abort plan.json --verified verified.txt --cluster 10.0.0.1:7001"
        })
public final class SplitAbortCommand implements Callable<ExitCode> {
    private final Invocation invocation;

    @Option(names = "--yes", description = "Write without asking.")
    boolean yes;

    @Mixin
    ReviewOptions evidence = new ReviewOptions();

    @Option(
            names = "--source-wins",
            description = "The source has had every write: discard whatever else the pieces hold.")
    boolean sourceWins;

    @Mixin
    public SplitOptions options = new SplitOptions();

    public SplitAbortCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public ExitCode call() {
        return options.report(invocation, options.run(invocation, yes, (split, operator) -> new Abort(
                        split, evidence.review(split, operator), sourceWins, operator)
                .run()));
    }
}
