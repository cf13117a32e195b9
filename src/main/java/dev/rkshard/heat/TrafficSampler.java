package dev.rkshard.heat;

import dev.rkshard.model.Address;
import dev.rkshard.model.Failure;
import dev.rkshard.model.Parallel;
import dev.rkshard.model.Scope;
import dev.rkshard.model.Topology;
import dev.rkshard.model.Traffic;
import dev.rkshard.redis.Cluster;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.ReadCommand;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Samples the traffic of every master in scope, and of the replicas that serve reads, all at once. */
public final class TrafficSampler {
    /** Further nodes wait for a second window. */
    private static final int MOST_THREADS = 64;

    private record Target(Topology.Shard shard, NodeSampler sampler) {}

    private final NodeSampler.Setup setup;
    private final Map<Address, NodeSampler> samplers = new HashMap<>();

    /** A slow command counts once, if it ran within {@code slowLogReach} before the end of a window. */
    public TrafficSampler(Cluster cluster, HeatMode mode, Scope scope, Duration slowLogReach) {
        int nodes = cluster.topology().shards().stream()
                .mapToInt(shard -> 1 + shard.replicas().size())
                .sum();
        setup = new NodeSampler.Setup(cluster, mode, scope, commandTable(cluster), Math.max(1, nodes), slowLogReach);
    }

    private static CommandTable commandTable(Cluster cluster) {
        for (Address seed : cluster.settings().seeds()) {
            try (NodeConnection connection = cluster.open(seed)) {
                return CommandTable.of(connection.call(ReadCommand.COMMAND));
            } catch (Failure e) {
                // Another seed may answer; if none does, sampling itself will say so.
            }
        }
        return CommandTable.builtIn();
    }

    /** Takes about as long as the window. A node that fails gives a note, not an exception. */
    public Traffic sample(Duration window) {
        List<Target> targets = new ArrayList<>();
        for (Topology.Shard shard : setup.cluster().topology().shards()) {
            if (!shard.slots().intersection(setup.scope().slots()).isEmpty()) {
                Stream.concat(
                                Stream.of(shard.master()),
                                shard.replicas().stream().filter(replica -> !replica.failed()))
                        .forEach(node -> targets.add(new Target(
                                shard,
                                samplers.computeIfAbsent(node.address(), address -> new NodeSampler(setup, address)))));
            }
        }
        TrafficBuilder traffic = new TrafficBuilder();
        Parallel.map(targets, MOST_THREADS, target -> target.sampler().sample(target.shard(), window))
                .forEach(node -> node.accept(traffic));
        return traffic.build(window.toMillis() / 1000.0);
    }
}
