package dev.rkshard.cli;

import dev.rkshard.model.ExitCode;
import dev.rkshard.write.split.Purge;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "purge",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = "Free the retired source with UNLINK. There is no way back from this.",
        footer = {"%nExamples:", "  rkshard split purge plan.json --cluster 10.0.0.1:7001"})
final class SplitPurgeCommand implements Callable<ExitCode> {
    private final Invocation invocation;

    @Option(names = "--yes", description = "Write without asking.")
    boolean yes;

    @Option(names = "--allow-empty-pieces", description = "The application has emptied the pieces that are gone.")
    boolean allowEmptyPieces;

    @Mixin
    SplitOptions options = new SplitOptions();

    SplitPurgeCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public ExitCode call() {
        List<String> results = options.run(
                invocation,
                options.plan(),
                yes,
                (split, cluster, operator) -> Purge.run(split, allowEmptyPieces, operator));
        return options.report(invocation, results, "", null);
    }
}
