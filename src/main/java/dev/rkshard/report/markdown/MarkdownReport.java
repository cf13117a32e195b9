package dev.rkshard.report.markdown;

import dev.rkshard.model.findings.Finding;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.findings.Subject;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.report.CoverageNotes;
import dev.rkshard.report.KeyspaceSection;
import dev.rkshard.report.ReportTables;
import dev.rkshard.report.Table;
import java.util.List;

/** The report for a pull request or a job summary: short enough to read there, with what to do first. */
public final class MarkdownReport {
    private static final int MOST_PROBLEMS = 25;
    private static final int MOST_EFFECTS = 4;

    private MarkdownReport() {}

    public static String render(Report report) {
        Survey survey = report.survey();
        Markdown page = new Markdown()
                .heading(2, "rkshard: " + CoverageNotes.summary(survey) + (report.redacted() ? " (redacted)" : ""))
                .paragraph("Verdict:", report.verdict().toString());
        survey.gaps().forEach(gap -> page.paragraph("Missing:", gap));
        if (report.sizing() != null) {
            page.paragraph("Masters:", report.sizing());
        }
        problems(page, report.problems());
        figures(page, survey);
        page.heading(3, "Coverage");
        CoverageNotes.of(survey).forEach(page::bullet);
        return page.toString();
    }

    private static void problems(Markdown page, List<Report.Problem> problems) {
        if (!problems.isEmpty()) {
            page.heading(3, "Findings");
        }
        for (int i = 0; i < Math.min(MOST_PROBLEMS, problems.size()); i++) {
            Report.Problem problem = problems.get(i);
            Finding cause = problem.cause();
            boolean accepted = cause.accepted() != null && problem.severity() == Severity.INFO;
            page.paragraph(
                    (i + 1) + ". " + (accepted ? "ACCEPTED" : problem.severity().name()) + " " + cause.code() + ":",
                    cause.message());
            List<Finding> effects = problem.effects();
            effects.stream()
                    .limit(MOST_EFFECTS)
                    .forEach(effect -> page.bullet("Also " + effect.code() + ": " + effect.message()
                            + (effect.isAbout(Subject.Kind.SHARD) ? " " + effect.advice() : "")));
            if (effects.size() > MOST_EFFECTS) {
                page.bullet("And " + (effects.size() - MOST_EFFECTS) + " more.");
            }
            if (cause.accepted() != null) {
                page.bullet("Accepted: " + cause.accepted());
            }
            page.bullet("Fix: " + cause.advice());
            if (cause.command() != null) {
                page.command(cause.command());
            }
        }
        if (problems.size() > MOST_PROBLEMS) {
            page.paragraph("And " + (problems.size() - MOST_PROBLEMS) + " more; the JSON report has them all.");
        }
    }

    private static void figures(Markdown page, Survey survey) {
        section(page, "Shards", ReportTables.shards(survey.shards()));
        section(page, "Load", ReportTables.load(survey.shards()));
        for (KeyspaceSection section : KeyspaceSection.of(survey)) {
            page.heading(3, section.title());
            if (section.table().rows().isEmpty()) {
                page.paragraph(section.whyEmpty());
            } else {
                page.table(section.table());
            }
        }
    }

    private static void section(Markdown page, String title, Table table) {
        if (!table.rows().isEmpty()) {
            page.heading(3, title).table(table);
        }
    }
}
