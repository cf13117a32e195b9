package dev.rkshard.cli.write;

import dev.rkshard.base.ExitCode;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.write.split.Review;
import dev.rkshard.write.split.Settle;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "settle",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = "Give each member that you marked in a list of doubts the chosen layout's value in both.",
        footer = {
            "%nExamples:",
            "  rkshard split settle plan.json --doubts doubts.txt --verified verified.txt --cluster 10.0.0.1:7001"
        })
public final class SplitSettleCommand implements Callable<ExitCode> {
    private final Invocation invocation;

    @Option(names = "--yes", description = "Write without asking.")
    boolean yes;

    @Option(
            names = "--doubts",
            required = true,
            paramLabel = "FILE",
            description = "What another step's --doubts wrote, with each ? replaced by old or piece.")
    Path doubts = Path.of("");

    @Option(
            names = "--verified",
            paramLabel = "FILE",
            description = "The record that the other step used. It learns of the settled members.")
    @Nullable
    Path verified;

    @Option(names = "--skip-memory-check", description = SplitCopyCommand.SKIP_MEMORY_CHECK)
    boolean skipMemoryCheck;

    @Mixin
    public SplitOptions options = new SplitOptions();

    public SplitSettleCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public ExitCode call() {
        return options.report(
                invocation,
                options.run(
                        invocation,
                        yes,
                        (split, operator) -> Settle.run(
                                split,
                                doubts,
                                new Review(split, operator, verified, null),
                                skipMemoryCheck,
                                operator)));
    }
}
