package dev.rkshard.write.slots;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.plan.slots.SlotPlan;
import dev.rkshard.redis.NodeFailure;
import dev.rkshard.redis.ServerInfo;

/**
 * The memory that a master has left before it would evict keys or refuse the application's writes.
 *
 * @param max 0 for no limit
 * @param mayEvict whether it may be filled past that
 * @param freeing whether it is still freeing memory in the background
 */
record Headroom(String master, long used, long max, boolean mayEvict, boolean freeing) {
    static Headroom of(MasterConnection master) {
        ServerInfo info = master.info("memory");
        Double used = info.number("used_memory");
        Double max = info.number("maxmemory");
        if (used == null || max == null) {
            throw Failure.refused(master
                    + " does not say how much memory it has left (INFO memory), so no slot can be moved there safely.");
        }
        long counted = Math.round(used - requireNonNullElse(info.number("mem_not_counted_for_evict"), 0.0));
        boolean mayEvict = info.text("maxmemory_policy").startsWith("allkeys-") && master.settings.allowEviction();
        boolean freeing = requireNonNullElse(info.number("lazyfree_pending_objects"), 0.0) > 0;
        return new Headroom(master.toString(), counted, max.longValue(), mayEvict, freeing);
    }

    Headroom plus(long bytes) {
        return new Headroom(master, used + bytes, max, mayEvict, freeing);
    }

    long free() {
        return max > 0 ? max - used : Long.MAX_VALUE;
    }

    boolean isLimited() {
        return max > 0 && !mayEvict;
    }

    /** The bytes that it is allowed to evict, and would have to. */
    long overflow() {
        return max > 0 && mayEvict ? Math.max(0, used - max) : 0;
    }

    boolean holds(long bytes) {
        return !isLimited() || used + bytes <= SlotPlan.FULLEST * max;
    }

    /** A key that arrives is held twice for a moment. */
    boolean holds(SlotContents contents) {
        return holds(contents.bytes()) && holdsAtAll(contents.bytes() + contents.largestBytes());
    }

    /** Without a margin, for a slot that is open and better finished. */
    boolean holdsAtAll(long bytes) {
        return !isLimited() || used + bytes <= max;
    }

    Failure refusal(int slot, long bytes, boolean open) {
        String message = "Slot " + slot + " would take " + master + " to about " + Units.bytes(used + bytes)
                + ", too close to or past its maxmemory of " + Units.bytes(max)
                + ", where it would evict keys or refuse writes. Make room there"
                + (open ? "." : ", or run plan slots again.");
        return freeing ? NodeFailure.passing(message) : Failure.refused(message);
    }
}
