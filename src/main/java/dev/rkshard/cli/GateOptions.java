package dev.rkshard.cli;

import dev.rkshard.model.Budget;
import dev.rkshard.model.ExitCode;
import dev.rkshard.model.Failure;
import dev.rkshard.model.Limits;
import dev.rkshard.model.Report;
import dev.rkshard.model.Severity;
import dev.rkshard.model.Survey;
import dev.rkshard.model.Units;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What a report is held against, and what exit code follows. */
public final class GateOptions {
    @Option(
            names = "--fail-on",
            paramLabel = "warning|critical",
            description = "Exit 1 when a finding reaches this severity. Default: never.")
    @Nullable
    Severity failOn;

    /** Reads and checks whatever the gate needs, before the work begins. */
    public void prepare(Invocation invocation) {
        if (failOn == Severity.INFO) {
            throw Failure.usage("--fail-on takes warning or critical.");
        }
    }

    /** The limits to scan with, unless options say otherwise. */
    public Limits limits() {
        return Limits.DEFAULT;
    }

    public List<Budget> budgets() {
        return List.of();
    }

    /** The report as it should be published. */
    public Report review(Report report) {
        return report;
    }

    /** Says on stderr why a report does not pass. */
    public ExitCode check(Invocation invocation, Report published) {
        Survey survey = published.survey();
        if (!survey.complete()) {
            survey.gaps().forEach(gap -> invocation.say("rkshard: Incomplete: " + gap));
            return ExitCode.INCOMPLETE;
        }
        Severity threshold = failOn;
        if (threshold == null) {
            return ExitCode.DONE;
        }
        if (!survey.sizesMeasured()) {
            invocation.say("rkshard: Sizes could not be measured, so the gate cannot pass.");
            return ExitCode.INCOMPLETE;
        }
        long failing = published.findings().stream()
                .filter(finding -> finding.severity().atLeast(threshold))
                .count();
        if (failing > 0) {
            invocation.say("rkshard: " + Units.count(failing, "finding") + " at " + threshold + " or above.");
        }
        return failing > 0 ? ExitCode.CHECK_FAILED : ExitCode.DONE;
    }
}
