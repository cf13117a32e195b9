package dev.rkshard.cli.options;

import dev.rkshard.base.ExitCode;
import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.gate.Acceptance;
import dev.rkshard.gate.Baseline;
import dev.rkshard.gate.ClusterDifference;
import dev.rkshard.gate.Config;
import dev.rkshard.gate.ConfigFile;
import dev.rkshard.gate.PublishedNames;
import dev.rkshard.gate.SavedLimits;
import dev.rkshard.model.findings.Finding;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.limits.Budget;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.report.Page;
import dev.rkshard.report.ReportJson;
import dev.rkshard.rules.UnheardShards;
import dev.rkshard.rules.Verdict;
import dev.rkshard.survey.Reports;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** What a report is held against, and what exit code follows. */
public final class GateOptions {
    private static final int MOST_LISTED = 20;

    @Spec(Spec.Target.MIXEE)
    CommandSpec command;

    @Option(
            names = "--fail-on",
            paramLabel = "warning|critical",
            description = "Exit 1 when a finding reaches this severity. Default: never, or warning with --baseline.")
    @Nullable
    Severity failOn;

    @Option(
            names = "--config",
            paramLabel = "FILE",
            description = "Limits, budgets and accepted findings, in YAML. Options beat it.")
    @Reads
    @Nullable
    Path configFile;

    @Option(
            names = "--baseline",
            paramLabel = "FILE.json",
            description = "Fail only on findings that are new or worse since this report.")
    @Reads(report = true)
    @Nullable
    Path baselineFile;

    private Config config = Config.NONE;
    private @Nullable Baseline earlier;
    private Map<String, Baseline.Standing> standings = Map.of();
    private @Nullable String scopeDifference;
    private @Nullable ClusterDifference clusterDifference;
    private List<Acceptance> unusedAcceptances = List.of();

    /** Reads and checks whatever the gate needs, before the work begins. */
    public void prepare(Invocation invocation) {
        if (failOn == Severity.INFO) {
            throw Failure.usage("--fail-on takes warning or critical.");
        }
        if (configFile != null) {
            config = ConfigFile.read(configFile);
            config.scanOptions().forEach(this::setUnlessGiven);
            if (config.equals(Config.NONE)) {
                invocation.say("rkshard: " + configFile + " sets nothing, so the defaults apply.");
            }
        }
        if (baselineFile != null) {
            Report report = ReportJson.read(baselineFile);
            if (!report.survey().complete()) {
                throw Failure.usage(baselineFile + " is an incomplete report, so it cannot be a baseline: "
                        + "what it missed would count as new.");
            }
            earlier = new Baseline(report, new PublishedNames());
        }
    }

    private void setUnlessGiven(String name, Object value) {
        OptionSpec option = command.findOption(name);
        if (option != null && option.originalStringValues().isEmpty()) {
            option.setValue(value);
        }
    }

    /** The limits to scan with, unless options say otherwise. */
    public Limits limits() {
        return Limits.DEFAULT.with(config.limits());
    }

    public List<Budget> budgets() {
        return config.budgets();
    }

    /** Like {@link #review}, for a report that may have been made with another config. */
    public Report reviewSaved(Report saved) {
        if (configFile == null) {
            return review(saved);
        }
        Survey changed = SavedLimits.toJudgeAgain(saved, config);
        if (changed != null) {
            return review(Reports.of(changed));
        }
        // Subjects cannot be matched once they are redacted, so what was accepted then stays accepted.
        return review(
                saved.redacted()
                        ? saved
                        : with(
                                saved,
                                saved.findings().stream()
                                        .map(finding -> finding.withAccepted(null))
                                        .toList()));
    }

    /** The report as it should be published. Names are compared here, before any redaction. */
    public Report review(Report report) {
        if (earlier != null) {
            scopeDifference = earlier.scopeDifference(report);
            clusterDifference = earlier.clusterDifference(report);
            standings = earlier.compare(report);
        }
        if (!report.redacted()) {
            unusedAcceptances = config.accepted().stream()
                    .filter(acceptance -> report.findings().stream().noneMatch(acceptance::covers))
                    .toList();
        }
        return with(report, Acceptance.mark(report.findings(), config.accepted()));
    }

    private static Report with(Report report, List<Finding> findings) {
        return findings.equals(report.findings())
                ? report
                : new Report(
                        Verdict.of(report.survey(), findings),
                        report.sizing(),
                        report.redacted(),
                        findings,
                        report.survey());
    }

