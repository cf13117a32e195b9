package dev.rkshard.write.slots;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.plan.slots.SlotPlan;
import org.jspecify.annotations.Nullable;

/** Notices a target that evicts keys while it takes slots, whatever the sizes had promised. */
final class Evictions {
    private record Watched(String name, String nodeId, long evicted) {}

    private final Masters masters;
    private final MoveSettings settings;
    private @Nullable Watched watched;

    Evictions(Masters masters, MoveSettings settings) {
        this.masters = masters;
        this.settings = settings;
    }

    /** Before keys go to this move's target. */
    void watch(SlotPlan.Move move) {
        requireNone();
        Master target = masters.get(move.to());
        watched = Room.of(target, settings).isLimited() ? new Watched(move.to(), target.id(), evicted(target)) : null;
    }

    void requireNone() {
        Watched before = watched;
        if (before == null) {
            return;
        }
        Master target = masters.get(before.name());
        long count = target.id().equals(before.nodeId()) ? evicted(target) - before.evicted() : 0;
        if (count > 0) {
            throw Failure.refused(target + " has evicted " + Units.count(count, "key")
                    + " while it took slots, so it has less room than it seemed. Make room there before you go on.");
        }
    }

    private static long evicted(Master target) {
        Double count = target.info("stats").number("evicted_keys");
        if (count == null) {
            throw Failure.refused(target
                    + " does not say whether it evicts keys (INFO stats), so no slot can be moved there safely.");
        }
        return count.longValue();
    }
}
