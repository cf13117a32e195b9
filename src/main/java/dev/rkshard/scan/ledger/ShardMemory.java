package dev.rkshard.scan.ledger;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Parallel;
import dev.rkshard.model.cluster.Address;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.cost.NodeMemory;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.redis.Cluster;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.ServerInfo;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the memory ledgers of a shard's master and replicas, once its keys have been counted. */
public record ShardMemory(Cluster cluster, Topology.Shard shard, CountedKeys keys, Limits limits) {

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
            NodeReading reading = NodeReading.of(connection, ServerInfo.readAll(connection), limits);
            boolean sameProcess =
                    before != null && before.runId().equals(reading.info().runId());
            return reading.ledger(name, node, shard, keys, sameProcess ? before : null);
        } catch (Failure e) {
            return before == null
                    ? Optional.empty()
                    : new NodeReading(before, null).ledger(name, node, shard, keys, null);
        }
    }
}
