package dev.rkshard.demo;

import dev.rkshard.base.Cancellation;
import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.model.cluster.Address;
import dev.rkshard.model.cluster.ClusterNodes;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.keys.Slots;
import dev.rkshard.redis.ConnectionSettings;
import dev.rkshard.redis.Connector;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerInfo;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A throwaway cluster on loopback, with its slots in equal ranges. */
public final class LocalCluster implements AutoCloseable {
    private static final Duration FORM_TIMEOUT = Duration.ofSeconds(60);

    /**
     * What to start.
     *
     * @param options for each server, as {@link LocalServer#start} takes them
     * @param access how to connect to a server started with those options
     */
    public record StartOptions(
            Path program,
            int masters,
            int replicasEach,
            List<String> options,
            Function<Address, ConnectionSettings> access) {}

    private final StartOptions toStart;
    private final List<LocalServer> servers = new ArrayList<>();

    private LocalCluster(StartOptions toStart) {
        this.toStart = toStart;
    }

    /** Returns when every node knows every other and serves its slots. */
    public static LocalCluster start(StartOptions toStart, Cancellation cancellation) {
        LocalCluster cluster = new LocalCluster(toStart);
        try {
            cluster.form(cancellation);
            return cluster;
        } catch (RuntimeException e) {
            cluster.close();
            throw e;
        }
    }

    private void form(Cancellation cancellation) {
        List<String> options = new ArrayList<>(List.of("--cluster-enabled", "yes", "--repl-diskless-sync-delay", "0"));
        options.addAll(toStart.options());
        for (int i = 0; i < toStart.masters() * (1 + toStart.replicasEach()); i++) {
            cancellation.throwIfCancelled();
            servers.add(LocalServer.start(toStart.program(), options));
        }
        try (Connector connector = new Connector(settings(), cancellation)) {
            List<NodeConnection> nodes = servers.stream()
                    .map(server -> connector.open(server.address()))
                    .toList();
            for (int i = 0; i < nodes.size(); i++) {
                nodes.get(i).require(ShopCommand.CLUSTER_SET_CONFIG_EPOCH, i + 1);
                if (i < toStart.masters()) {
                    IntStream slots = IntStream.range(firstSlot(i), firstSlot(i + 1));
                    nodes.get(i)
                            .require(ShopCommand.CLUSTER_ADDSLOTS, slots.boxed().toArray());
                }
            }
            // Meeting everyone directly is quicker than gossip.
            for (int i = 0; i < nodes.size(); i++) {
                for (NodeConnection other : nodes.subList(0, i)) {
                    meet(nodes.get(i), other.address());
                }
            }
            for (int i = toStart.masters(); i < nodes.size(); i++) {
                NodeConnection replica = nodes.get(i);
                String master = nodes.get(i % toStart.masters())
                        .require(ShopCommand.CLUSTER_MYID)
                        .asText();
                await(() -> !replica.call(ShopCommand.CLUSTER_REPLICATE, master).isError(), cancellation);
                // Meeting again tells everyone its new role at once.
                servers.forEach(other -> meet(replica, other.address()));
            }
            await(() -> nodes.stream().allMatch(this::isReady), cancellation);
        }
    }

    private static void meet(NodeConnection node, Address other) {
        node.require(ShopCommand.CLUSTER_MEET, other.host(), other.port());
    }

    private int firstSlot(int master) {
        return (int) Math.round((double) master * Slots.COUNT / toStart.masters());
    }

    private boolean isReady(NodeConnection node) {
        Reply state = node.call(ShopCommand.CLUSTER_INFO);
        if (state.isError() || !state.asText().contains("cluster_state:ok")) {
            return false;
        }
        String nodes = node.require(ReadCommand.CLUSTER_NODES).asText();
        Topology topology =
                ClusterNodes.parse(nodes, node.address().host(), false).topology();
        return topology.shards().size() == toStart.masters()
                && topology.assignedSlots().equals(SlotSet.ALL)
                && topology.shards().stream().allMatch(shard -> shard.replicas().size() == toStart.replicasEach())
                && !ServerInfo.read(node, "replication")
                        .text("master_link_status")
                        .equals("down");
    }

    private static void await(BooleanSupplier condition, Cancellation cancellation) {
        long deadline = System.nanoTime() + FORM_TIMEOUT.toNanos();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - deadline > 0) {
                throw Failure.access("The local cluster did not form within " + Units.duration(FORM_TIMEOUT) + ".");
            }
            cancellation.sleep(Duration.ofMillis(25));
            cancellation.throwIfCancelled();
        }
    }

    /** The first masters in the order of their slots, then the replicas: server {@code i} follows master {@code i % masters}. */
    public List<LocalServer> servers() {
        return Collections.unmodifiableList(servers);
    }

    public ConnectionSettings settings() {
        return toStart.access().apply(servers.get(0).address());
    }

    @Override
    public void close() {
        servers.forEach(LocalServer::close);
    }
}
