package dev.rkshard.scan.ledger;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Parallel;
import dev.rkshard.model.cluster.Address;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.cost.ClientBuffers;
import dev.rkshard.model.cost.NodeMemory;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.redis.Cluster;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.ServerInfo;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the memory ledgers of a shard's master and replicas, once its keys have been counted. */
public record ShardMemory(Cluster cluster, Topology.Shard shard, CountedKeys keys, Limits limits) {
    /** Clients are listed from this part of what would be a finding. */
    private static final double LISTED_FROM = 0.25;

    /**
     * The ledgers of the nodes that answer. A replica is taken to have its master's keys.
     *
     * @param name the shard's, in the report
     * @param before the master's INFO when the keys began to be read, which also stands in if it no longer answers
     */
    public List<NodeMemory> read(String name, @Nullable ServerInfo before) {
        List<Topology.Node> nodes =
                shard.nodes().stream().filter(node -> !node.failed()).toList();
        return Parallel.map(
                        nodes,
                        nodes.size(),
                        node -> node.equals(shard.master())
                                ? read(name, name, node.address(), before)
                                : read(name, node.address().toString(), node.address(), null))
                .stream()
                .flatMap(Optional::stream)
                .toList();
    }

    private Optional<NodeMemory> read(String name, String node, Address address, @Nullable ServerInfo before) {
        try (NodeConnection connection = cluster.open(address)) {
            ServerInfo info = ServerInfo.readAll(connection);
            boolean listed = new InfoLedger(info).clientBytes() >= LISTED_FROM * limits.get(Limit.MIN_MEMORY_PART);
            boolean sameProcess = before != null && before.runId().equals(info.runId());
            return ledger(
                    name, node, info, sameProcess ? before : null, listed ? BufferOwners.list(connection, info) : null);
        } catch (Failure e) {
            return before == null ? Optional.empty() : ledger(name, node, before, null, null);
        }
    }

    private Optional<NodeMemory> ledger(
            String name,
            String node,
            ServerInfo info,
            @Nullable ServerInfo before,
            @Nullable List<ClientBuffers> clients) {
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
