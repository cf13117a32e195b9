package dev.rkshard.cli.shell;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.model.findings.Finding;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.report.ProblemList;
import dev.rkshard.report.Style;
import dev.rkshard.report.Table;
import dev.rkshard.rules.Rules;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "findings",
        description = "List the findings, or show some with their advice.",
        footer = {"%nExamples:", "  findings", "  findings 2", "  findings big-key", "  findings critical"})
final class FindingsView extends ReportView {
    @Parameters(paramLabel = "WHICH", arity = "0..1", description = "A problem's number, a code, a severity or an id.")
    @Nullable
    String which;

    private record Row(int number, Finding finding, boolean follows) {
        boolean isCalled(String name) {
            return Stream.of(number, finding.id(), finding.code(), finding.severity())
                    .anyMatch(own -> own.toString().equals(name));
        }
    }

    @Override
    void show() {
        List<Report.Problem> problems = report.problems();
        List<Row> rows = new ArrayList<>();
        for (int i = 0; i < problems.size(); i++) {
            rows.add(new Row(i + 1, problems.get(i).cause(), false));
            for (Finding effect : problems.get(i).effects()) {
                rows.add(new Row(i + 1, effect, true));
            }
        }
        if (which == null) {
            page.paragraph(report.verdict().toString());
            if (!rows.isEmpty()) {
                page.blank();
                list("findings", rows, FindingsView::table);
                if (new ProblemList(report).standsAboveWorse(0)) {
                    page.line(Style.DIM, "No. 1 is " + ProblemList.WHY_FIRST + ".");
                }
                page.line(Style.DIM, "For the evidence and the fix: findings NUMBER");
            }
            return;
        }
        String wanted = which.toLowerCase(Locale.ROOT);
        List<Row> chosen = rows.stream().filter(row -> row.isCalled(wanted)).toList();
        if (!chosen.isEmpty()) {
            list("findings", chosen, FindingsView::table);
            problems(chosen.stream().map(Row::finding).collect(Collectors.toSet())::contains);
        } else if (Stream.concat(Rules.codes().stream(), Arrays.stream(Severity.values()))
                .anyMatch(name -> name.toString().equals(wanted))) {
            page.paragraph("There is no " + wanted + " finding.");
        } else {
            throw Failure.usage("No finding has that number, code, severity or id. The report has "
                    + Units.count(problems.size(), "problem") + ".");
        }
    }

    private static Table table(List<Row> rows) {
        Table table = new Table(">No.", "Severity", "Id", "Subject", ">Value");
        for (Row row : rows) {
            Finding finding = row.finding();
            table.row(
                    row.follows() ? "+" : row.number(),
                    finding.accepted() == null ? finding.severity() : "accepted",
                    finding.id(),
                    finding.subject().shown(),
                    finding.measure().shownValue());
        }
        return table;
    }
}
