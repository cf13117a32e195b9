package dev.rkshard.cli;

import dev.rkshard.model.ExitCode;
import dev.rkshard.plan.split.SplitPlan;
import dev.rkshard.write.split.Abort;
import dev.rkshard.write.split.Receipt;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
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
final class SplitAbortCommand implements Callable<ExitCode> {
    private final Invocation invocation;

    @Option(names = "--yes", description = "Write without asking.")
    boolean yes;

    @Option(
            names = "--verified",
            paramLabel = "FILE",
            description = "A record of verify, which explains what has changed in the source since.")
    @Nullable
    Path verified;

    @Option(
            names = "--source-wins",
            description = "The source has had every write: discard whatever else the pieces hold.")
    boolean sourceWins;

    @Mixin
    SplitOptions options = new SplitOptions();

    SplitAbortCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public ExitCode call() {
        SplitPlan plan = options.plan();
        Receipt receipt = verified == null ? null : new Receipt(verified, plan.id());
        List<String> results = options.run(
                invocation, plan, yes, (split, cluster, operator) -> new Abort(split, receipt, sourceWins, operator)
                        .run());
        return options.report(invocation, results, "", null);
    }
}
