package dev.rkshard.cli.write;

import dev.rkshard.base.ExitCode;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.write.split.Purge;
import dev.rkshard.write.split.Review;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "purge",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = "Free the retired key with UNLINK, unless a piece was lost. There is no way back from this.",
        footer = {"%nExamples:", "  rkshard split purge plan.json --cluster 10.0.0.1:7001"})
public final class SplitPurgeCommand implements Callable<ExitCode> {
    private final Invocation invocation;

    @Option(names = "--yes", description = "Write without asking.")
    boolean yes;

    @Option(
            names = "--verified",
            paramLabel = "FILE",
            description = "The record that retire used. Needed only if the split's state was lost.")
    @Nullable
    Path verified;

    @Option(names = "--allow-empty-pieces", description = SplitRetireCommand.ALLOW_EMPTY_PIECES)
    boolean allowEmptyPieces;

    @Mixin
    public SplitOptions options = new SplitOptions();

    public SplitPurgeCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public ExitCode call() {
        return options.report(
                invocation,
                options.run(
                        invocation,
                        yes,
                        (split, operator) -> Purge.run(
                                split, new Review(split, operator, verified, null), allowEmptyPieces, operator)));
    }
}
