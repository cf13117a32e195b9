package dev.rkshard.cli.write;

import dev.rkshard.base.ExitCode;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.report.Document;
import dev.rkshard.write.split.Split;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** A step of a split that writes to the cluster. */
@Command(sortOptions = false, abbreviateSynopsis = true)
abstract class WritingStep implements Callable<ExitCode> {
    @Option(names = "--yes", description = "Write without asking.")
    boolean yes;

    final SplitOptions options;

    WritingStep(Invocation invocation) {
        options = new SplitOptions(invocation);
    }

    /** The common options are added last, so that help lists the step's own first. */
    CommandLine commandLine() {
        return new CommandLine(this).addMixin("options", options);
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
