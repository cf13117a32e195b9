package dev.rkshard.scan.ledger;

import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.cost.ClientBuffers;
import dev.rkshard.model.cost.NodeMemory;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.ServerInfo;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What one node says of its memory, before its keys are put against that.
 *
 * @param clients null where their buffers are too small to be worth a list
 */
public record NodeReading(ServerInfo info, @Nullable List<ClientBuffers> clients) {
    /** Clients are listed from this part of what would be a finding. */
    private static final double LISTED_FROM = 0.25;

    public static NodeReading of(NodeConnection connection, ServerInfo info, Limits limits) {
        boolean listed = new InfoLedger(info).clientBytes() >= LISTED_FROM * limits.get(Limit.MIN_MEMORY_PART);
        return new NodeReading(info, listed ? BufferOwners.list(connection, info) : null);
    }

    /** Empty where INFO does not divide the memory, and for a replica that may not have its master's keys. */
    public Optional<NodeMemory> ledger(
            String name, String node, Topology.Shard shard, CountedKeys keys, @Nullable ServerInfo before) {
        InfoLedger ledger = new InfoLedger(info);
        boolean hasTheKeys =
                name.equals(node) || info.text("master_link_status").equals("up");
        return !ledger.isKnown() || !hasTheKeys
                ? Optional.empty()
                : Optional.of(new NodeMemory(
                        name,
                        node,
                        info.server(null).maxMemory(),
                        ledger.of(keys, shard.slots().size(), before, clients)));
    }
}
