package dev.rkshard.scan.sample;

import dev.rkshard.model.cluster.ClusterNodes;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.keys.Slots;
import dev.rkshard.redis.Cluster;
import dev.rkshard.redis.Discovery;
import dev.rkshard.redis.NameBudget;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerFacts;
import dev.rkshard.redis.ServerInfo;
import dev.rkshard.scan.KeyPages;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a master keeps its slots just now.
 *
 * @param ownTables whether each slot has a table of its own
 * @param migration why some of its keys are elsewhere, or null
 */
record SlotLayout(boolean ownTables, @Nullable String migration) {
    static final SlotLayout PLAIN = new SlotLayout(false, null);

    private static final int PROBED_KEYS = 32;

    static SlotLayout of(Cluster cluster, NodeConnection open, ServerInfo info) {
        return !cluster.topology().cluster()
                ? PLAIN
                : new SlotLayout(
                        info.build() == null ? listsSlotBySlot(open) : info.has(ServerFacts.SLOT_TABLES),
                        migration(open, cluster));
    }

    /** For a server that does not tell its version. In one table, keys are as good as never in the order of their slots. */
    private static boolean listsSlotBySlot(NodeConnection open) {
        open.send(ReadCommand.SCAN, 0, "COUNT", PROBED_KEYS);
        List<Reply> page = open.checked(ReadCommand.SCAN, open.read(new NameBudget(KeyPages.PAGE_BYTES)))
                .asList();
        long cursor = Long.parseUnsignedLong(page.get(0).asText());
        List<Integer> slots = Stream.concat(
                        page.get(1).asList().stream()
                                .filter(name -> name.value() instanceof byte[])
                                .map(name -> KeyName.of(name.asBytes()).slot()),
                        Stream.of((int) (cursor & (Slots.COUNT - 1))))
                .toList();
        return cursor != 0
                && slots.size() > 1
                && slots.equals(slots.stream().sorted().toList());
    }

    /** Null unless keys are on their way from or to this master, where no sample finds them. */
    private static @Nullable String migration(NodeConnection open, Cluster cluster) {
        ClusterNodes nodes = Discovery.nodes(open, cluster.settings());
        ClusterNodes.Line myself = nodes == null ? null : nodes.myself();
        SlotSet moving = myself == null ? SlotSet.NONE : myself.migrating().union(myself.importing());
        return moving.isEmpty()
                ? null
                : "keys of slot" + (moving.size() > 1 ? "s " : " ") + moving.brief()
                        + " are migrating, so some are missing; look again when the migration is over";
    }
}
