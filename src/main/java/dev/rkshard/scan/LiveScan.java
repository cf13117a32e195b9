package dev.rkshard.scan;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Parallel;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.survey.KeyListener;
import dev.rkshard.model.survey.KeySample;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.Keyspace;
import dev.rkshard.model.survey.LargestValue;
import dev.rkshard.model.survey.Scope;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.traffic.Heat;
import dev.rkshard.model.traffic.Traffic;
import dev.rkshard.redis.Cluster;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.Pacer;
import dev.rkshard.redis.ServerInfo;
import dev.rkshard.tally.KeyspaceSummary;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Scans every shard in scope at once, and checks afterwards that no slot moved underneath. */
public record LiveScan(Cluster cluster, ScanSettings settings) {
    private static final int MOST_THREADS = 32;

    /**
     * What a scan found.
     *
     * @param hotKeys the sizes of the keys that {@link TrafficQuestions} asked about
     * @param largestValues by shard, for those whose every key was sized
     */
    public record Result(Survey survey, List<KeyStats> hotKeys, Map<String, LargestValue> largestValues) {}

    /** Returns what it has, marked incomplete, when the cluster's cancellation fires. */
    public Result run(Instant startedAt, TrafficQuestions questions, KeyListener listener, ScanProgress progress) {
        LargestValues largest = new LargestValues(listener);
        Topology topology = cluster.refresh(null);
        int inScope = (int) topology.shards().stream().filter(this::isInScope).count();
        List<ShardJob> jobs = Parallel.map(topology.shards(), MOST_THREADS, shard -> {
            Ownership ownership = Ownership.ask(cluster, shard, isInScope(shard));
            List<Traffic.Key> hotKeys = keysOf(shard, questions.hotKeys());
            boolean wantsLfu = questions.lfuShards().contains(shard.name());
            return new ShardJob(
                    shard,
                    ownership,
                    inScope,
                    hotKeys,
                    wantsLfu,
                    questions.firstSlots(),
                    questions.cpuPercents().get(shard.name()),
                    largest,
                    progress);
        });
        List<ShardJob> wanted =
                jobs.stream().filter(job -> isInScope(job.shard())).toList();
        List<ShardScan> scans = Parallel.map(wanted, MOST_THREADS, job -> new ShardScan(cluster, settings, job).run());
        SlotSet unsettled = topology.cluster() ? unsettledSlots(jobs, scans) : SlotSet.NONE;
        List<ShardStats> shards =
                scans.stream().map(scan -> scan.stats(unsettled)).toList();
        List<NodeWalk> walks =
                scans.stream().map(ShardScan::walk).filter(Objects::nonNull).toList();
        Keyspace keyspace =
                KeyspaceSummary.of(walks.stream().map(walk -> walk.tally).toList(), settings.tally());
        Survey survey = new Survey(
                startedAt.truncatedTo(ChronoUnit.SECONDS),
                Duration.between(startedAt, Instant.now()).toMillis() / 1000.0,
                settings.source(),
                settings.scope(),
                settings.tally().limits(),
                gaps(topology, settings.scope(), shards),
                notes(scans, shards),
                shards,
                lfuHeat(scans, questions),
                keyspace);
        return new Result(
                survey, walks.stream().flatMap(walk -> walk.hotKeys.stream()).toList(), largest.of(survey));
    }

    /** Sizes hot keys that became known only after the scan. Those of a master that fails stay unknown. */
    public List<KeyStats> size(List<Traffic.Key> hotKeys) {
        List<Topology.Shard> shards = cluster.topology().shards().stream()
                .filter(shard -> !keysOf(shard, hotKeys).isEmpty())
                .toList();
        return Parallel.map(shards, MOST_THREADS, shard -> size(shard, keysOf(shard, hotKeys), shards.size())).stream()
                .flatMap(List::stream)
                .toList();
    }

    private List<KeyStats> size(Topology.Shard shard, List<Traffic.Key> keys, int shardCount) {
        ShardJob job = new ShardJob(
                shard, null, shardCount, keys, false, List.of(), null, KeyListener.NONE, new ScanProgress());
        try (NodeConnection connection = cluster.open(shard.master().address());
                Replicas replicas = new Replicas(cluster, job, settings.maxLoadPercent())) {
            ServerInfo info = ServerInfo.read(connection);
            // With no database to walk, it does nothing else.
            NodeWalk walk = new NodeWalk(settings, job, replicas, shard.name(), Map.of(), info);
            walk.run(new Pacer(connection, settings.maxLoadPercent(), cluster.cancellation()), info, false);
            return walk.hotKeys;
        } catch (Failure e) {
            return List.of();
        }
    }

