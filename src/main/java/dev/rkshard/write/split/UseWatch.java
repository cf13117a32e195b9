package dev.rkshard.write.split;

import dev.rkshard.base.Cancellation;
import dev.rkshard.base.Failure;
import dev.rkshard.base.Parallel;
import dev.rkshard.heat.monitor.KeyUseWatch;
import dev.rkshard.model.cluster.Address;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.NodeFailure;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.ServerInfo;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether anybody uses some keys, with evidence from every node that can serve them. Each node has to be quiet for the whole
 * time by one of three signs, the cheapest first: the keys' idle times, the node's count of hits, or MONITOR.
 */
final class UseWatch {
    private static final Duration POLL = Duration.ofMillis(200);
    /** Idle time counts whole seconds. From here up, any use shows as a drop at the next poll. */
    private static final long TELLING_SECONDS = 2;

    private static final Duration LONGEST_RUN_UP = Duration.ofSeconds(5);
    private static final int MOST_THREADS = 64;

    /**
     * What was seen.
     *
     * @param use a clause that names a key in use and its node, or null
     * @param gaps a sentence for each node that was not heard
     */
    record Outcome(@Nullable String use, List<String> gaps) {}

    private record Node(Address address, SlotSet slots) {}

    private final Split split;
    private final List<KeyName> keys;
    private final boolean fieldsExpire;
    private final Cancellation stop = new Cancellation();
    private volatile @Nullable String use;

    /** A field that expires reaches a replica as a command, which resets the idle time there. */
    UseWatch(Split split, List<KeyName> keys, boolean fieldsExpire) {
        this.split = split;
        this.keys = keys;
        this.fieldsExpire = fieldsExpire;
    }

    Outcome watch(Duration time) {
        Set<Node> nodes = nodes();
        List<String> gaps = new ArrayList<>();
        try (Cancellation.Registration unused = split.cluster.cancellation().onCancel(stop::cancel)) {
            Parallel.map(List.copyOf(nodes), MOST_THREADS, node -> gapOn(node, time))
                    .forEach(gaps::addAll);
        }
        split.cluster.cancellation().throwIfCancelled();
        nodes().stream()
                .filter(node ->
                        nodes.stream().noneMatch(known -> known.address().equals(node.address())))
                .forEach(node -> gaps.add(node.address() + " began to serve it meanwhile."));
        return new Outcome(use, gaps);
    }

    /** A replica that the cluster calls failed is among them, since a client may still reach it. */
    private Set<Node> nodes() {
        Topology topology = split.cluster.refresh(null);
        Set<Node> nodes = new LinkedHashSet<>();
        for (KeyName key : keys) {
            Topology.Shard shard = topology.ownerOf(key.slot());
            if (shard == null) {
                throw Failure.access("No master owns the slot of " + key.abbreviated() + ".");
            }
            if (topology.cluster()) {
                shard.nodes().stream().forEach(node -> nodes.add(new Node(node.address(), shard.slots())));
            } else {
                addWithReplicas(new Node(shard.master().address(), shard.slots()), nodes);
            }
        }
        return nodes;
    }

    private void addWithReplicas(Node node, Set<Node> nodes) {
        if (nodes.size() < MOST_THREADS && nodes.add(node)) {
            try (NodeConnection connection = split.cluster.open(node.address())) {
                ServerInfo.read(connection, "replication")
                        .replicas()
                        .forEach(replica -> addWithReplicas(new Node(replica, node.slots()), nodes));
            } catch (NodeFailure e) {
                // Watching it will say why it cannot be heard.
            }
        }
    }

    private List<String> gapOn(Node node, Duration time) {
        List<KeyName> served =
                keys.stream().filter(key -> node.slots().contains(key.slot())).toList();
        try (NodeConnection connection = split.client.open(node.address())) {
            connection.call(ReadCommand.READONLY);
            String noIdleTime = watchIdleTimes(connection, served, time);
            if (noIdleTime == null || hasNoHits(connection, time) || stop.isCancelled()) {
                return List.of();
            }
            KeyUseWatch.Result heard =
                    KeyUseWatch.listen(split.cluster, node.address(), node.slots(), split.db(), served, time, stop);
            if (heard.used() != null) {
                inUse(heard.used(), connection);
            }
            return heard.gap() == null
                    ? List.of()
                    : List.of(node.address() + " " + noIdleTime + ", and MONITOR does not help: " + heard.gap() + ".");
        } catch (NodeFailure e) {
            return List.of(e.getMessage());
        }
    }

    /** Returns why idle times say nothing on this node, or null if they do. */
    private @Nullable String watchIdleTimes(NodeConnection node, List<KeyName> served, Duration time) {
        ServerInfo first = ServerInfo.read(node);
        long[] idle = new long[served.size()];
        long begin = System.nanoTime();
        // Our own reads have just reset the clock on older servers, so the time starts once it has run a little.
        Long start = null;
        for (boolean last = false; !last; last |= !stop.sleep(POLL)) {
            String useless = whyNoIdleTimes(first, ServerInfo.read(node));
            if (useless != null) {
                return useless;
            }
            last = start != null && since(start).compareTo(time) >= 0;
            long least = start == null ? 0 : since(start).toSeconds();
            for (int i = 0; i < idle.length; i++) {
                Long seconds =
                        node.call(ReadCommand.OBJECT_IDLETIME, served.get(i)).longOrNull();
                if (seconds == null) {
                    return "gives no idle time for " + served.get(i).abbreviated();
                }
                if (seconds < Math.max(least, idle[i])
                        || (seconds < TELLING_SECONDS && since(begin).compareTo(LONGEST_RUN_UP) > 0)) {
                    if (fieldsExpire) {
                        return "resets the idle time when fields expire";
                    }
                    inUse(served.get(i), node);
                    return null;
                }
                idle[i] = seconds;
            }
            if (start == null && LongStream.of(idle).allMatch(seconds -> seconds >= TELLING_SECONDS)) {
                start = System.nanoTime();
            }
        }
        return null;
    }

    private static @Nullable String whyNoIdleTimes(ServerInfo first, ServerInfo now) {
        String policy = now.text("maxmemory_policy");
        if (!policy.matches("noeviction|.*-(lru|random|ttl)")) {
            return policy.isEmpty()
                    ? "does not say whether reads reset its idle times"
                    : "has the policy " + policy + ", under which reads leave no idle time";
        }
        boolean forked = first.number("total_forks") == null
                || !first.text("total_forks").equals(now.text("total_forks"))
                || Stream.of("rdb_bgsave", "aof_rewrite", "module_fork")
                        .anyMatch(child -> now.text(child + "_in_progress").equals("1"));
        return forked ? "keeps no idle time while it saves" : null;
    }

    /** Whether no read found any key at all, as on a replica that nobody uses. */
    private boolean hasNoHits(NodeConnection node, Duration time) {
        Supplier<String> hits = () -> ServerInfo.read(node, "stats").text("keyspace_hits");
        String first = hits.get();
        for (long start = System.nanoTime(); since(start).compareTo(time) < 0; ) {
            if (first.isEmpty() || !stop.sleep(POLL) || !first.equals(hits.get())) {
                return false;
            }
        }
        return true;
    }

    private void inUse(KeyName key, NodeConnection node) {
        use = key.abbreviated() + " is still in use on " + node.address();
        stop.cancel();
    }

    private static Duration since(long nanos) {
        return Duration.ofNanos(System.nanoTime() - nanos);
    }
}
