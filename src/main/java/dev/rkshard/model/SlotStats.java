package dev.rkshard.model;

import org.jspecify.annotations.Nullable;

/**
 * One hash slot with keys or traffic.
 *
 * @param keys null where the slot has traffic but was not scanned
 * @param usage what CLUSTER SLOT-STATS says, where it is enabled
 */
public record SlotStats(
        int slot,
        String shard,
        @Nullable Long keys,
        @Nullable Long bytes,
        @Nullable Long largestKeyBytes,
        Rates rates,
        @Nullable Usage usage) {
    /** The server's own accounting for a slot. Null is a figure that it does not keep. */
    public record Usage(
            @Nullable Double cpuPercent,
            @Nullable Double inputBytesPerSec,
            @Nullable Double outputBytesPerSec) {}

    public long weight() {
        return bytes == null ? 0 : bytes;
    }

    public SlotStats withTraffic(Rates newRates, @Nullable Usage newUsage) {
        return new SlotStats(slot, shard, keys, bytes, largestKeyBytes, newRates, newUsage);
    }
}
