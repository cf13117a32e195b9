package dev.rkshard.json;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Failure;
import dev.rkshard.model.cost.ClientStats;
import dev.rkshard.model.cost.Cost;
import dev.rkshard.model.cost.Costs;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.keys.Slots;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.limits.Budget;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.Keyspace;
import dev.rkshard.model.survey.Owner;
import dev.rkshard.model.survey.PatternStats;
import dev.rkshard.model.survey.Scope;
import dev.rkshard.model.survey.ShardPattern;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.SlotStats;
import dev.rkshard.model.survey.Source;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.survey.TagFamily;
import dev.rkshard.model.survey.TagStats;
import dev.rkshard.model.survey.Totals;
import dev.rkshard.model.traffic.Heat;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The stored form of a report. {@code report.schema.json} describes it. */
public final class ReportJson {
    public static final int VERSION = 1;

    /** A report that lists no codes was judged for these. */
    private static final List<FindingCode> FIRST_CODES = Stream.of(
                    "big-key",
                    "hot-key",
                    "wide-tag",
                    "ignored-tag",
                    "skewed-slot",
                    "skewed-shard",
                    "busy-shard",
                    "stranded-keys",
                    "over-budget",
                    "missing-ttl")
            .map(FindingCode::new)
            .toList();

    /** The fields at the top, in the order in which a reader wants them. */
    record SavedReport(
            int schemaVersion,
            Instant startedAt,
            double durationSeconds,
            boolean complete,
            boolean redacted,
            Text verdict,
            @Nullable String sizing,
            List<String> gaps,
            List<String> notes,
            Source source,
            Scope scope,
            Map<Limit, Double> limits,
            Totals totals,
            @Nullable List<FindingCode> codes,
            List<SavedFinding> findings,
            List<ShardStats> shards,
            Heat heat,
            @Nullable List<Cost> costs,
            @Nullable List<ClientStats> clients,
            List<KeyStats> bigKeys,
            List<KeyStats> hotKeys,
            List<TagStats> tags,
            List<PatternStats> patterns,
            long unlistedPatterns,
            List<TagFamily> tagFamilies,
            List<Budget.Usage> budgets,
            @Nullable List<Owner> owners,
            @Nullable List<ShardPattern> shardPatterns,
            List<SlotStats> slots) {}

    private ReportJson() {}

    public static void write(Report report, Writer out) throws IOException {
        Survey survey = report.survey();
        Keyspace keys = survey.keyspace();
        Json.write(
                new SavedReport(
                        VERSION,
                        survey.startedAt(),
                        survey.durationSeconds(),
                        survey.complete(),
                        report.redacted(),
                        report.verdict(),
                        report.sizing(),
                        survey.gaps(),
                        survey.notes(),
                        survey.source(),
                        survey.scope(),
                        survey.limits().values(),
                        survey.totals(),
                        report.codes(),
                        report.findings().stream().map(SavedFinding::of).toList(),
                        survey.shards(),
                        survey.heat(),
                        survey.costs().calls(),
                        survey.costs().clients(),
                        keys.bigKeys(),
                        keys.hotKeys(),
                        keys.tags(),
                        keys.patterns(),
                        keys.unlistedPatterns(),
                        keys.tagFamilies(),
                        keys.budgets(),
                        keys.owners(),
                        keys.shardPatterns(),
                        keys.slots()),
                out);
    }

    public static Report read(Path file) {
        SavedReport saved = JsonFile.read(file, "report", "findings", VERSION, SavedReport.class);
        if (Stream.of(
                        saved.slots().stream().map(SlotStats::slot),
                        saved.bigKeys().stream().map(KeyStats::slot),
                        saved.hotKeys().stream().map(KeyStats::slot),
                        saved.tags().stream().map(TagStats::slot))
                .flatMap(slots -> slots)
                .anyMatch(slot -> slot < 0 || slot >= Slots.COUNT)) {
            throw Failure.usage(file + " is a damaged report: it has a slot outside 0 to 16383.");
        }
        boolean triage =
                saved.shards().stream().anyMatch(shard -> shard.coverage().sample() != null);
        List<String> gaps = saved.complete() || triage || !saved.gaps().isEmpty()
                ? saved.gaps()
                : List.of("The report is marked incomplete.");
        return new Report(
                saved.verdict(),
                saved.sizing(),
                saved.redacted(),
                requireNonNullElse(saved.codes(), FIRST_CODES),
                saved.findings().stream().map(SavedFinding::toFinding).toList(),
                new Survey(
                        saved.startedAt(),
                        saved.durationSeconds(),
                        saved.source(),
                        saved.scope(),
                        new Limits(saved.limits()),
                        gaps,
                        saved.notes(),
                        saved.shards(),
                        saved.heat(),
                        new Keyspace(
                                saved.bigKeys(),
                                saved.hotKeys(),
                                saved.tags(),
                                saved.patterns(),
                                saved.unlistedPatterns(),
                                saved.tagFamilies(),
                                saved.budgets(),
                                saved.slots(),
                                requireNonNullElse(saved.shardPatterns(), List.of()),
                                requireNonNullElse(saved.owners(), List.of())),
                        new Costs(saved.costs(), saved.clients())));
    }
}
