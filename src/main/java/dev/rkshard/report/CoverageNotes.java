package dev.rkshard.report;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.survey.SampleStats;
import dev.rkshard.model.survey.Scope;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.Source;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.survey.Totals;
import dev.rkshard.model.traffic.Heat;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a survey covered, what in it is estimated, and where its traffic figures came from, as sentences. */
public final class CoverageNotes {
    private static final int NODES_NAMED = 3;
    private static final String LEGEND =
            "~ marks an estimate, ± its 95% sampling error, ≥ a lower bound, and - what was not measured.";

    /** The sources without which a verdict can miss something. The others only add detail. */
    private static final Set<Heat.Kind> DECISIVE =
            Set.of(Heat.Kind.MONITOR, Heat.Kind.MONITOR_LOG, Heat.Kind.INFO, Heat.Kind.LFU);

    private CoverageNotes() {}

    /** For example "3 masters, 1,000 keys, 2.0 MiB, 500 requests/s". */
    public static String summary(Survey survey) {
        Totals totals = survey.totals();
        String source = survey.trafficOnly()
                ? Units.count(survey.source().captures().size(), "capture")
                : survey.source().kind() == Source.Kind.RDB
                        ? Units.count(survey.shards().size(), "dump")
                        : survey.source().cluster()
                                ? Units.count(survey.shards().size(), "master")
                                : "a standalone server";
        String atLeast = survey.gaps().isEmpty() ? "" : "at least ";
        return (survey.isTriage() ? "triage of " : "") + source + ", "
                + (totals.keys() == null ? "no keys read" : atLeast + Units.count(totals.keys(), "key"))
                + (totals.bytes() == null ? "" : ", " + ReportTables.sum(totals.bytes(), totals.estimatedBytes()))
                + (totals.opsPerSec() == null ? "" : ", " + Units.rate(totals.opsPerSec()) + " requests/s");
    }

    public static List<String> of(Survey survey) {
        List<String> notes = new ArrayList<>(List.of(scope(survey)));
        Totals totals = survey.totals();
        if (!survey.source().cluster() && !survey.trafficOnly()) {
            notes.add("This is not a cluster: slots show how its keys would shard.");
        }
        long drift = survey.shards().stream()
                .mapToLong(shard -> Math.abs(requireNonNullElse(shard.coverage().drift(), 0L)))
                .sum();
        if (drift > 0) {
            notes.add(
                    "Keys came or went during the scan, and SCAN may then repeat some: the shards' counts drift from DBSIZE at the end by "
                            + Units.count(drift) + ".");
        }
        if (survey.memoryLedgers().isEmpty() && totals.unexplainedBytes() != null && totals.usedMemory() != null) {
            notes.add(
                    totals.unexplainedBytes() < 0
                            ? "The keys' sizes add up to " + Units.bytes(-totals.unexplainedBytes())
                                    + " more than used_memory (" + Units.bytes(totals.usedMemory())
                                    + "), through estimates or shared values."
                            : "Of " + Units.bytes(totals.usedMemory()) + " used_memory, the keys do not explain "
                                    + Units.bytes(totals.unexplainedBytes()) + " ("
                                    + Units.percent((double) totals.unexplainedBytes() / totals.usedMemory())
                                    + "): key and expiry tables, client and replication buffers, scripts.");
        }
        survey.shards().forEach(shard -> notes.addAll(sample(shard)));
        notes.addAll(heat(survey.heat(), survey.costs().calls() != null));
        notes.addAll(survey.notes());
        notes.add(LEGEND);
        return notes;
    }

    /** Only what was read, and what was not measured or limits the figures. */
    static List<String> caveats(Survey survey) {
        Heat heat = survey.heat();
        List<Heat.Source> limited = heat.sources().stream()
                .filter(source -> DECISIVE.contains(source.source()) && source.note() != null)
                .toList();
        List<String> notes = new ArrayList<>(List.of(scope(survey)));
        notes.addAll(oneOfEachKind(heat(
                new Heat(heat.measured(), heat.windowSeconds(), limited, List.of()),
                survey.costs().calls() != null)));
        notes.addAll(oneOfEachKind(survey.notes()));
        notes.add(LEGEND);
        return notes;
    }

