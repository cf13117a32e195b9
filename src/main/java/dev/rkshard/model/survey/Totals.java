package dev.rkshard.model.survey;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.traffic.Rates;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Sums over the shards that were read.
 *
 * @param estimatedBytes the part of {@code bytes} that is scaled up from samples
 * @param unexplainedBytes the part of {@code usedMemory} that no key accounts for; null unless everything was read
 * @param opsPerSec null unless it is known for every shard
 * @param drift see {@link ShardStats.Coverage}
 */
public record Totals(
        @Nullable Long keys,
        @Nullable Long bytes,
        @Nullable Long estimatedBytes,
        @Nullable Long usedMemory,
        @Nullable Long unexplainedBytes,
        @Nullable Long drift,
        @Nullable Double opsPerSec) {
    public static Totals of(List<ShardStats> shards, boolean everything) {
        Long bytes = sum(shards, ShardStats::bytes);
        Long used = sum(shards, shard -> shard.server().usedMemory());
        boolean allSized =
                shards.stream().allMatch(shard -> shard.bytes() != null || requireNonNullElse(shard.keys(), 0L) == 0);
        return new Totals(
                sum(shards, ShardStats::keys),
                allSized ? bytes : null,
                sum(shards, shard -> shard.coverage().estimatedBytes()),
                used,
                everything && allSized && bytes != null && used != null ? Long.valueOf(used - bytes) : null,
                sum(shards, shard -> shard.coverage().drift()),
                shards.stream()
                        .filter(shard -> !shard.slotRanges().isEmpty())
                        .map(ShardStats::rates)
                        .reduce(Rates::plus)
                        .orElse(Rates.UNKNOWN)
                        .opsPerSec());
    }

    private interface Figure {
        @Nullable
        Long of(ShardStats shard);
    }

    private static @Nullable Long sum(List<ShardStats> shards, Figure figure) {
        return shards.stream()
                .map(figure::of)
                .filter(Objects::nonNull)
                .reduce(Long::sum)
                .orElse(null);
    }
}
