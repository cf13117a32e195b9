package dev.rkshard.redis;

import dev.rkshard.model.cluster.Topology;
import java.util.List;

/** What tells one cluster from another that has the same addresses. */
public final class ClusterIdentity {
    private ClusterIdentity() {}

    /** The ids of all nodes. A standalone server has only the id of its process or, without INFO, its address. */
    public static List<String> of(Cluster cluster) {
        Topology topology = cluster.topology();
        if (topology.cluster()) {
            return topology.shards().stream()
                    .flatMap(shard -> shard.nodes().stream())
                    .map(Topology.Node::id)
                    .toList();
        }
        try (NodeConnection server =
                cluster.open(topology.shards().get(0).master().address())) {
            String process = ServerInfo.read(server, "server").runId();
            return List.of(process.isEmpty() ? server.address().toString() : process);
        }
    }
}