    /** Says on stderr why a report does not pass. */
    public ExitCode check(Invocation invocation, Report published) {
        Survey survey = published.survey();
        if (!survey.complete()) {
            survey.gaps().forEach(gap -> invocation.say("rkshard: Incomplete: " + gap));
            return ExitCode.INCOMPLETE;
        }
        unusedAcceptances.forEach(acceptance -> invocation.say("rkshard: " + configFile + ", line " + acceptance.line()
                + ": This accepts no finding of this report."));
        Severity threshold = failOn != null
                ? failOn
                : config.failOn() != null ? config.failOn() : earlier != null ? Severity.WARNING : null;
        if (threshold == null) {
            return ExitCode.DONE;
        }
        if (scopeDifference != null) {
            throw Failure.usage("The baseline " + baselineFile + " has a different scope, so it is not compared: "
                    + scopeDifference + ".");
        }
        if (clusterDifference != null) {
            invocation.say(
                    "rkshard: " + clusterDifference.sentence("The baseline " + baselineFile + " and this report"));
        }
        if (!survey.sizesMeasured()) {
            invocation.say("rkshard: Sizes could not be measured, so the gate cannot pass.");
            return ExitCode.INCOMPLETE;
        }
        return judge(invocation, published, threshold);
    }

    private ExitCode judge(Invocation invocation, Report published, Severity threshold) {
        List<Finding> severe = published.findings().stream()
                .filter(finding -> finding.severity().atLeast(threshold))
                .toList();
        List<Finding> gated = severe.stream().filter(config::gates).toList();
        List<Finding> failing = gated.stream()
                .filter(finding -> standing(finding).status() != Baseline.Status.KNOWN)
                .toList();
        int unheard = UnheardShards.of(published.survey()).size();
        if (failing.isEmpty() && unheard > 0 && config.gatesHotKeys()) {
            invocation.say("rkshard: Hot keys could not be measured on " + Units.count(unheard, "busy shard")
                    + ", so the gate cannot pass. The report says why. To gate on sizes alone, use --heat off.");
            return ExitCode.INCOMPLETE;
        }
        long unchecked = uncheckedLengths(published.survey(), threshold);
        if (failing.isEmpty() && unchecked > 0) {
            invocation.say(
                    "rkshard: " + Units.count(unchecked, "cold key")
                            + " may be over a length limit, so the gate cannot pass. Scan a replica (--prefer-replicas) or a dump.");
            return ExitCode.INCOMPLETE;
        }
        long accepted =
                severe.stream().filter(finding -> finding.accepted() != null).count();
        Page page = new Page(false)
                .item(
                        Page.Style.PLAIN,
                        "rkshard: ",
                        (failing.isEmpty()
                                        ? "Gate passed: no findings"
                                        : "Gate failed: " + Units.count(failing.size(), "finding"))
                                + " at " + threshold + " or above"
                                + (earlier == null ? "" : ", new or worse since the baseline") + "."
                                + leftOut(gated.size() - failing.size(), "in the baseline")
                                + leftOut(accepted, "accepted")
                                + leftOut(severe.size() - gated.size() - accepted, "not gated by the config"));
        failing.stream().limit(MOST_LISTED).forEach(finding -> page.item(Page.Style.PLAIN, "  - ", describe(finding)));
        if (failing.size() > MOST_LISTED) {
            page.paragraph("  And " + (failing.size() - MOST_LISTED) + " more.");
        }
        if (earlier != null
                && !earlier.heatMeasured()
                && failing.stream().anyMatch(finding -> finding.measure().unit().isTraffic())) {
            page.paragraph("  The baseline measured no traffic, so every finding about traffic counts as new.");
        }
        invocation.err().print(page);
        return failing.isEmpty() ? ExitCode.DONE : ExitCode.CHECK_FAILED;
    }

    /** A key that is big by its bytes may be critical by its length. */
    private static long uncheckedLengths(Survey survey, Severity threshold) {
        return survey.uncheckedLengths()
                + survey.keyspace().bigKeys().stream()
                        .filter(key -> threshold == Severity.CRITICAL
                                && survey.limits().isSurelyBig(key.size())
                                && survey.mayBeTooLong(key))
                        .count();
    }

    private static String leftOut(long count, String why) {
        return count == 0 ? "" : " " + Units.count(count) + " " + why + ".";
    }

    private Baseline.Standing standing(Finding finding) {
        return standings.getOrDefault(finding.id(), new Baseline.Standing(Baseline.Status.NEW, null, List.of()));
    }

    private String describe(Finding finding) {
        String change = standing(finding).change();
        return finding.severity() + " " + finding.id() + ": " + finding.shownSubject()
                + (earlier == null ? "" : change == null ? " (new)" : " (worse: " + change + ")");
    }
}
