package dev.rkshard.report;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.cost.NodeCpu;
import dev.rkshard.model.cost.NodeMemory;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.survey.Keyspace;
import dev.rkshard.model.survey.Survey;
import java.util.List;
import java.util.function.UnaryOperator;

/** What follows the verdict in a report with every table: what to do, then the figures, then what they rest on. */
final class FullForm {
    private static final int PROBLEMS_FIRST = 3;
    private static final int ROWS = 10;

    private FullForm() {}

    static void write(Document page, Report report, ProblemList problems, Detail detail) {
        Survey survey = report.survey();
        problems.explainUnderVerdict(page, 0, PROBLEMS_FIRST);
        NodeCpu busiest = CpuTables.busiest(CpuTables.nodes(survey), survey.limits());
        if (busiest != null) {
            page.section(
                    CpuTables.title(busiest),
                    CpuTables.ledger(busiest, survey.costs().on(busiest.node()), ROWS / 2, UnaryOperator.identity()),
                    List.of(CpuTables.LEGEND));
        }
        NodeMemory fullest = MemoryTables.foremost(report);
        if (fullest != null) {
            page.section(MemoryTables.title(fullest), MemoryTables.ledger(survey, fullest));
        }
        page.section("Shards", ReportTables.shards(survey.shards()))
                .section("Load", ReportTables.load(survey.shards()))
                .section("Memory", MemoryTables.nodes(survey.memoryLedgers()));
        if (problems.all().size() > PROBLEMS_FIRST) {
            page.heading("More to do");
            problems.explainUnderVerdict(page, PROBLEMS_FIRST, detail.problems());
            problems.mention(page, detail.problems());
        }
        keyspace(page, survey, Notable.rows(report, detail), detail);
        page.section("Coverage", CoverageNotes.of(survey));
    }

    private static void keyspace(Document page, Survey survey, Keyspace rows, Detail detail) {
        int keys = requireNonNullElse(detail.top(), ROWS);
        int tags = requireNonNullElse(detail.top(), ROWS / 2);
        // The absence of these two tables could be misread.
        String big = survey.leastKnownShard() == null ? "Big keys" : "Big keys, of those that the sample met";
        page.section(big, ReportTables.bigKeys(ReportTables.first(rows.bigKeys(), keys)));
        if (rows.bigKeys().isEmpty() && !survey.keyspace().bigKeys().isEmpty()) {
            page.heading(big).paragraph(Notable.NO_BIG_KEY);
        }
        page.section("Hot keys", ReportTables.hotKeys(ReportTables.first(Ranking.hottest(rows.hotKeys()), keys)));
        if (rows.hotKeys().isEmpty()) {
            page.heading("Hot keys").paragraph(survey.heat().measured() ? Notable.NO_HOT_KEY : "Not measured.");
        }
        page.section("Slots", ReportTables.slots(survey, ReportTables.topSlots(rows, ROWS / 2)))
                .section("Tags", ReportTables.tags(survey, ReportTables.topTags(rows, tags)))
                .section("Patterns", ReportTables.patterns(survey, ReportTables.topPatterns(rows, 2 * ROWS)));
    }
}
