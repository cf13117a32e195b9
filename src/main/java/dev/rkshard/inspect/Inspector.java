package dev.rkshard.inspect;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Printable;
import dev.rkshard.model.cluster.Address;
import dev.rkshard.model.cluster.ClusterNodes;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.plan.KeyProfile;
import dev.rkshard.redis.Cluster;
import dev.rkshard.redis.Discovery;
import dev.rkshard.redis.NoTouch;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.NodeFailure;
import dev.rkshard.redis.Pacer;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** Finds the master that has a key, and has it walked there. */
public final class Inspector {
    /** A key can move, or its master fail over, while it is read; the walk then starts again. */
    private static final int ATTEMPTS = 4;

    private static final Duration PAUSE = Duration.ofMillis(500);

    /**
     * What to inspect, and how.
     *
     * @param top how many of the largest members and neighbours to list
     * @param mostElements where to stop walking
     */
    public record Request(KeyName key, int db, boolean showNames, int top, long mostElements, double maxLoadPercent) {}

    private final Cluster cluster;
    private final Request request;
    private final AtomicLong walked = new AtomicLong();
    private final AtomicLong length = new AtomicLong();

    public Inspector(Cluster cluster, Request request) {
        this.cluster = cluster;
        this.request = request;
    }

    /** For a progress line, from any thread. */
    public long walked() {
        return walked.get();
    }

    public long length() {
        return length.get();
    }

    public KeyProfile inspect() {
        for (int attempt = 1; ; attempt++) {
            Topology.Shard owner = cluster.topology().ownerOf(request.key().slot());
            if (owner == null) {
                throw Failure.access("No master serves slot " + request.key().slot() + ", where this key belongs.");
            }
            try {
                return inspectAt(owner.master().address(), false);
            } catch (NodeFailure e) {
                if (!e.mayPass() || attempt == ATTEMPTS) {
                    throw e;
                }
                cluster.cancellation().sleep(PAUSE);
                cluster.refresh(owner.master().address());
            }
        }
    }

    /** A node that prefers hostnames and knows none redirects to "?", and then only the target's id says where to go. */
    private Address migrationTarget(NodeConnection connection, String ask) {
        String target = ask.replaceFirst("ASK \\d+ ", "");
        ClusterNodes nodes = target.startsWith("?:") ? Discovery.nodes(connection, cluster.settings()) : null;
        ClusterNodes.Line myself = nodes == null ? null : nodes.myself();
        String id = myself == null ? null : myself.partners().get(request.key().slot());
        for (Topology.Shard shard : cluster.topology().shards()) {
            if (shard.master().id().equals(id)) {
                return shard.master().address();
            }
        }
        return Address.parse(
                target.matches("\\??:\\d+") ? connection.address().host() + target.replace("?", "") : target);
    }

    private KeyProfile inspectAt(Address node, boolean asking) {
        try (NodeConnection connection = cluster.open(node)) {
            if (request.db() != 0) {
                connection.require(ReadCommand.SELECT, request.db());
            }
            // Where the server has it, the walk then leaves the key's place in the eviction order alone.
            NoTouch.forReading(connection);
            connection.setAsking(asking);
            Reply type = connection.call(ReadCommand.TYPE, request.key());
            if (type.isError("ASK ") && !asking) {
                return inspectAt(migrationTarget(connection, requireNonNull(type.error())), true);
            }
            if (type.isRedirect()) {
                throw new NodeFailure("The slot of " + request.key().abbreviated() + " keeps moving.", true, null);
            }
            if (type.isError()) {
                throw NodeFailure.refusal(node, ReadCommand.TYPE, type);
            }
            if (type.asText().equals("none")) {
                throw Failure.usage("There is no key " + request.key().abbreviated() + " in database " + request.db()
                        + " on " + node + ".");
            }
            Pacer pacer = new Pacer(connection, request.maxLoadPercent(), cluster.cancellation());
            return new KeyWalk(pacer, request, new KeyType(Printable.of(type.asText())), cluster.cancellation())
                    .profile(cluster.topology().cluster(), length::set, walked::set);
        }
    }
}
