package dev.rkshard.scan.sample;

import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.survey.Source;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.ServerInfo;
import java.util.List;
import java.util.function.BiFunction;

/**
 * How to sample.
 *
 * @param slots the shards that own any of these are sampled
 * @param mostCommands for each node
 * @param loggedKeys reads the keys that a node's logs name
 */
public record SampleSettings(
        Source source,
        SlotSet slots,
        Limits limits,
        double maxLoadPercent,
        long mostCommands,
        BiFunction<NodeConnection, ServerInfo, List<KeyId>> loggedKeys) {
    public static final long MOST_COMMANDS = 50_000;
}
