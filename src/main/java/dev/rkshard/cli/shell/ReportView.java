package dev.rkshard.cli.shell;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.ExitCode;
import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.cli.options.Subcommand;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.model.cost.Cost;
import dev.rkshard.model.cost.NodeCpu;
import dev.rkshard.model.findings.Finding;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.findings.Subject;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.Keyspace;
import dev.rkshard.model.survey.Owner;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.SlotStats;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.survey.TagStats;
import dev.rkshard.model.traffic.Rates;
import dev.rkshard.report.CpuTables;
import dev.rkshard.report.Document;
import dev.rkshard.report.ProblemList;
import dev.rkshard.report.Ranking;
import dev.rkshard.report.ReportTables;
import dev.rkshard.report.Style;
import dev.rkshard.report.Table;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command that shows part of the current report, and sends nothing to any server. */
@SuppressWarnings("NullAway.Init") // Each instance runs once, and call() sets its fields before show().
abstract class ReportView extends Subcommand {
    private static final int ROWS_OF_A_PART = 10;

    @Option(
            names = "--top",
            paramLabel = "COUNT",
            description = "The most rows of a table. Default: 20 in a list, 10 in a detail.")
    @Nullable
    Integer top;

    Report report;
    Survey survey;
    Keyspace keyspace;
    Document page;

    static Report current(Invocation invocation) {
        Report report = invocation.workspace().report();
        if (report == null) {
            throw Failure.usage("There is no report yet. Make one with scan, or read one with open FILE.json.");
        }
        return report;
    }

    @Override
    public final ExitCode call(Invocation invocation) {
        if (top != null && top < 1) {
            throw Failure.usage("--top must be above 0.");
        }
        report = current(invocation);
        survey = report.survey();
        keyspace = survey.keyspace();
        page = invocation.page();
        if (survey.isTriage()) {
            page.item(Style.BOLD, "TRIAGE  ", "These figures are from a sample of the keys.");
        }
        survey.gaps().forEach(gap -> page.item(Style.RED, "INCOMPLETE  ", gap));
        show();
        invocation.out().print(page.blank());
        return survey.gaps().isEmpty() || survey.trafficOnly() ? ExitCode.DONE : ExitCode.INCOMPLETE;
    }

    abstract void show();

    /** All of one kind. */
    final <T> void list(String noun, List<T> items, Function<List<T>, Table> table) {
        if (items.isEmpty()) {
            page.paragraph("The report lists no " + noun + ".");
        } else {
            rows(items, table, requireNonNullElse(top, 2 * ROWS_OF_A_PART));
        }
    }

    /** Those of one kind that belong to the subject, if there are any. */
    final <T> void part(String title, List<T> items, Predicate<T> belongs, Function<List<T>, Table> table) {
        List<T> own = items.stream().filter(belongs).toList();
        if (!own.isEmpty()) {
            page.heading(title);
            rows(own, table, requireNonNullElse(top, ROWS_OF_A_PART));
        }
    }

    private <T> void rows(List<T> items, Function<List<T>, Table> table, int most) {
        page.table(table.apply(items.stream().limit(most).toList()));
        if (items.size() > most) {
            page.line(Style.DIM, "And " + Units.count(items.size() - most) + " more; --top shows them.");
        }
    }

    final void tags(Predicate<TagStats> belongs) {
        List<TagStats> tags = Ranking.withCostly(keyspace.tags(), TagStats::rates);
        part("Tags", tags, belongs, rows -> ReportTables.tags(survey, rows));
    }

    final void keys(Predicate<KeyStats> belongs) {
        part("Big keys", keyspace.bigKeys(), belongs, ReportTables::bigKeys);
        part("Hot keys", Ranking.hottest(keyspace.hotKeys()), belongs, ReportTables::hotKeys);
    }

    /** The problems with a finding about the subject, under the numbers that the whole report gives them. */
    final void problems(Predicate<Finding> concerns) {
        ProblemList problems = new ProblemList(report);
        for (int i = 0; i < problems.all().size(); i++) {
            Report.Problem problem = problems.all().get(i);
            if (concerns.test(problem.cause()) || problem.effects().stream().anyMatch(concerns)) {
                problems.explain(page, i);
            }
        }
    }

    static Predicate<Finding> about(Subject.Kind kind, Object subject) {
        return finding -> finding.isAbout(kind) && finding.subject().toString().equals(subject.toString());
    }

    /** The costliest, the heaviest and the busiest, in turns. */
    static List<SlotStats> ranked(List<SlotStats> slots) {
        List<SlotStats> heavy = Ranking.by(slots, SlotStats::weight);
        return Ranking.inTurns(
                List.of(Ranking.costly(slots, SlotStats::rates), heavy, Ranking.busy(slots, SlotStats::rates)));
    }

    final void fact(String label, @Nullable Object value) {
        page.fact(Style.DIM, label, value);
    }

    final void owner(@Nullable Owner owner) {
        if (owner != null) {
            fact("Owner", owner.phrase());
        }
    }

    /** The requests of a key, tag or pattern, and its CPU where that is known. */
    final void load(Rates rates) {
        fact("Traffic", traffic(rates));
        if (rates.cpuPercent() != null) {
            fact("CPU", CpuTables.charged(rates.cpuPercent()) + " of a core, network time included");
        }
    }

    final void costs(Predicate<Cost> belongs) {
        part("Costs", requireNonNullElse(survey.costs().calls(), List.of()), belongs, CpuTables::costs);
    }

    /** The ledgers of the master and its replicas. */
    final void ledgers(ShardStats shard) {
        int most = requireNonNullElse(top, ROWS_OF_A_PART);
        for (NodeCpu node : shard.ledgers()) {
            List<Cost> costs = survey.costs().on(node.node());
            page.section(CpuTables.title(node), CpuTables.ledger(node, costs, most, UnaryOperator.identity()));
        }
        if (!shard.ledgers().isEmpty()) {
            page.line(Style.DIM, CpuTables.LEGEND);
        }
    }

    static @Nullable String traffic(Rates rates) {
        return rates.opsPerSec() == null
                ? null
                : ReportTables.estimate(rates.opsPerSec()) + " requests/s"
                        + (rates.weight() == 0 || rates.readsPerSec() == null
                                ? ""
                                : ": " + Units.rate(rates.readsPerSec()) + " reads, " + Units.rate(rates.writesPerSec())
                                        + " writes");
    }
}
