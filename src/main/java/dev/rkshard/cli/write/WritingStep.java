package dev.rkshard.cli.write;

import dev.rkshard.base.ExitCode;
import dev.rkshard.cli.options.Subcommand;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.report.Document;
import dev.rkshard.write.split.Split;
import java.util.List;
import java.util.function.Function;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** A step of a split that writes to the cluster. */
abstract class WritingStep extends Subcommand {
    @Option(names = "--yes", description = "Write without asking.")
    boolean yes;

    final SplitOptions options = new SplitOptions();

    /** The common options are added last, so that help lists the step's own first. */
    CommandLine commandLine() {
        return new CommandLine(this).addMixin("options", options);
    }

    /** Prints what the step says has happened. */
    ExitCode run(Invocation invocation, Function<Split, List<String>> step) {
        Document page = invocation.page();
        options.run(invocation, yes, step).forEach(page::paragraph);
        invocation.out().print(page);
        return ExitCode.DONE;
    }
}
