package dev.rkshard.report;

import dev.rkshard.model.cost.NodeCpu;
import dev.rkshard.model.findings.Finding;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.findings.Subject;
import dev.rkshard.model.survey.Keyspace;
import dev.rkshard.model.survey.Survey;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A report to read: the verdict and what to do, then the figures, then what they rest on. */
public final class ReportDocument {
    private static final int PROBLEMS_FIRST = 3;
    private static final int MOST_PROBLEMS = 25;
    private static final int MOST_EFFECTS = 3;
    private static final int ROWS = 10;

    private ReportDocument() {}

    public static void write(Document page, Report report) {
        Survey survey = report.survey();
        List<Report.Problem> problems = report.problems();
        Severity worst = worst(problems);
        Style tone = !survey.complete() ? Style.RED : worst == Severity.INFO ? Style.GREEN : Style.of(worst);
        page.title("rkshard: ", CoverageNotes.summary(survey) + (report.redacted() ? " (redacted)" : ""));
        page.blank().item(tone, "Verdict  ", report.verdict().toString());
        survey.gaps().forEach(gap -> page.item(Style.RED, "Missing  ", gap));
        if (report.sizing() != null) {
            page.item(Style.BOLD, "Masters  ", report.sizing());
        }
        IntConsumer problem = i -> problem(page, i + 1, problems.get(i), Report.lead(problems));
        IntStream.range(0, Math.min(PROBLEMS_FIRST, problems.size())).forEach(problem);
        NodeCpu busiest = CpuTables.busiest(CpuTables.nodes(survey), survey.limits());
        if (busiest != null) {
            page.section(
                    CpuTables.title(busiest),
                    CpuTables.ledger(busiest, survey.costs().on(busiest.node()), ROWS / 2, UnaryOperator.identity()),
                    List.of(CpuTables.LEGEND));
        }
        page.section("Shards", ReportTables.shards(survey.shards()))
                .section("Load", ReportTables.load(survey.shards()));
        if (problems.size() > PROBLEMS_FIRST) {
            page.heading("More to do");
            IntStream.range(PROBLEMS_FIRST, Math.min(MOST_PROBLEMS, problems.size()))
                    .forEach(problem);
            Document.more(problems, MOST_PROBLEMS).forEach(more -> page.blank().paragraph(more));
        }
        keyspace(page, survey);
        page.section("Coverage", CoverageNotes.of(survey));
    }

    private static void keyspace(Document page, Survey survey) {
        Keyspace keyspace = survey.keyspace();
        page.section("Big keys", ReportTables.bigKeys(ReportTables.first(keyspace.bigKeys(), ROWS)));
        page.section("Hot keys", ReportTables.hotKeys(ReportTables.first(Ranking.hottest(keyspace.hotKeys()), ROWS)));
        // The absence of this table could be misread.
        if (keyspace.hotKeys().isEmpty()) {
            boolean measured = survey.heat().measured();
            page.heading("Hot keys")
                    .paragraph(measured ? "No key was seen in use where traffic was sampled." : "Not measured.");
        }
        page.section("Slots", ReportTables.slots(survey, ReportTables.topSlots(keyspace, ROWS / 2)))
                .section("Tags", ReportTables.tags(survey, ReportTables.topTags(keyspace, ROWS / 2)))
                .section("Patterns", ReportTables.patterns(survey, ReportTables.topPatterns(keyspace, 2 * ROWS)));
    }

    public static Severity worst(List<Report.Problem> problems) {
        return problems.stream()
                .map(Report.Problem::severity)
                .max(Comparator.naturalOrder())
                .orElse(Severity.INFO);
    }

    /** Its severity, or ACCEPTED. */
    public static String label(Report.Problem problem) {
        return problem.cause().accepted() != null && problem.severity() == Severity.INFO
                ? "ACCEPTED"
                : problem.severity().name();
    }

    /** Lays out one problem, without repeating the finding that a verdict on the same page gives. */
    public static void problem(Document page, int number, Report.Problem problem, @Nullable Finding inVerdict) {
        Finding cause = problem.cause();
        String lead = number + ". ";
        String indent = " ".repeat(lead.length());
        page.blank()
                .item(Style.of(problem.severity()), lead, label(problem) + " " + cause.code() + ": " + cause.message());
        List<Finding> effects = problem.effects();
        // A slot that is heavy because of its key or tag adds nothing to read.
        effects.stream()
                .filter(effect -> !effect.isAbout(Subject.Kind.SLOT))
                .limit(MOST_EFFECTS)
                .forEach(effect -> page.item(
                        Style.DIM,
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
            String which = (slots.size() > 1 ? "slots " : "slot ") + String.join(", ", slots);
            page.item(Style.DIM, indent + "Also: ", "skewed-slot: it makes " + which + " heavy.");
        }
        if (cause.accepted() != null) {
            page.item(Style.DIM, indent + "Accepted: ", cause.accepted());
        }
        page.item(Style.BOLD, indent + "Fix:  ", cause.advice());
        if (cause.command() != null) {
            page.command(indent.length() + 6, cause.command());
        }
    }
}
