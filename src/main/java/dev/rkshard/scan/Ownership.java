package dev.rkshard.scan;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.model.cluster.ClusterNodes;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.redis.Cluster;
import dev.rkshard.redis.Discovery;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.ServerInfo;
import dev.rkshard.redis.SlotKeys;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a master itself says of its slots at one moment.
 *
 * @param importedKeys the keys that it already holds of each slot that it is importing
 */
record Ownership(
        SlotSet slots,
        SlotSet migrating,
        Map<Integer, Long> importedKeys,
        List<KeyName> importedNames,
        ServerInfo info) {
    /** GETKEYSINSLOT has no cursor, so only this many keys of half-moved slots can be listed. */
    private static final int MOST_LISTED = 5000;

    private static final long MOST_LISTED_BYTES = 2 * Units.MIB;
    /** For a count that could not be had, or keys that could not be listed. */
    private static final long UNKNOWN = -1;

    /**
     * Asks the master. Null if it does not answer.
     *
     * @param listImported list the imported keys. Done before any shard is scanned, no key can be counted on both sides.
     */
    static @Nullable Ownership ask(Cluster cluster, Topology.Shard shard, boolean listImported) {
        try (NodeConnection connection = cluster.open(shard.master().address())) {
            ServerInfo info = ServerInfo.read(connection);
            ClusterNodes nodes = cluster.topology().cluster() ? Discovery.nodes(connection, cluster.settings()) : null;
            ClusterNodes.Line myself = nodes == null ? null : nodes.myself();
            if (myself == null || !myself.isMaster()) {
                return new Ownership(shard.slots(), SlotSet.NONE, Map.of(), List.of(), info);
            }
            Map<Integer, Long> counts = new HashMap<>();
            List<KeyName> names = new ArrayList<>();
            boolean oneDatabase = info.databases().stream().allMatch(db -> db == 0);
            myself.importing().stream()
                    .forEach(slot -> counts.put(
                            slot, oneDatabase ? importedKeys(connection, slot, listImported ? names : null) : UNKNOWN));
            return new Ownership(myself.slots(), myself.migrating(), counts, names, info);
        } catch (Failure e) {
            return null;
        }
    }

    private static long importedKeys(NodeConnection connection, int slot, @Nullable List<KeyName> names) {
        long count = requireNonNullElse(
                connection.call(ReadCommand.CLUSTER_COUNTKEYSINSLOT, slot).longOrNull(), UNKNOWN);
        if (names == null || count <= 0) {
            return count;
        }
        long room =
                MOST_LISTED_BYTES - names.stream().mapToLong(KeyName::length).sum();
        List<KeyName> listed =
                names.size() + count > MOST_LISTED || room <= 0 ? null : SlotKeys.first(connection, slot, count, room);
        if (listed == null || listed.size() < count) {
            return UNKNOWN;
        }
        names.addAll(listed);
        return count;
    }

    SlotSet importing() {
        return SlotSet.of(importedKeys.keySet());
    }

    /** The slots whose keys may have moved between this moment and a later one. */
    SlotSet movedBy(Ownership later) {
        Set<Integer> imports = new HashSet<>(importedKeys.keySet());
        imports.addAll(later.importedKeys.keySet());
        imports.removeIf(slot -> {
            long before = importedKeys.getOrDefault(slot, 0L);
            return before != UNKNOWN && before == later.importedKeys.getOrDefault(slot, 0L);
        });
        return difference(slots, later.slots).union(SlotSet.of(imports));
    }

    static SlotSet difference(SlotSet a, SlotSet b) {
        return a.minus(b).union(b.minus(a));
    }
}
