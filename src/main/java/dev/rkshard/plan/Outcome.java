package dev.rkshard.plan;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The cluster before a plan, and as predicted after it.
 *
 * @param requests null where traffic is unknown
 */
public record Outcome(
        List<Master> shards, Change bytes, @Nullable Change requests) {
    /**
     * One master, before and after.
     *
     * @param usedMemory before, with all that the server uses besides keys
     */
    public record Master(
            String shard,
            @Nullable String nodeId,
            int slotsBefore,
            int slotsAfter,
            long bytesBefore,
            long bytesAfter,
            @Nullable Double opsPerSecBefore,
            @Nullable Double opsPerSecAfter,
            @Nullable Long usedMemory,
            @Nullable Long maxMemory) {}

    /** One measure, before and after. */
    public record Change(Skew before, Skew after) {}

    /** How unevenly bytes or requests a second are spread. */
    public record Skew(double heaviestMaster, double mean, int heaviestSlot, double heaviestSlotLoad) {
        /** No assignment of slots gets the heaviest master below this. */
        public double best() {
            return Math.max(mean, heaviestSlotLoad);
        }
    }
}
