package dev.rkshard.survey;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Parallel;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.survey.ReplicaUse;
import dev.rkshard.model.survey.Scope;
import dev.rkshard.model.traffic.NodeLoad;
import dev.rkshard.model.traffic.Traffic;
import dev.rkshard.redis.Cluster;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.Pacer;
import dev.rkshard.redis.ServerInfo;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * How long the walk of a cluster will take, at the pace that its masters' load allows.
 *
 * @param mostKeys of one shard
 */
record WalkForecast(Duration time, long mostKeys) {
    /** What a walk is charged for an ordinary key, round trips included. */
    private static final long KEY_NANOS = 4000;

    /** A master that takes longer is left out, since the walk will wait for it anyway. */
    private static final long PATIENCE_MILLIS = 1000;

    static WalkForecast of(
            Cluster cluster, Scope scope, Traffic traffic, double maxLoadPercent, ReplicaUse replicaUse) {
        Map<Topology.Shard, CompletableFuture<Long>> counts = new HashMap<>();
        for (Topology.Shard shard : cluster.topology().shards()) {
            if (!shard.slots().intersection(scope.slots()).isEmpty()) {
                counts.put(
                        shard,
                        CompletableFuture.supplyAsync(
                                        () -> keys(cluster, shard),
                                        work -> Parallel.inBackground("rkshard-count", work))
                                .completeOnTimeout(0L, PATIENCE_MILLIS, TimeUnit.MILLISECONDS));
            }
        }
        double longest = 0;
        long most = 0;
        for (Map.Entry<Topology.Shard, CompletableFuture<Long>> shard : counts.entrySet()) {
            long keys = shard.getValue().join();
            double master = cpuShare(traffic.shards().get(shard.getKey().name()));
            double busy = replicaUse.spares(100 * master)
                            && !shard.getKey().replicas().isEmpty()
                    ? 0
                    : master;
            longest = Math.max(longest, (double) (keys * KEY_NANOS) / Pacer.workShare(maxLoadPercent, busy));
            most = Math.max(most, keys);
        }
        return new WalkForecast(Duration.ofSeconds(Math.round(longest / 1e9)), most);
    }

    private static double cpuShare(Traffic.@Nullable Shard heard) {
        NodeLoad load = heard == null ? null : heard.load();
        return load == null ? 0 : requireNonNullElse(load.cpuPercent(), 0.0) / 100;
    }

    private static long keys(Cluster cluster, Topology.Shard shard) {
        try (NodeConnection connection = cluster.open(shard.master().address())) {
            return ServerInfo.read(connection).keys();
        } catch (Failure e) {
            return 0;
        }
    }
}
