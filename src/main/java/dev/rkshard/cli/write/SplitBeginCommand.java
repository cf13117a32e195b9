package dev.rkshard.cli.write;

import dev.rkshard.base.ExitCode;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.write.split.steps.Begin;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "begin",
        description =
                "Check that the pieces fit, and note that they are empty. Run it before the application writes them.",
        footer = {"%nExamples:", "  rkshard split begin plan.json --cluster 10.0.0.1:7001"})
final class SplitBeginCommand extends WritingStep {
    @Mixin
    MemoryOptions.WithCache memory = new MemoryOptions.WithCache();

    @Override
    public ExitCode call(Invocation invocation) {
        return run(
                invocation,
                split -> Begin.run(split, memory.guard(split), memory.cache),
                "Once every writer writes to both layouts, the old key first, run:",
                "copy",
                "--dual-write" + (memory.cache ? " --cache" : "") + (memory.skipCheck ? " --skip-memory-check" : ""));
    }
}
