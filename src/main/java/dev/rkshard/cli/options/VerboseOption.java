package dev.rkshard.cli.options;

import dev.rkshard.report.Detail;
import picocli.CommandLine.Option;

/** How much of a report is written as text. */
public final class VerboseOption {
    @Option(
            names = {"-v", "--verbose"},
            description = "Explain every problem, and give every table.")
    boolean verbose;

    public Detail detail() {
        return verbose ? Detail.VERBOSE : Detail.SHORT;
    }
}
