package dev.rkshard.write.slots;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.plan.slots.SlotPlan;
import dev.rkshard.redis.ServerInfo;
import dev.rkshard.write.Operator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Stops at a target that evicts keys, whatever the sizes had promised. A source that does is only told of: moves relieve it. */
final class Evictions {
    private record Watched(String name, String nodeId, long evicted) {}

    private final PlannedMasters masters;

    private final Map<String, Double> firstCountsByRunId = new HashMap<>();
    private final Map<String, Long> onSources = new LinkedHashMap<>();
    private @Nullable Watched watched;

    Evictions(PlannedMasters masters) {
        this.masters = masters;
    }

    /** Before keys go to this move's target. */
    void watch(SlotPlan.Move move) {
        requireNoneOnTarget();
        MasterConnection target = masters.get(move.to());
        watched = Headroom.of(target).isLimited() ? new Watched(move.to(), target.id, evicted(target)) : null;
    }

    void requireNoneOnTarget() {
        Watched before = watched;
        if (before == null) {
            return;
        }
        MasterConnection target = masters.get(before.name());
        long count = target.id.equals(before.nodeId()) ? evicted(target) - before.evicted() : 0;
        if (count > 0) {
            throw Failure.refused(target + " has evicted " + Units.count(count, "key")
                    + " while it took slots, so it has less room than it seemed. Make room there before you go on.");
        }
    }

    void countOnSource(MasterConnection source, ServerInfo stats) {
        Double first = firstCountsByRunId.computeIfAbsent(
                source.runId(), unused -> source.infoAtConnect.number("evicted_keys"));
        Double now = stats.number("evicted_keys");
        if (first != null && now != null && now > first) {
            onSources.put(source.toString(), Math.round(now - first));
        }
    }

    /** What a new connection itself pushes out is gone before it can ask. */
    void tellOfSources(Operator operator) {
        onSources.forEach(
                (source, count) -> operator.note(
                        source + " is at its maxmemory, and evicted at least " + Units.count(count, "key")
                                + " during this run. Clients' writes do that, and so can the memory that apply's connection and commands take there."));
    }

    private static long evicted(MasterConnection target) {
        Double count = target.info("stats").number("evicted_keys");
        if (count == null) {
            throw Failure.refused(target
                    + " does not say whether it evicts keys (INFO stats), so no slot can be moved there safely.");
        }
        return count.longValue();
    }
}
