package dev.rkshard.scan;

import static java.util.Objects.requireNonNull;

import dev.rkshard.model.cluster.Address;
import dev.rkshard.redis.Cluster;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.NodeFailure;
import dev.rkshard.redis.Pacer;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerInfo;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The replicas of one shard that may still be of use: to be scanned, or to be asked about the master's cold keys. */
final class Replicas implements AutoCloseable {
    private final Cluster cluster;
    private final ShardJob job;
    private final double maxLoadPercent;
    private final Deque<Address> left = new ArrayDeque<>();
    private @Nullable ScannedNode asked;

    Replicas(Cluster cluster, ShardJob job, double maxLoadPercent) {
        this.cluster = cluster;
        this.job = job;
        this.maxLoadPercent = maxLoadPercent;
        job.shard().replicas().stream().filter(node -> !node.failed()).forEach(node -> left.add(node.address()));
        // A standalone master names its replicas only in INFO.
        if (!cluster.topology().cluster()
                && job.ownership() != null
                && !job.ownership().info().isReplica()) {
            left.addAll(job.ownership().info().replicas());
        }
    }

    /** Null if none is left. */
    @Nullable
    Address first() {
        return left.peekFirst();
    }

    void passOver() {
        left.removeFirst();
    }

    /** Readies a connection to a replica for reading, or fails if it is not in step. */
    void requireInStep(NodeConnection connection, ServerInfo info) {
        // Behind address translation, what a standalone master calls its replica may be another server.
        boolean followsIt = cluster.topology().cluster()
                || info.text("master_replid")
                        .equals(requireNonNull(job.ownership()).info().text("master_replid"));
        if (!info.text("master_link_status").equals("up") || !followsIt) {
            throw NodeFailure.passing(connection.address() + " is not in step with its master.");
        }
        if (cluster.topology().cluster()) {
            connection.require(ReadCommand.READONLY);
        }
    }

    /** Adds the lengths that a replica can give. */
    void addLengths(List<Measurement> keys, int db) {
        if (!keys.isEmpty()) {
            ask(db, replica -> {
                Iterator<Reply> replies = KeyLengths.ask(replica, keys);
                for (Measurement key : keys) {
                    Long length = replies.next().longOrNull();
                    // A key that it lacks yet has the length 0.
                    if (length != null && length > 0) {
                        key.setLength(length);
                    }
                }
                return true;
            });
        }
    }

    /** False if no replica answers. A replica's clocks are its own, so asking changes no eviction. */
    boolean ask(int db, Predicate<ScannedNode> question) {
        while (!left.isEmpty()) {
            boolean wasOpen = asked != null;
            try {
                asked = asked != null ? asked : open(left.getFirst());
                asked.select(db);
                return question.test(asked);
            } catch (NodeFailure e) {
                // A connection that has waited long may just have been closed as idle.
                if (!wasOpen) {
                    left.removeFirst();
                }
                close();
            }
        }
        return false;
    }

    private ScannedNode open(Address replica) {
        NodeConnection connection = cluster.open(replica);
        try {
            ServerInfo info = ServerInfo.read(connection);
            requireInStep(connection, info);
            return new ScannedNode(
                    new Pacer(connection, maxLoadPercent, cluster.cancellation()), info, Reply::isUnavailable);
        } catch (RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    @Override
    public void close() {
        if (asked != null) {
            asked.connection.close();
            asked = null;
        }
    }
}
