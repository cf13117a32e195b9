package dev.rkshard.cli.write;

import dev.rkshard.base.ExitCode;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.write.split.steps.Settle;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "settle",
        description =
                "Give each member that you marked in a list of doubts the chosen layout's value in both, and update the record.",
        footer = {
            "%nExamples:",
            "  rkshard split settle plan.json --doubts doubts.txt --verified verified.txt --cluster 10.0.0.1:7001"
        })
final class SplitSettleCommand extends WritingStep {
    @Option(
            names = "--doubts",
            required = true,
            paramLabel = "FILE",
            description = "What another step's --doubts wrote, with each ? replaced by old or piece.")
    Path doubts = Path.of("");

    @Mixin
    RecordOptions evidence = new RecordOptions();

    @Mixin
    MemoryOptions memory = new MemoryOptions();

    @Override
    public ExitCode call(Invocation invocation) {
        return run(invocation, split -> Settle.run(split, doubts, evidence.check(split), memory.guard(split)));
    }
}