    /** Each of thirty shards may have the same note, but for its address and figures. */
    private static List<String> oneOfEachKind(List<String> notes) {
        return notes.stream()
                .collect(Collectors.groupingBy(
                        note -> note.replaceAll("(?<!\\S)[^\\s\\d]*+\\d\\S*+( [KMGT]?i?B\\b)?", ""),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .values()
                .stream()
                .map(alike -> alike.get(0)
                        + (alike.size() == 1 ? "" : " (And " + Units.count(alike.size() - 1, "note") + " like it.)"))
                .toList();
    }

    /** For a triage, the command that reads the shard where a big key has most room to hide; else null. */
    public static @Nullable String scanCommand(Survey survey) {
        ShardStats shard = survey.leastKnownShard();
        SampleStats sample = shard == null ? null : shard.coverage().sample();
        return sample == null ? null : sample.scanCommand();
    }

    private static List<String> sample(ShardStats shard) {
        SampleStats sample = shard.coverage().sample();
        if (sample == null || shard.status() == ShardStats.Status.COMPLETE) {
            return List.of();
        }
        Long rest = sample.unexplainedBytes();
        return List.of(Units.count(sample.keys(), "key") + " of " + shard.shard()
                + (shard.bytes() == null
                        ? " gave no size"
                        : " put its keys at " + ReportTables.sum(shard) + " ±" + Units.bytes(sample.bytesError()))
                + (rest == null
                        ? "."
                        : rest < 0
                                ? ", " + Units.bytes(-rest) + " more than it has room for."
                                : ", which leaves " + Units.bytes(rest) + " unexplained."));
    }

    private static String reach(Survey survey) {
        if (survey.trafficOnly()) {
            return "Read " + Units.count(survey.source().captures().size(), "capture") + " to the end";
        }
        long complete = survey.shards().stream()
                .filter(shard -> shard.status() == ShardStats.Status.COMPLETE)
                .count();
        if (survey.isTriage() && complete < survey.shards().size()) {
            long sampled = survey.shards().stream()
                    .flatMap(shard -> Stream.ofNullable(shard.coverage().sample()))
                    .mapToLong(SampleStats::keys)
                    .sum();
            return "Sampled " + Units.count(sampled) + " of "
                    + Units.count(survey.totals().keys()) + " keys";
        }
        return "Read " + (complete == survey.shards().size() ? "" : complete + " of ")
                + Units.count(survey.shards().size(), "shard") + " to the end";
    }

    private static String scope(Survey survey) {
        Scope scope = survey.scope();
        return reach(survey) + " in "
                + Units.duration(Duration.ofMillis(Math.round(survey.durationSeconds() * 1000))) + ", as of "
                + survey.startedAt()
                + (scope.match() == null ? "" : "; only keys matching " + scope.match())
                + (scope.slots().equals(SlotSet.ALL)
                        ? ""
                        : "; only slots " + scope.slots().brief()) + ".";
    }

    /** One sentence for each source that was used, and for each reason why one was not. Without ledgers nothing is {@code charged}. */
    public static List<String> heat(Heat heat, boolean charged) {
        List<String> notes = new ArrayList<>();
        if (!heat.measured()) {
            notes.add("Heat was not measured, so hot keys are unknown.");
        }
        record Outcome(Heat.Kind source, boolean used, String note) {}
        heat.sources().stream()
                .collect(Collectors.groupingBy(
                        source -> new Outcome(source.source(), source.used(), requireNonNullElse(source.note(), "")),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .forEach((outcome, sources) -> {
                    String note = outcome.note().replaceFirst("\\.$", "");
                    String title = outcome.source().title();
                    String source = title + " on " + nodes(sources);
                    if (outcome.used()) {
                        notes.add(source + " gave " + figures(outcome.source(), charged) + sample(heat, sources)
                                + (note.isEmpty() ? "" : "; ") + note + ".");
                    } else if (note.startsWith(title + " is ")) {
                        notes.add("On " + nodes(sources) + ", " + note + ".");
                    } else {
                        notes.add(source + (note.startsWith("left out") ? " was " : " gave nothing: ") + note + ".");
                    }
                });
        return notes;
    }

    private static String figures(Heat.Kind source, boolean charged) {
        return switch (source) {
            case MONITOR -> charged ? source.figures() : "request rates of keys, tags, patterns and slots";
            case INFO -> charged ? source.figures() : "each shard's CPU, requests, network and errors";
            default -> source.figures();
        };
    }

    private static String nodes(List<Heat.Source> sources) {
        boolean plain = sources.stream().allMatch(source -> source.used() && source.note() == null);
        return sources.size() > (plain ? 1 : NODES_NAMED)
                ? Units.count(sources.size(), "node")
                : sources.stream().map(Heat.Source::node).collect(Collectors.joining(", "));
    }

    private static String sample(Heat heat, List<Heat.Source> sources) {
        if (sources.get(0).requests() == null || heat.windowSeconds() == null) {
            return "";
        }
        double least = sources.stream()
                .mapToDouble(source -> requireNonNullElse(source.sampledShare(), 1.0))
                .min()
                .orElseThrow();
        long requests = sources.stream()
                .mapToLong(source -> requireNonNullElse(source.requests(), 0L))
                .sum();
        return ", from " + Units.count(requests, "request")
                + " in " + Units.duration(Duration.ofMillis(Math.round(heat.windowSeconds() * 1000))) + " (at least "
                + Units.percent(least) + " of each node's)";
    }
}
