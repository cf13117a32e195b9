package dev.rkshard.rules.draft;

import static java.util.Objects.requireNonNull;

import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.Survey;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/**
 * What each shard would carry if the load were even: the mean, or where masters differ in maxmemory, as many bytes as
 * would fill them all alike.
 *
 * @param sizes each shard's maxmemory over the mean one; empty where all count alike
 */
public record EvenShards(double mean, Map<String, Double> sizes) {
    public static EvenShards of(Survey survey, Load load) {
        return of(load.comparableShards(survey), load, load::of);
    }

    /** By another figure of the same load. */
    public static EvenShards of(List<ShardStats> shards, Load load, ToDoubleFunction<ShardStats> amount) {
        double mean = shards.stream().mapToDouble(amount).average().orElse(0);
        List<Long> limits = shards.stream()
                .map(shard -> shard.server().maxMemory())
                .filter(Objects::nonNull)
                .toList();
        // Without a limit a master's capacity is unknown, and with it every master's share.
        if (load != Load.BYTES
                || limits.size() < shards.size()
                || limits.stream().distinct().count() < 2) {
            return new EvenShards(mean, Map.of());
        }
        double meanLimit = limits.stream().mapToLong(Long::longValue).average().orElseThrow();
        return new EvenShards(
                mean,
                shards.stream()
                        .collect(Collectors.toMap(
                                ShardStats::shard,
                                shard -> requireNonNull(shard.server().maxMemory()) / meanLimit,
                                (first, second) -> first)));
    }

    /** 0 if it is unknown. */
    public double of(String shard) {
        return mean * size(shard);
    }

    public double size(String shard) {
        return sizes.getOrDefault(shard, 1.0);
    }

    /** What a shard is held against, to follow "times". */
    public String name() {
        return sizes.isEmpty() ? "the mean" : "its share by maxmemory";
    }
}
