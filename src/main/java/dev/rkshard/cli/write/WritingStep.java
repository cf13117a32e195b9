package dev.rkshard.cli.write;

import dev.rkshard.base.ExitCode;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.report.Document;
import dev.rkshard.write.split.Split;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A step of a split that writes to the cluster. */
abstract class WritingStep implements Callable<ExitCode> {
    @Option(names = "--yes", description = "Write without asking.")
    boolean yes;

    @Mixin
    final SplitOptions options;

    WritingStep(Invocation invocation) {
        options = new SplitOptions(invocation);
    }

    /** Prints what the step says has happened. */
    ExitCode run(Function<Split, List<String>> step) {
        Document page = options.invocation.page();
        options.run(yes, step).forEach(page::paragraph);
        options.invocation.out().print(page);
        return ExitCode.DONE;
    }

    /** Also prints the step that comes next, with its options. */
    ExitCode run(Function<Split, List<String>> step, String advice, String next, String nextOptions) {
        run(step);
        options.suggest(advice, next, nextOptions);
        return ExitCode.DONE;
    }
}
