package dev.rkshard.cli.write;

import dev.rkshard.base.ExitCode;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.write.split.Begin;
import dev.rkshard.write.split.Copy;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "begin",
        sortOptions = false,
        abbreviateSynopsis = true,
        description =
                "Check that the pieces fit, and note that they are empty. Run it before the application writes them.",
        footer = {"%nExamples:", "  rkshard split begin plan.json --cluster 10.0.0.1:7001"})
public final class SplitBeginCommand implements Callable<ExitCode> {
    private final Invocation invocation;

    @Option(names = "--yes", description = "Write without asking.")
    boolean yes;

    @Option(names = "--cache", description = SplitCopyCommand.CACHE)
    boolean cache;

    @Option(names = "--skip-memory-check", description = SplitCopyCommand.SKIP_MEMORY_CHECK)
    boolean skipMemoryCheck;

    @Mixin
    public SplitOptions options = new SplitOptions();

    public SplitBeginCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public ExitCode call() {
        Copy.Permissions permissions = new Copy.Permissions(false, false, skipMemoryCheck, cache);
        List<String> results =
                options.run(invocation, yes, (split, operator) -> Begin.run(split, permissions, operator));
        return options.report(
                invocation,
                results,
                "Once every writer writes to both layouts, the old key first, run:",
                "copy",
                "--dual-write" + (cache ? " --cache" : "") + (skipMemoryCheck ? " --skip-memory-check" : ""));
    }
}
