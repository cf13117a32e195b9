package dev.rkshard.plan;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The cluster before a plan, and as predicted after it.
 *
 * @param requests null where traffic is unknown
 * @param cpu in percent of a core; null where it is not known for every slot
 */
public record Outcome(
        List<Master> shards,
        Change bytes,
        @Nullable Change requests,
        @Nullable Change cpu) {
    /**
     * One master, before and after.
     *
     * @param usedMemory before, with all that the server uses besides keys
     * @param unslottedCpuPercent the part of its CPU that belongs to no slot, and so is the same before and after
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
            @Nullable Double cpuPercentBefore,
            @Nullable Double cpuPercentAfter,
            @Nullable Double unslottedCpuPercent,
            @Nullable Long usedMemory,
            @Nullable Long maxMemory) {}

    /** One measure, before and after. */
    public record Change(Skew before, Skew after) {}

    /**
     * How unevenly bytes, requests a second or CPU are spread.
     *
     * @param floor for CPU, the least that moves leave on the busiest master, given what belongs to no slot
     */
    public record Skew(
            double heaviestMaster,
            double mean,
            int heaviestSlot,
            double heaviestSlotLoad,
            @Nullable Double floor) {
        /** No plan gets the heaviest master below this. */
        public double best() {
            return Math.max(mean, floor == null ? heaviestSlotLoad : floor);
        }
    }
}
