package dev.rkshard.scan;

import dev.rkshard.model.traffic.Traffic;
import java.util.List;
import java.util.Set;

/**
 * What traffic sampling wants from the scan.
 *
 * @param hotKeys keys to size before anything else
 * @param lfuShards the shards whose LFU counters are needed, if they keep any
 * @param lfuRequired whether a shard without counters deserves a mention
 */
public record TrafficQuestions(List<Traffic.Key> hotKeys, Set<String> lfuShards, boolean lfuRequired) {
    public static final TrafficQuestions NONE = new TrafficQuestions(List.of(), Set.of(), false);
}
