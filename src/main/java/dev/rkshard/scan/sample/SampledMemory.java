package dev.rkshard.scan.sample;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Parallel;
import dev.rkshard.model.cluster.Address;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.cost.MemoryPart;
import dev.rkshard.model.cost.NodeMemory;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.redis.Cluster;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.ServerInfo;
import dev.rkshard.scan.ledger.CountedKeys;
import dev.rkshard.scan.ledger.NodeReading;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A sampled shard's memory ledgers. Its nodes are asked as the drawing begins, since that frees expired keys. */
final class SampledMemory {
    /** An expired key is not seen, so it is taken to have at most so many times the bytes of a live one. */
    private static final int EXPIRED_SIZE_FACTOR = 4;

    private final Cluster cluster;
    private final Topology.Shard shard;
    private final Limits limits;
    private final Map<Address, NodeReading> readings = new ConcurrentHashMap<>();
    private final List<CompletableFuture<Void>> replicas = new ArrayList<>();

    SampledMemory(Cluster cluster, Topology.Shard shard, Limits limits) {
        this.cluster = cluster;
        this.shard = shard;
        this.limits = limits;
    }

    /** The replicas answer meanwhile. */
    void read(NodeConnection master, ServerInfo info) {
        shard.replicas().stream()
                .filter(node -> !node.failed())
                .forEach(node -> replicas.add(CompletableFuture.runAsync(
                        () -> readReplica(node.address()), work -> Parallel.inBackground("rkshard-memory", work))));
        readings.put(shard.master().address(), NodeReading.of(master, info, limits));
    }

    private void readReplica(Address node) {
        try (NodeConnection connection = cluster.open(node)) {
            readings.put(node, NodeReading.of(connection, ServerInfo.readAll(connection), limits));
        } catch (Failure e) {
            // It has no ledger then, as in a scan.
        }
    }

    void awaitReplicas(Duration patience) {
        CompletableFuture.allOf(replicas.toArray(CompletableFuture[]::new))
                .completeOnTimeout(null, Math.max(0, patience.toMillis()), TimeUnit.MILLISECONDS)
                .join();
    }

    /** Of the nodes that have answered. */
    List<NodeMemory> ledgers(ShardEstimate estimate, boolean all, long expiredKeys) {
        List<NodeMemory> ledgers = ledgers(new CountedKeys(estimate.bytes(), all, estimate.miscount, false));
        Long rest = unexplained(ledgers);
        boolean expired = rest != null
                && expiredKeys > 0
                && (estimate.keys() == 0
                        || rest <= (double) EXPIRED_SIZE_FACTOR * expiredKeys * estimate.bytes() / estimate.keys());
        return expired ? ledgers(new CountedKeys(estimate.bytes(), all, estimate.miscount, true)) : ledgers;
    }

    private List<NodeMemory> ledgers(CountedKeys keys) {
        return shard.nodes().stream()
                .flatMap(node -> Stream.ofNullable(readings.get(node.address()))
                        .flatMap(reading ->
                                reading.ledger(shard.name(), node.address().toString(), shard, keys, null).stream()))
                .toList();
    }

    /** On the master; null if it has no ledger. */
    static @Nullable Long unexplained(List<NodeMemory> ledgers) {
        return ledgers.stream()
                .filter(NodeMemory::isMaster)
                .map(node -> node.bytes(MemoryPart.Kind.UNEXPLAINED))
                .findFirst()
                .orElse(null);
    }
}
