package dev.rkshard.write.slots;

import dev.rkshard.base.Failure;
import dev.rkshard.model.cluster.ClusterNodes;
import dev.rkshard.model.cluster.ServerBuild;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.redis.Connector;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.NodeFailure;
import dev.rkshard.redis.Pacer;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.RedisCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerFacts;
import dev.rkshard.redis.ServerInfo;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** A paced connection to one master that gives or takes slots. */
final class MasterConnection implements AutoCloseable {
    final String id;
    final NodeConnection connection;
    final Pacer pacer;
    final ServerBuild build;
    final ServerInfo infoAtConnect;
    final MoveSettings settings;
    private int database;

    MasterConnection(Topology.Node node, Connector connector, MoveSettings settings) {
        this.settings = settings;
        id = node.id();
        connection = connector.open(node.address());
        try {
            infoAtConnect = ServerInfo.of(connection, connection.require(ReadCommand.INFO));
            ServerBuild reported = infoAtConnect.build();
            if (reported == null) {
                throw Failure.refused(this + " does not say which version it runs, so no slot can be moved safely.");
            }
            build = reported;
            pacer = new Pacer(connection, settings.maxLoadPercent(), connector.cancellation);
        } catch (RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    String runId() {
        return infoAtConnect.runId();
    }

    void send(RedisCommand command, Object... arguments) {
        connection.send(command, arguments);
    }

    Reply call(RedisCommand command, Object... arguments) {
        return pacer.call(command, arguments);
    }

    Reply require(RedisCommand command, Object... arguments) {
        return connection.checked(command, call(command, arguments));
    }

    /** In one write, so that the server saves its cluster file once. */
    void setSlots(List<Integer> slots, String state, MasterConnection other) {
        slots.forEach(slot -> send(MoveCommand.CLUSTER_SETSLOT, slot, state, other.id));
        pacer.exchange(slots.size()).forEach(this::checkedSetSlot);
    }

    /** With the right to send it, SETSLOT fails only because the cluster has changed or a replica lags. */
    void checkedSetSlot(Reply reply) {
        if (reply.isError() && !reply.isCommandDenied()) {
            throw NodeFailure.passing(this + " answered CLUSTER SETSLOT with: " + reply.error());
        }
        connection.checked(MoveCommand.CLUSTER_SETSLOT, reply);
    }

    ServerInfo info(String section) {
        ServerInfo info = pacer.exchange(() -> ServerInfo.read(connection, section));
        // No fields may mean no keys, but must never stand for a refusal.
        if (info.fields().isEmpty()) {
            require(ReadCommand.INFO, section);
        }
        return info;
    }

    boolean isUp() {
        return require(ReadCommand.CLUSTER_INFO).asText().contains("cluster_state:ok");
    }

    /** Whether it has other databases than 0, used or not. One that will not tell may have. */
    boolean mayHaveSeveralDatabases() {
        if (!ServerFacts.CLUSTER_DATABASES.holdsFor(build)) {
            return false;
        }
        Reply reply = call(ReadCommand.SELECT, 1);
        if (!reply.isError()) {
            database = 1;
        }
        return !reply.isError("ERR") || reply.isCommandDenied();
    }

    /** Reads its answer to EXISTS, which in an open slot is a redirect for a key that it lacks. */
    boolean exists(Reply reply) {
        return !reply.isRedirect()
                && connection.checked(ReadCommand.EXISTS, reply).asLong() > 0;
    }

    void select(int db) {
        if (db != database) {
            Reply reply = call(ReadCommand.SELECT, db);
            if (reply.isError("ERR")) {
                throw Failure.refused(
                        this + " has no database " + db
                                + ", and keys of it would have to move there. Give it the same cluster-databases as the other masters.");
            }
            connection.checked(ReadCommand.SELECT, reply);
            database = db;
        }
    }

    /** For each database that has keys in these slots, how many each such slot has. */
    Map<Integer, Map<Integer, Long>> countKeys(List<Integer> slots) {
        Map<Integer, Map<Integer, Long>> counts = new LinkedHashMap<>();
        Set<Integer> databases = new TreeSet<>(info("keyspace").databases());
        databases.add(0);
        for (int db : databases) {
            select(db);
            slots.forEach(slot -> send(ReadCommand.CLUSTER_COUNTKEYSINSLOT, slot));
            List<Reply> replies = pacer.exchange(slots.size());
            for (int i = 0; i < slots.size(); i++) {
                Reply count = connection.checked(ReadCommand.CLUSTER_COUNTKEYSINSLOT, replies.get(i));
                if (count.asLong() > 0) {
                    counts.computeIfAbsent(db, unused -> new LinkedHashMap<>()).put(slots.get(i), count.asLong());
                }
            }
        }
        return counts;
    }

    /** What it knows of the cluster, provided that it is still the same node and a master. */
    View view() {
        String text = require(ReadCommand.CLUSTER_NODES).asText();
        ClusterNodes nodes = ClusterNodes.parse(text, connection.address().host(), false);
        ClusterNodes.Line self = nodes.myself();
        if (self == null || !self.node().id().equals(id) || !self.isMaster()) {
            throw NodeFailure.passing(this + " is no longer the master " + id + ".");
        }
        return new View(self, nodes);
    }

    /** Only a master's own word on its slots is up to date. */
    record View(ClusterNodes.Line self, ClusterNodes nodes) {
        ClusterNodes.Line of(MasterConnection other) {
            return nodes.lines().stream()
                    .filter(line -> line.node().id().equals(other.id))
                    .findFirst()
                    .orElseThrow(
                            () -> NodeFailure.passing(self.node().address() + " does not know " + other + " yet."));
        }
    }

    @Override
    public void close() {
        connection.close();
    }

    @Override
    public String toString() {
        return connection.address().toString();
    }
}