    private static List<Traffic.Key> keysOf(Topology.Shard shard, List<Traffic.Key> keys) {
        return keys.stream().filter(key -> shard.slots().contains(key.slot())).toList();
    }

    /** A master without slots may still hold stranded keys. */
    private boolean isInScope(Topology.Shard shard) {
        return settings.scope().slots().equals(SlotSet.ALL)
                || !shard.slots().intersection(settings.scope().slots()).isEmpty();
    }

    private SlotSet unsettledSlots(List<ShardJob> jobs, List<ShardScan> scans) {
        Topology after = cluster.refresh(null);
        Set<String> silent = new HashSet<>();
        List<SlotSet> moved = new ArrayList<>();
        for (ShardScan scan : scans) {
            NodeWalk walk = scan.walk();
            if (walk == null) {
                silent.add(scan.job.shard().name());
            } else {
                moved.add(SlotSet.of(walk.counts.movedSlots));
            }
        }
        moved.addAll(Parallel.map(
                jobs,
                MOST_THREADS,
                job -> movedSlots(job, after, !silent.contains(job.shard().name()))));
        return moved.stream()
                .reduce(SlotSet.NONE, SlotSet::union)
                .intersection(settings.scope().slots());
    }

    private SlotSet movedSlots(ShardJob job, Topology after, boolean worthAsking) {
        Topology.Shard now = job.within(after);
        SlotSet moved = Ownership.difference(job.shard().slots(), now == null ? SlotSet.NONE : now.slots());
        Ownership before = job.ownership();
        Ownership later = now == null || !worthAsking ? null : Ownership.ask(cluster, now, false);
        if (before == null) {
            return later == null ? moved : moved.union(later.importing()).union(later.migrating());
        }
        moved = moved.union(Ownership.difference(job.shard().slots(), before.slots()));
        if (later == null || !isInScope(job.shard())) {
            moved = moved.union(before.importing());
        }
        // A migration that began meanwhile may lead to a master that this scan never heard of.
        return later == null
                ? moved
                : moved.union(before.movedBy(later)).union(later.migrating().minus(before.migrating()));
    }

    /** What is missing of the scope, by name. */
    public static List<String> gaps(Topology topology, Scope scope, List<ShardStats> shards) {
        List<String> gaps = new ArrayList<>();
        for (ShardStats shard : shards) {
            if (!shard.status().isCovered() && !shard.slotRanges().isEmpty()) {
                gaps.add(shard.shard() + " (slots " + shard.slotRanges().brief() + "): " + shard.problem());
            }
        }
        SlotSet ownerless = scope.slots().minus(topology.assignedSlots());
        if (!ownerless.isEmpty()) {
            gaps.add("Slots " + ownerless.brief() + " have no owner.");
        }
        return gaps;
    }

    private static List<String> notes(List<ShardScan> scans, List<ShardStats> shards) {
        return Stream.concat(
                        scans.stream().flatMap(scan -> scan.notes.stream()),
                        shards.stream()
                                .filter(shard -> shard.slotRanges().isEmpty())
                                .map(shard -> shard.shard() + " is a master without slots"
                                        + (shard.problem() == null ? "." : ", and was not read: " + shard.problem())))
                .distinct()
                .toList();
    }

    private static Heat lfuHeat(List<ShardScan> scans, TrafficQuestions questions) {
        List<Heat.Source> sources = new ArrayList<>();
        for (ShardScan scan : scans) {
            NodeWalk walk = scan.walk();
            if (walk != null
                    && walk.withLfu
                    && walk.tally.listedKeys().stream().anyMatch(key -> key.lfu() != KeySample.UNKNOWN)) {
                sources.add(Heat.Source.used(Heat.Kind.LFU, scan.name(), scan.name()));
            } else if (walk != null && walk.tally.keys() > 0 && (walk.withLfu || questions.lfuRequired())) {
                String why = walk.withLfu ? "OBJECT FREQ is not available" : "the eviction policy is not LFU";
                sources.add(Heat.Source.unused(Heat.Kind.LFU, scan.name(), scan.name(), why));
            }
        }
        return new Heat(sources.stream().anyMatch(Heat.Source::used), null, sources, List.of());
    }
}
