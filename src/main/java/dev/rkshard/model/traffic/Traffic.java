package dev.rkshard.model.traffic;

import dev.rkshard.model.keys.Figures;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Sampled traffic in more detail than a report keeps.
 *
 * @param shards by master; one whose keys could not be sampled has only its totals
 * @param keys the busiest keys, hottest first
 * @param requests an unbiased sample of the uses of all keys
 * @param groups examples of every kind of operation that used several keys at once
 * @param slowCommands the keys of the window's SLOWLOG entries, one for each entry
 * @param work of each node whose INFO was read
 */
public record Traffic(
        Heat heat,
        Map<String, Shard> shards,
        Map<Integer, Rates> slots,
        Map<Integer, SlotUsage> slotUsage,
        List<Key> keys,
        List<Tag> tags,
        List<Request> requests,
        List<Group> groups,
        List<KeyId> slowCommands,
        List<NodeWork> work) {
    public static final Traffic NONE = new Traffic(
            Heat.NOT_MEASURED,
            Map.of(),
            Map.of(),
            Map.of(),
            List.of(),
            List.of(),
            List.of(),
            List.of(),
            List.of(),
            List.of());

    /**
     * A master with its replicas' reads.
     *
     * @param keysSampled whether a key or slot without a rate can be taken to be cool, rather than unknown
     */
    public record Shard(Rates rates, @Nullable NodeLoad load, boolean keysSampled) {}

    /** One key's traffic. */
    public record Key(KeyId id, int slot, Rates rates, Figures figures, KeyUsage usage) {}

    /** One tag's traffic. */
    public record Tag(KeyName tag, int slot, KeyName example, Rates rates) {}

    /**
     * One sampled use of a key.
     *
     * @param perSec how many uses a second it stands for
     */
    public record Request(KeyId id, int slot, boolean write, long writeBytes, double perSec) {}

    /**
     * Keys that were used atomically.
     *
     * @param operation "multi", "script" or the command's name
     * @param observed how many sampled operations this example stands for
     */
    public record Group(String operation, List<KeyName> keys, double observed, double perSec) {}
}
