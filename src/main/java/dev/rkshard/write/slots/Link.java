package dev.rkshard.write.slots;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Failure;
import dev.rkshard.model.cluster.Address;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.redis.Credentials;
import dev.rkshard.redis.NodeFailure;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerFacts;
import dev.rkshard.write.MoveCommand;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** How a source's MIGRATE reaches its target. */
final class Link {
    private final Master source;
    private final Master target;
    private final Address address;
    private final Credentials credentials;
    private final Duration timeout;

    Link(Route route, Credentials credentials, Duration timeout) {
        source = route.source;
        target = route.target;
        this.credentials = credentials;
        this.timeout = timeout;
        Address known = route.sourceView.of(target).node().address();
        address = new Address(known.host(), port(known.port()));
    }

    /** CLUSTER NODES gives the port for our kind of connection, but MIGRATE uses TLS exactly if tls-cluster is on. */
    private int port(int ours) {
        if (!ServerFacts.CLUSTER_SHARDS.holdsFor(source.build())) {
            return ours;
        }
        Map<String, Reply> node = source.require(MoveCommand.CLUSTER_SHARDS).asList().stream()
                .flatMap(shard -> requireNonNull(shard.asMap().get("nodes")).asList().stream())
                .map(Reply::asMap)
                .filter(fields -> requireNonNull(fields.get("id")).asText().equals(target.id()))
                .findFirst()
                .orElse(Map.of());
        Reply plain = node.get("port");
        Reply secure = node.get("tls-port");
        if (plain == null || secure == null) {
            return (int) (plain != null ? plain.asLong() : secure != null ? secure.asLong() : ours);
        }
        Reply setting =
                source.require(MoveCommand.CONFIG_GET, "tls-cluster").asMap().get("tls-cluster");
        return (int) (setting != null && setting.asText().equals("yes") ? secure : plain).asLong();
    }

    boolean joins(Route route) {
        return source.equals(route.source) && target.equals(route.target);
    }

    /** Queues a MIGRATE on the source. */
    void send(int db, List<KeyName> keys, List<String> options) {
        source.send(
                MoveCommand.MIGRATE,
                Stream.of(
                                List.of(address.host(), address.port(), "", db, timeout.toMillis()),
                                options,
                                credentials.forMigrate(),
                                List.of("KEYS"),
                                keys)
                        .flatMap(List::stream)
                        .toArray());
    }

    /**
     * Offers a copy of a key while its slot is still shut. The target can only redirect it, which proves the address, the
     * login and the rights before any client depends on them.
     */
    void prove(int db, KeyName key) {
        source.select(db);
        send(db, List.of(key), List.of("COPY"));
        Reply reply = source.pacer().exchange(1).get(0);
        if (reply.isError() && !String.valueOf(reply.error()).contains("error: MOVED")) {
            throw failure(reply);
        }
    }

    Failure failure(Reply reply) {
        String error = String.valueOf(reply.error());
        if (error.contains("error: NOPERM")) {
            return Failure.access(
                    target + " does not let this user receive keys: add +restore-asking, +select and ~* to its ACL.");
        }
        if (reply.isCommandDenied() || reply.isKeyDenied()) {
            return Failure.access(
                    source
                            + " does not let this user run MIGRATE: add +migrate and ~* to its ACL. Most hosted services block it; there, use their own resharding.");
        }
        return new NodeFailure(
                "MIGRATE from " + source + " to " + address + " failed: " + error.replaceFirst("\\.?$", "."),
                reply.isUnavailable()
                        || error.matches(
                                "(IOERR|MOVED|READONLY|UNBLOCKED|NOREPLICAS).*|.*error: (MOVED|ASK|READONLY|LOADING|BUSY |CLUSTERDOWN|TRYAGAIN|NOREPLICAS).*"),
                null);
    }
}
