package dev.rkshard.cli.write;

import dev.rkshard.base.ExitCode;
import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.write.split.steps.Retire;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "retire",
        description = "Rename the source away, if its pieces hold all of it and nobody uses it. abort undoes this.",
        footer = {
            "%nExamples:",
            "  rkshard split retire plan.json --cluster 10.0.0.1:7001",
            "  rkshard split retire plan.json --verified verified.txt --quiet-for 10m --cluster 10.0.0.1:7001"
        })
final class SplitRetireCommand extends WritingStep {
    static final String ALLOW_EMPTY_PIECES =
            "The application itself has emptied the pieces that look lost: discard what they lack.";
    private static final Duration SHORTEST_WATCH = Duration.ofMillis(100);

    @Option(
            names = "--quiet-for",
            paramLabel = "DURATION",
            description = "How long to watch that the source is unused. Default: 60s.")
    Duration quietFor = Duration.ofSeconds(60);

    @Option(names = "--assume-unused", description = "Go on where reads cannot be watched. Writes always are.")
    boolean assumeUnused;

    @Mixin
    RecordOptions.WithDoubts evidence = new RecordOptions.WithDoubts();

    @Option(names = "--allow-empty-pieces", description = ALLOW_EMPTY_PIECES)
    boolean allowEmptyPieces;

    @Override
    public ExitCode call(Invocation invocation) {
        if (quietFor.compareTo(SHORTEST_WATCH) < 0 && !(quietFor.isZero() && assumeUnused)) {
            throw Failure.usage("--quiet-for must be at least " + Units.duration(SHORTEST_WATCH)
                    + ". To watch no reads, give --quiet-for 0 with --assume-unused.");
        }
        Retire.Terms terms = new Retire.Terms(quietFor, assumeUnused, allowEmptyPieces);
        return run(
                invocation,
                split -> new Retire(split, evidence.check(split), terms).run(),
                "When you are sure that you will not go back, free its memory:",
                "purge",
                "");
    }
}
