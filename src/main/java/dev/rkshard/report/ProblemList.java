package dev.rkshard.report;

import dev.rkshard.base.Units;
import dev.rkshard.model.findings.Finding;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.findings.Subject;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A report's problems, under the numbers that they have wherever they are shown. */
public final class ProblemList {
    /** What a warning says of itself when it stands above a critical problem. */
    public static final String WHY_FIRST = "first, as the verdict's cause";

    private static final int MOST_EFFECTS = 3;
    private static final int MOST_LINES = 10;

    private final List<Report.Problem> problems;

    public ProblemList(Report report) {
        problems = report.problems();
    }

    public List<Report.Problem> all() {
        return problems;
    }

    public Severity worst() {
        return problems.stream()
                .map(Report.Problem::severity)
                .max(Comparator.naturalOrder())
                .orElse(Severity.INFO);
    }

    /** How many are above {@code info}. They come first. */
    int serious() {
        return (int) problems.stream()
                .filter(problem -> problem.severity() != Severity.INFO)
                .count();
    }

    public boolean standsAboveWorse(int index) {
        return index == 0 && !problems.isEmpty() && problems.get(0).severity() != worst();
    }

    /** Its severity, or ACCEPTED. */
    public static String label(Report.Problem problem) {
        return problem.cause().accepted() != null && problem.severity() == Severity.INFO
                ? "ACCEPTED"
                : problem.severity().name();
    }

    /** Lays out one problem on a page that has no verdict. */
    public void explain(Document page, int index) {
        explain(page, index, null, index);
    }

    /** Lays out some problems, without repeating the finding that the verdict gives. */
    void explainUnderVerdict(Document page, int from, int to) {
        Finding lead = Report.lead(problems);
        IntStream.range(from, Math.min(to, problems.size())).forEach(index -> explain(page, index, lead, from));
    }

    private void explain(Document page, int index, @Nullable Finding inVerdict, int firstOnPage) {
        Report.Problem problem = problems.get(index);
        Finding cause = problem.cause();
        String number = (index + 1) + ". ";
        String indent = " ".repeat(number.length());
        String why = standsAboveWorse(index) ? " (" + WHY_FIRST + ")" : "";
        page.blank()
                .item(
                        Style.of(problem.severity()),
                        number,
                        label(problem) + " " + cause.code() + why + ": " + cause.message());
        // A slot that is heavy because of its key or tag adds nothing to read.
        problem.effects().stream()
                .filter(effect -> !effect.isAbout(Subject.Kind.SLOT))
                .collect(Collectors.groupingBy(
                        effect -> firstLike(effect, problem), LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .limit(MOST_EFFECTS)
                .forEach(alike -> page.item(Style.DIM, indent + "Also: ", effects(alike, cause, inVerdict)));
        if (cause.accepted() != null) {
            page.item(Style.DIM, indent + "Accepted: ", cause.accepted());
        }
        page.item(Style.BOLD, indent + "Fix:  ", fix(index, firstOnPage));
        if (cause.command() != null) {
            page.command(indent.length() + 6, cause.command());
        }
    }

    private String fix(int index, int firstOnPage) {
        String advice = problems.get(index).cause().advice();
        return IntStream.range(firstOnPage, index)
                .filter(earlier -> problems.get(earlier).cause().advice().equals(advice))
                .mapToObj(earlier -> "As for " + (earlier + 1) + ".")
                .findFirst()
                .orElse(advice);
    }

    /** The same finding on several nodes is said once. */
    private static Finding firstLike(Finding effect, Report.Problem problem) {
        return problem.effects().stream().filter(effect::isLike).findFirst().orElse(effect);
    }

    private static String effects(List<Finding> alike, Finding cause, @Nullable Finding inVerdict) {
        Finding first = alike.get(0);
        if (first.isLike(cause)) {
            return "the same on " + nodes(alike) + ".";
        }
        return first.code()
                + (first.equals(inVerdict) ? ", as in the verdict." : ": " + first.message())
                + (alike.size() > 1 ? " The same on " + nodes(alike.subList(1, alike.size())) + "." : "")
                + (first.isAbout(Subject.Kind.SHARD) ? " " + first.advice() : "");
    }

    private static String nodes(List<Finding> findings) {
        return findings.stream()
                        .limit(MOST_EFFECTS)
                        .map(finding -> finding.subject().shown() + " ("
                                + finding.measure().shownValue() + ")")
                        .collect(Collectors.joining(", "))
                + (findings.size() > MOST_EFFECTS ? " and " + (findings.size() - MOST_EFFECTS) + " more" : "");
    }

    /** A line for each of the next few problems, and a count of the others. */
    void mention(Document page, int from) {
        int to = from + Math.min(MOST_LINES, problems.size() - from);
        Table table = new Table(">No.", "Severity", "Code", "Subject", ">Value");
        for (int index = from; index < to; index++) {
            Finding cause = problems.get(index).cause();
            table.row(
                    index + 1,
                    label(problems.get(index)),
                    cause.code(),
                    cause.subject().shown(),
                    cause.measure().shownValue());
        }
        if (from < to) {
            page.blank().table(table);
        }
        if (to < problems.size()) {
            long critical = problems.stream()
                    .skip(to)
                    .filter(problem -> problem.severity() == Severity.CRITICAL)
                    .count();
            page.paragraph("And " + Units.count(problems.size() - to) + " more, "
                    + (critical == 0 ? "none" : Units.count(critical))
                    + " of them critical; --verbose explains them all.");
        }
    }
}
