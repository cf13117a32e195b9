package dev.rkshard.cli.write;

import dev.rkshard.base.ExitCode;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.write.split.Copy;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "copy",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = "Copy the source into its pieces and reconcile until they agree. Safe to run again.",
        footer = {
            "%nExamples:",
            "  rkshard split copy plan.json --dual-write --cluster 10.0.0.1:7001",
            "  rkshard split copy plan.json --yes --max-load 10 --cluster 10.0.0.1:7001"
        })
public final class SplitCopyCommand implements Callable<ExitCode> {
    static final String CACHE = "The key is a cache: the application can load any member that is evicted.";
    static final String SKIP_MEMORY_CHECK = "Write without checking the masters' free memory.";

    private final Invocation invocation;

    @Option(names = "--yes", description = "Write without asking.")
    boolean yes;

    @Option(
            names = "--dual-write",
            description = "The application already writes to both layouts, so pieces may exist.")
    boolean dualWrite;

    @Option(
            names = "--source-wins",
            description = "The source has had every write: discard whatever else the pieces hold.")
    boolean sourceWins;

    @Option(names = "--cache", description = CACHE)
    boolean cache;

    @Option(names = "--skip-memory-check", description = SKIP_MEMORY_CHECK)
    boolean skipMemoryCheck;

    @Mixin
    public SplitOptions options = new SplitOptions();

    public SplitCopyCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public ExitCode call() {
        Copy.Permissions permissions = new Copy.Permissions(dualWrite, sourceWins, skipMemoryCheck, cache);
        List<String> results =
                options.run(invocation, yes, (split, operator) -> new Copy(split, permissions, operator).run());
        return options.report(
                invocation,
                results,
                "Before the application reads from the pieces, check that they stay equal:",
                "verify",
                "");
    }
}
