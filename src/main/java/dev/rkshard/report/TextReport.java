package dev.rkshard.report;

import dev.rkshard.model.findings.Finding;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.findings.Subject;
import dev.rkshard.model.survey.Survey;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The report for a terminal: the verdict and what to do, then the figures, then what they rest on. */
public final class TextReport {
    private static final int PROBLEMS_FIRST = 3;
    private static final int MOST_PROBLEMS = 25;

    private TextReport() {}

    public static String render(Report report, boolean colour) {
        Survey survey = report.survey();

        Page page = new Page(colour)
                .item(
                        Page.Style.BOLD,
                        "rkshard: ",
                        CoverageNotes.summary(survey) + (report.redacted() ? " (redacted)" : ""))
                .blank();
        List<Report.Problem> problems = report.problems();
        Severity worst = problems.stream()
                .map(Report.Problem::severity)
                .max(Comparator.naturalOrder())
                .orElse(Severity.INFO);
        page.item(
                !survey.complete() ? Page.Style.RED : worst == Severity.INFO ? Page.Style.GREEN : Page.Style.of(worst),
                "Verdict  ",
                report.verdict().toString());
        survey.gaps().forEach(gap -> page.item(Page.Style.RED, "Missing  ", gap));
        if (report.sizing() != null) {
            page.item(Page.Style.BOLD, "Masters  ", report.sizing());
        }
        problems(page, Report.lead(problems), problems, 0, PROBLEMS_FIRST);
        page.heading("Shards").table(ReportTables.shards(survey.shards()));
        section(page, "Load", ReportTables.load(survey.shards()));
        if (problems.size() > PROBLEMS_FIRST) {
            page.heading("More to do");
            problems(page, Report.lead(problems), problems, PROBLEMS_FIRST, MOST_PROBLEMS);
            if (problems.size() > MOST_PROBLEMS) {
                page.blank()
                        .paragraph("And " + (problems.size() - MOST_PROBLEMS) + " more; --format json has them all.");
            }
        }
        for (KeyspaceSection section : KeyspaceSection.of(survey)) {
            page.heading(section.title());
            if (section.table().rows().isEmpty()) {
                page.paragraph(section.whyEmpty());
            } else {
                page.table(section.table());
            }
        }
        page.heading("Coverage");
        CoverageNotes.of(survey).forEach(note -> page.item(Page.Style.DIM, "- ", note));
        return page.toString();
    }

    /** Writes the problems numbered {@code from + 1} to {@code to}, without repeating the verdict's finding. */
    public static void problems(
            Page page, @Nullable Finding inVerdict, List<Report.Problem> problems, int from, int to) {
        for (int i = from; i < Math.min(to, problems.size()); i++) {
            Report.Problem problem = problems.get(i);
            Finding cause = problem.cause();
            String number = (i + 1) + ". ";
            String indent = " ".repeat(number.length());
            page.blank()
                    .item(
                            Page.Style.of(problem.severity()),
                            number,
                            (cause.accepted() != null && problem.severity() == Severity.INFO
                                            ? "ACCEPTED"
                                            : problem.severity().name())
                                    + " " + cause.code() + ": " + cause.message());
            List<Finding> effects = problem.effects();
            // A slot that is heavy because of its key or tag adds nothing to read.
            effects.stream()
                    .filter(effect -> !effect.isAbout(Subject.Kind.SLOT))
                    .limit(PROBLEMS_FIRST)
                    .forEach(effect -> page.item(
                            Page.Style.DIM,
                            indent + "Also: ",
                            effect.code()
                                    + (effect.equals(inVerdict) ? ", as in the verdict." : ": " + effect.message())
                                    + (effect.isAbout(Subject.Kind.SHARD) ? " " + effect.advice() : "")));
            List<String> slots = effects.stream()
                    .filter(effect -> effect.isAbout(Subject.Kind.SLOT))
                    .map(effect -> effect.subject().toString())
                    .distinct()
                    .toList();
            if (!slots.isEmpty()) {
                page.item(
                        Page.Style.DIM,
                        indent + "Also: ",
                        "skewed-slot: it makes slot" + (slots.size() > 1 ? "s " : " ") + String.join(", ", slots)
                                + " heavy.");
            }
            if (cause.accepted() != null) {
                page.item(Page.Style.DIM, indent + "Accepted: ", cause.accepted());
            }
            page.item(Page.Style.BOLD, indent + "Fix:  ", cause.advice());
            if (cause.command() != null) {
                page.command(indent.length() + 6, cause.command());
            }
        }
    }

    private static void section(Page page, String title, Table table) {
        if (!table.rows().isEmpty()) {
            page.heading(title).table(table);
        }
    }
}
