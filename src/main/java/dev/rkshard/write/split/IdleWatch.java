package dev.rkshard.write.split;

import static java.util.Objects.requireNonNull;

import dev.rkshard.model.Address;
import dev.rkshard.model.Failure;
import dev.rkshard.model.KeyName;
import dev.rkshard.model.Topology;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.NodeFailure;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerInfo;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Watches the keys' idle time on their masters and replicas, which costs nothing and misses no read of a value. */
final class IdleWatch implements ReadWatch {
    private static final Duration POLL = Duration.ofMillis(200);
    /** Idle time counts whole seconds. From here up, any use shows as a drop at the next poll. */
    private static final long TELLING_SECONDS = 2;

    private static final Duration LONGEST_RUN_UP = Duration.ofSeconds(5);

    private static final class Probe {
        final KeyName key;
        final NodeConnection node;
        long idle;

        Probe(KeyName key, NodeConnection node) {
            this.key = key;
            this.node = node;
        }
    }

    private final Split split;

    IdleWatch(Split split) {
        this.split = split;
    }

    @Override
    public @Nullable String watch(List<KeyName> keys, Duration time) {
        Map<Address, NodeConnection> nodes = new HashMap<>();
        try {
            List<Probe> probes = new ArrayList<>();
            Topology topology = split.cluster().refresh(null);
            for (KeyName key : keys) {
                Topology.Shard shard = requireNonNull(topology.ownerOf(key.slot()));
                Stream.concat(
                                Stream.of(shard.master()),
                                shard.replicas().stream().filter(node -> !node.failed()))
                        .forEach(node -> probes.add(new Probe(key, nodes.computeIfAbsent(node.address(), this::open))));
            }
            return watch(probes, nodes.values(), time);
        } catch (NodeFailure e) {
            return e.getMessage();
        } finally {
            nodes.values().forEach(NodeConnection::close);
        }
    }

    private NodeConnection open(Address address) {
        NodeConnection node = split.masters().open(address);
        node.call(ReadCommand.READONLY);
        return node;
    }

    private @Nullable String watch(List<Probe> probes, Collection<NodeConnection> nodes, Duration time) {
        // Our own reads have just reset the clock on older servers.
        long begin = System.nanoTime();
        for (Probe fresh = poll(probes, TELLING_SECONDS); fresh != null; fresh = poll(probes, TELLING_SECONDS)) {
            if (since(begin).compareTo(LONGEST_RUN_UP) > 0 && poll(probes, TELLING_SECONDS) != null) {
                throw inUse(fresh);
            }
            pause();
        }
        List<Double> forks = nodes.stream().map(IdleWatch::forks).toList();
        long start = System.nanoTime();
        boolean last;
        do {
            pause();
            Duration watched = since(start);
            last = watched.compareTo(time) >= 0;
            Probe used = poll(probes, watched.toSeconds());
            if (used != null) {
                throw inUse(used);
            }
        } while (!last);
        return forks.equals(nodes.stream().map(IdleWatch::forks).toList())
                ? null
                : "A node saved meanwhile, and keeps no idle time while it does.";
    }

    /** Refuses if an idle time has dropped. Returns a probe whose idle time is below {@code least}, if there is one. */
    private static @Nullable Probe poll(List<Probe> probes, long least) {
        Probe fresh = null;
        for (Probe probe : probes) {
            Reply reply = probe.node.call(ReadCommand.OBJECT_IDLETIME, probe.key);
            if (reply.isError("ERR An LFU")) {
                throw new NodeFailure(probe.node.address() + " has an LFU policy, and so no idle times.", false, null);
            }
            if (reply.isError()) {
                throw NodeFailure.refusal(probe.node.address(), ReadCommand.OBJECT_IDLETIME, reply);
            }
            if (!reply.isNil()) {
                if (reply.asLong() < probe.idle) {
                    throw inUse(probe);
                }
                probe.idle = reply.asLong();
                fresh = probe.idle < least ? probe : fresh;
            }
        }
        return fresh;
    }

    private static double forks(NodeConnection node) {
        ServerInfo info = ServerInfo.read(node);
        Double forks = info.number("total_forks");
        if (forks == null
                || Stream.of("rdb_bgsave", "aof_rewrite", "module_fork")
                        .anyMatch(child -> info.text(child + "_in_progress").equals("1"))) {
            throw new NodeFailure(
                    node.address() + (forks == null ? " does not say whether it is saving" : " is saving")
                            + ", and keeps no idle time while it does.",
                    false,
                    null);
        }
        return forks;
    }

    private void pause() {
        split.cluster().cancellation().sleep(POLL);
        split.cluster().cancellation().throwIfCancelled();
    }

    private static Duration since(long nanos) {
        return Duration.ofNanos(System.nanoTime() - nanos);
    }

    private static Failure inUse(Probe probe) {
        return ReadWatch.inUse(probe.key, probe.node.address().toString());
    }
}
