package dev.rkshard.rules.memory;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.cost.MemoryPart;
import dev.rkshard.model.cost.NodeMemory;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.survey.ShardPattern;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.Survey;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A master that is near its maxmemory, and cannot make room by eviction.
 *
 * @param share of maxmemory, without the buffers that do not count towards it
 * @param evictable about what its policy may free
 * @param part one that is no key's, without which there would be no pressure
 */
record Pressure(
        ShardStats shard,
        NodeMemory node,
        double share,
        long evictable,
        boolean refusesWrites,
        MemoryPart.@Nullable Kind part) {

    /** Of what it uses. */
    private static final double ENOUGH_TO_EVICT = 0.2;

    /** Null unless it is under pressure. */
    static @Nullable Pressure of(Survey survey, ShardStats shard) {
        NodeMemory node = shard.masterMemory();
        Long max = shard.server().maxMemory();
        if (node == null || max == null) {
            return null;
        }
        double limit = survey.limits().share(Limit.CRITICAL_MEMORY) * max;
        double counted = (double) (node.used() - node.details().exemptBytes());
        if (counted <= limit) {
            return null;
        }
        long evictable = evictable(survey, shard, node);
        boolean refuses = requireNonNullElse(node.details().refusedWrites(), 0L) > 0
                || (shard.load() != null && "OOM".equals(shard.load().commonestError()))
                || (counted > max && evictable == 0);
        if (!refuses && evictable >= ENOUGH_TO_EVICT * counted) {
            return null;
        }
        double least = Math.max(counted - limit, survey.limits().share(Limit.MAX_MEMORY_PART) * counted);
        MemoryPart.Kind part = node.parts().stream()
                .map(MemoryPart::part)
                .filter(kind -> !kind.isData() && kind != MemoryPart.Kind.STARTUP && countedBytes(node, kind) >= least)
                .findFirst()
                .orElse(null);
        return new Pressure(shard, node, counted / max, evictable, refuses, part);
    }

    private static long countedBytes(NodeMemory node, MemoryPart.Kind kind) {
        return switch (kind) {
            case REPLICATION -> node.details().backlogBytes();
            case AOF -> 0;
            default -> node.bytes(kind);
        };
    }

    private static long evictable(Survey survey, ShardStats shard, NodeMemory node) {
        long data = node.bytes(MemoryPart.Kind::isData);
        if (shard.server().mayEvict(false)) {
            return data + Math.max(0, node.bytes(MemoryPart.Kind.UNEXPLAINED));
        }
        ShardPattern all = survey.keyspace().patternsOn(shard.shard()).stream()
                .reduce(ShardPattern::plus)
                .orElse(null);
        double expiring = wasRead(node) && all != null && all.noTtlBytes() != null && all.bytes() > 0
                ? 1 - (double) all.noTtlBytes() / all.bytes()
                : node.details().expiringShare();
        return shard.server().mayEvict(true) ? Math.round(expiring * data) : 0;
    }

    /** Whether enough of its keys were read to speak for all. */
    private static boolean wasRead(NodeMemory node) {
        return node.bytes(MemoryPart.Kind.UNREAD) <= node.bytes(MemoryPart.Kind.KEYS) / 4;
    }

    /** Null where something else is to blame, or too few keys were read. */
    @Nullable
    ShardPattern heaviest(Survey survey) {
        return part != null || !wasRead(node)
                ? null
                : survey.keyspace().patternsOn(shard.shard()).stream()
                        .filter(row -> row.pattern() != null)
                        .findFirst()
                        .orElse(null);
    }

    Severity severity(Limits limits) {
        return refusesWrites || share >= limits.share(Limit.FULL_MEMORY) ? Severity.CRITICAL : Severity.WARNING;
    }

    /** The fullest first. */
    static List<Pressure> all(Survey survey) {
        return survey.shards().stream()
                .map(shard -> of(survey, shard))
                .filter(Objects::nonNull)
                .sorted(Comparator.comparingDouble(pressure -> -pressure.share))
                .toList();
    }
}
