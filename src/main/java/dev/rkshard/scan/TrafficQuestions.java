package dev.rkshard.scan;

import dev.rkshard.model.traffic.Traffic;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What the traffic and a first sample want from the scan.
 *
 * @param hotKeys keys to size before anything else
 * @param lfuShards the shards whose LFU counters are needed, if they keep any
 * @param lfuRequired whether a shard without counters deserves a mention
 * @param firstSlots the most suspicious first
 * @param cpuPercents of the masters, by shard
 */
public record TrafficQuestions(
        List<Traffic.Key> hotKeys,
        Set<String> lfuShards,
        boolean lfuRequired,
        List<Integer> firstSlots,
        Map<String, Double> cpuPercents) {
    public static final TrafficQuestions NONE = new TrafficQuestions(List.of(), Set.of(), false, List.of(), Map.of());
}
