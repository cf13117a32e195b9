package dev.rkshard.redis;

import dev.rkshard.base.Cancellation;
import dev.rkshard.base.Failure;
import dev.rkshard.model.cluster.Address;
import dev.rkshard.model.cluster.Topology;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A cluster or standalone server: its topology, and connections to its nodes. Thread-safe. */
public final class Cluster implements AutoCloseable {
    /** Bounds how long a refresh can take while nodes hang. */
    private static final int NODES_ASKED = 4;

    private final Connector connector;
    private volatile Topology topology = new Topology(true, List.of());
    private volatile Address lastAnswered;

    private Cluster(Connector connector) {
        this.connector = connector;
        this.lastAnswered = connector.settings.seeds().get(0);
    }

    /** Learns the topology from the first seed that answers. */
    public static Cluster connect(ConnectionSettings settings, Cancellation cancellation) {
        Connector connector = new Connector(settings, cancellation);
        try {
            Cluster cluster = new Cluster(connector);
            cluster.discover(settings.seeds());
            return cluster;
        } catch (RuntimeException e) {
            connector.close();
            throw e;
        }
    }

    private void discover(List<Address> candidates) {
        List<NodeFailure> failures = new ArrayList<>();
        for (Address candidate : candidates) {
            try (NodeConnection connection = connector.open(candidate)) {
                topology = Discovery.topology(connection, connector.settings);
                lastAnswered = candidate;
                return;
            } catch (NodeFailure e) {
                failures.add(e);
            }
        }
        // A wrong password says more than a seed that is down.
        throw failures.stream()
                .filter(failure -> !failure.mayPass())
                .findFirst()
                .orElse(failures.get(0));
    }

    public Topology topology() {
        return topology;
    }

    /** Asks again, leaving a node that is in trouble for last. If nobody answers, the old topology stands. */
    public Topology refresh(@Nullable Address suspect) {
        Stream<Address> working = nodes(topology).filter(node -> !node.failed()).map(Topology.Node::address);
        List<Address> candidates = Stream.concat(Stream.of(lastAnswered), working)
                .distinct()
                .sorted(Comparator.comparing(address -> address.equals(suspect)))
                .limit(NODES_ASKED)
                .toList();
        try {
            discover(candidates);
        } catch (Failure e) {
            // The caller's next attempt on the node itself reports the trouble, or the cancellation.
        }
        return topology;
    }

    /**
     * What tells this cluster from another that has the same addresses. A standalone server has only the id of its process
     * or, without INFO, its address.
     */
    public List<String> nodeIds() {
        Topology known = topology;
        if (known.cluster()) {
            return nodes(known).map(Topology.Node::id).toList();
        }
        try (NodeConnection server = open(known.shards().get(0).master().address())) {
            String process = ServerInfo.read(server, "server").runId();
            return List.of(process.isEmpty() ? server.address().toString() : process);
        }
    }

    private static Stream<Topology.Node> nodes(Topology known) {
        return known.shards().stream().flatMap(shard -> shard.nodes().stream());
    }

    public NodeConnection open(Address node) {
        return connector.open(node);
    }

    public ConnectionSettings settings() {
        return connector.settings;
    }

    public Cancellation cancellation() {
        return connector.cancellation;
    }

    @Override
    public void close() {
        connector.close();
    }
}
