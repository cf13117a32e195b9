package dev.rkshard.model.survey;

import dev.rkshard.base.Nameless;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.limits.Neglect;
import dev.rkshard.model.traffic.Rates;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One family of keys.
 *
 * @param keys null for a pattern known only from traffic
 * @param types each type's share of the keys; empty if unknown
 * @param noTtlShare the share of keys that never expire
 * @param noTtlBytes what those keys take
 * @param sampled whether {@code types} and the figures about TTLs are estimates from a sample
 * @param oversizedKeys how many of its keys are over a size limit
 * @param coldBytes bytes in keys that have gone unused, where the source says so
 * @param neglect what is wrong with the groups of its streams; null if nothing was seen
 */
public record PatternStats(
        KeyPattern pattern,
        KeyName example,
        @Nullable Long keys,
        @Nullable Long bytes,
        @Nameless Map<String, Double> types,
        @Nullable Double noTtlShare,
        @Nullable Long noTtlBytes,
        boolean sampled,
        long oversizedKeys,
        @Nullable Long oversizedBytes,
        @Nullable Long coldBytes,
        @Nullable List<Neglect.Total> neglect,
        Rates rates,
        Margin margin) {
    public long weight() {
        return bytes == null ? 0 : bytes;
    }

    public PatternStats withRates(Rates newRates) {
        return new PatternStats(
                pattern,
                example,
                keys,
                bytes,
                types,
                noTtlShare,
                noTtlBytes,
                sampled,
                oversizedKeys,
                oversizedBytes,
                coldBytes,
                neglect,
                newRates,
                margin);
    }
}
