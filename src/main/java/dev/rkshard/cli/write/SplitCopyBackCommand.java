package dev.rkshard.cli.write;

import dev.rkshard.base.ExitCode;
import dev.rkshard.base.Failure;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.model.keys.ShellWords;
import dev.rkshard.write.split.steps.CopyBack;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "copy-back",
        description =
                "Carry the pieces' newer writes and deletions to the old key, and update the record. Refuses on a conflict.",
        footer = {
            "%nExamples:",
            "  rkshard split copy-back plan.json --dual-write --verified verified.txt --cluster 10.0.0.1:7001"
        })
final class SplitCopyBackCommand extends WritingStep {
    @Option(
            names = "--dual-write",
            description = "The application writes both layouts again, so a member that changed in both is no conflict.")
    boolean dualWrite;

    @Mixin
    RecordOptions.WithDoubts evidence = new RecordOptions.WithDoubts();

    @Mixin
    MemoryOptions memory = new MemoryOptions();

    @Override
    public ExitCode call(Invocation invocation) {
        if (evidence.verified == null) {
            throw Failure.usage(
                    "split copy-back needs --verified FILE: only the record of a verify tells which layout is newer.");
        }
        return run(
                invocation,
                split -> CopyBack.run(split, evidence.check(split), dualWrite, memory.guard(split)),
                "Move the application's reads to the old key. Just before it stops writing the pieces, run:",
                "verify",
                "--record " + ShellWords.quote(evidence.verified.toString()) + " --follow-back");
    }
}
