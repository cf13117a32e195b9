package dev.rkshard.report;

import dev.rkshard.base.Units;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.survey.Survey;
import java.util.List;

/** A report to read: the verdict, and then its {@link ShortForm} or its {@link FullForm}. */
public final class ReportDocument {
    private static final int MOST_GAPS = 5;

    private ReportDocument() {}

    public static void write(Document page, Report report, Detail detail) {
        Survey survey = report.survey();
        ProblemList problems = new ProblemList(report);
        Severity worst = problems.worst();
        Style calm = survey.isTriage() ? Style.BOLD : Style.GREEN;
        Style tone = !survey.gaps().isEmpty() ? Style.RED : worst == Severity.INFO ? calm : Style.of(worst);
        page.title("rkshard: ", CoverageNotes.summary(survey) + (report.redacted() ? " (redacted)" : ""));
        page.blank().item(tone, "Verdict  ", report.verdict().toString());
        String scan = CoverageNotes.scanCommand(survey);
        if (scan != null) {
            page.command("Verdict  ".length(), scan);
        }
        List<String> gaps = detail.everyTable() ? survey.gaps() : ReportTables.first(survey.gaps(), MOST_GAPS);
        gaps.forEach(gap -> page.item(Style.RED, "Missing  ", gap));
        if (gaps.size() < survey.gaps().size()) {
            page.item(Style.RED, "Missing  ", "And " + Units.count(survey.gaps().size() - gaps.size()) + " more.");
        }
        String sizing = Notable.sizing(report);
        if (sizing != null) {
            page.item(Style.BOLD, "Masters  ", sizing);
        }
        if (detail.everyTable()) {
            FullForm.write(page, report, problems, detail);
        } else {
            ShortForm.write(page, survey, problems, detail);
        }
    }
}
