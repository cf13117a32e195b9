package dev.rkshard.model.survey;

import dev.rkshard.base.Nameless;
import dev.rkshard.model.keys.HashTag;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.traffic.Rates;
import org.jspecify.annotations.Nullable;

/**
 * One of the heaviest or busiest hash tags.
 *
 * @param keys null for a tag known only from traffic
 * @param exact false if the tag was too light to be tracked all along, which makes its figures lower bounds, or
 *     if they come from a sample
 * @param hottestKeyOpsPerSec the rate of its busiest key
 */
public record TagStats(
        HashTag tag,
        int slot,
        @Nameless String shard,
        @Nullable Long keys,
        @Nullable Long bytes,
        boolean exact,
        @Nullable Long largestKeyBytes,
        KeyName example,
        @Nullable KeyPattern pattern,
        Rates rates,
        @Nullable Double hottestKeyOpsPerSec,
        Margin margin) {
    public long weight() {
        return bytes == null ? 0 : bytes;
    }

    public TagStats withTraffic(Rates newRates, @Nullable Double hottest) {
        return new TagStats(
                tag, slot, shard, keys, bytes, exact, largestKeyBytes, example, pattern, newRates, hottest, margin);
    }
}
