package dev.rkshard.inspect;

import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.Scope;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.Source;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.plan.SlotCpu;
import dev.rkshard.plan.split.SourceKey;
import dev.rkshard.plan.split.TargetCluster;
import dev.rkshard.redis.Cluster;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes from a survey what the split planner needs: each master's load, and the key's own part in it. */
public final class Surroundings {
    private Surroundings() {}

    /** Without a survey, the masters' loads are unknown. */
    public static TargetCluster site(Cluster cluster, LiveKeys keys, @Nullable Survey survey) {
        Topology topology = cluster.topology();
        // Before the keys connect again, since each open connection costs a full node keys.
        List<String> nodeIds = cluster.nodeIds();
        List<String> gaps = survey == null ? List.of() : gaps(survey);
        List<TargetCluster.Master> masters = new ArrayList<>();
        for (Topology.Shard shard : topology.shards()) {
            ShardStats seen = survey == null || !survey.scope().equals(Scope.ALL) ? null : survey.shard(shard.name());
            masters.add(
                    seen == null
                            ? new TargetCluster.Master(
                                    shard.name(), shard.slots(), null, null, null, keys.server(shard))
                            : master(seen, shard.slots()));
        }
        return new TargetCluster(topology.cluster(), masters, nodeIds, gaps, survey != null && survey.isTriage());
    }

    /** From dumps, which name their nodes only if CLUSTER NODES came with them. */
    public static TargetCluster site(Survey survey) {
        List<String> gaps = gaps(survey);
        return new TargetCluster(
                survey.source().cluster(),
                survey.shards().stream()
                        .map(shard -> survey.scope().equals(Scope.ALL)
                                ? master(shard, shard.slotRanges())
                                : new TargetCluster.Master(
                                        shard.shard(), shard.slotRanges(), null, null, null, shard.server()))
                        .toList(),
                survey.shards().stream()
                        .flatMap(shard -> Stream.ofNullable(shard.server().nodeId()))
                        .toList(),
                gaps,
                false);
    }

    private static List<String> gaps(Survey survey) {
        return survey.scope().equals(Scope.ALL)
                ? survey.gaps()
                : Stream.concat(survey.gaps().stream(), Stream.of("Only a part of the keyspace was scanned."))
                        .toList();
    }

    private static TargetCluster.Master master(ShardStats shard, SlotSet slots) {
        return new TargetCluster.Master(
                shard.shard(),
                slots,
                shard.likelyBytes(),
                shard.rates().opsPerSec(),
                SlotCpu.of(shard),
                shard.server());
    }

    /** The key with the survey's own figure for its size, which is the one within its master's total, and its traffic. */
    public static SourceKey join(SourceKey key, int db, Survey survey) {
        KeyId id = new KeyId(db, key.key().abbreviated());
        List<KeyStats> listed = Stream.concat(
                        survey.keyspace().bigKeys().stream(), survey.keyspace().hotKeys().stream())
                .filter(stats -> stats.id().equals(id))
                .toList();
        KeySize size = listed.stream()
                .map(KeyStats::size)
                .filter(seen -> seen.bytes() != null && key.type().equals(seen.type()))
                .findFirst()
                .map(seen -> key.size().withBytes(seen.weight(), seen.exact()))
                .orElse(key.size());
        Double ops = listed.stream()
                .flatMap(stats -> Stream.ofNullable(stats.rates().opsPerSec()))
                .findFirst()
                .orElse(wasListenedFor(key.key(), survey) ? Double.valueOf(0) : null);
        boolean charged = survey.shards().stream()
                .anyMatch(shard -> shard.slotRanges().contains(key.key().slot()) && SlotCpu.of(shard) != null);
        Double cpu = listed.stream()
                .flatMap(stats -> Stream.ofNullable(stats.rates().cpuPercent()))
                .findFirst()
                .orElse(charged && ops != null && ops == 0 ? Double.valueOf(0) : null);
        return new SourceKey(key.key(), key.type(), size, ops, cpu);
    }

    private static boolean wasListenedFor(KeyName key, Survey survey) {
        return survey.scope().includes(key, key.slot())
                && survey.heat().sources().stream()
                        .filter(source -> source.used() && source.requests() != null)
                        .map(source -> survey.shard(source.shard()))
                        .anyMatch(shard -> shard != null && shard.slotRanges().contains(key.slot()));
    }

    /** Whether an earlier survey is of all of this cluster, with its slots where they are now. */
    public static boolean describes(Survey survey, Topology topology) {
        return survey.source().kind() == Source.Kind.LIVE
                && survey.complete()
                && survey.scope().equals(Scope.ALL)
                && topology.shards().stream().allMatch(shard -> {
                    ShardStats seen = survey.shard(shard.name());
                    return seen != null
                            && seen.slotRanges().equals(shard.slots())
                            && (!topology.cluster()
                                    || shard.master().id().equals(seen.server().nodeId()));
                });
    }
}
