package dev.rkshard.model.survey;

import dev.rkshard.base.Nameless;
import dev.rkshard.model.traffic.Rates;
import dev.rkshard.model.traffic.SlotUsage;
import org.jspecify.annotations.Nullable;

/**
 * One hash slot with keys or traffic.
 *
 * @param keys null where the slot has traffic but was not scanned
 * @param usage what CLUSTER SLOT-STATS says, where it is enabled
 */
public record SlotStats(
        int slot,
        @Nameless String shard,
        @Nullable Long keys,
        @Nullable Long bytes,
        @Nullable Long largestKeyBytes,
        Rates rates,
        @Nullable SlotUsage usage) {

    public long weight() {
        return bytes == null ? 0 : bytes;
    }

    public SlotStats withTraffic(Rates newRates, @Nullable SlotUsage newUsage) {
        return new SlotStats(slot, shard, keys, bytes, largestKeyBytes, newRates, newUsage);
    }
}
