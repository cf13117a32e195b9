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
import dev.rkshard.redis.Connector;
import dev.rkshard.redis.CpuGlance;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.Pacer;
import dev.rkshard.redis.ReadCommand;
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
    /** What a walk is charged for an ordinary key, round trips included; and where it has to wait behind others. */
    private static final long KEY_NANOS = 4000;

    private static final long CONTESTED_KEY_NANOS = 10_000;
    private static final double CONTESTED_SHARE = 0.5;

    /** A master that takes longer is left out, since the walk will wait for it anyway. */
    private static final long PATIENCE_MILLIS = 3000;

    /** Without these signs of load, a master's CPU is not worth the wait to measure it. */
    private static final long SLOW_TRIP_NANOS = 3_000_000;

    private static final double MANY_REQUESTS = 10_000;

    /** These are soon read at any load. */
    private static final long FEW_KEYS = 10_000;

    private record Master(long keys, double cpuShare) {
        static final Master UNKNOWN = new Master(0, 0);
    }

    static WalkForecast of(
            Cluster cluster, Scope scope, Traffic traffic, double maxLoadPercent, ReplicaUse replicaUse) {
        Map<Topology.Shard, CompletableFuture<Master>> masters = new HashMap<>();
        for (Topology.Shard shard : cluster.topology().shards()) {
            if (!shard.slots().intersection(scope.slots()).isEmpty()) {
                masters.put(
                        shard,
                        CompletableFuture.supplyAsync(
                                        () -> ask(
                                                cluster,
                                                shard,
                                                traffic.shards().get(shard.name()),
                                                maxLoadPercent < 100),
                                        work -> Parallel.inBackground("rkshard-count", work))
                                .completeOnTimeout(Master.UNKNOWN, PATIENCE_MILLIS, TimeUnit.MILLISECONDS));
            }
        }
        double longest = 0;
        long most = 0;
        for (Map.Entry<Topology.Shard, CompletableFuture<Master>> shard : masters.entrySet()) {
            Master master = shard.getValue().join();
            double busy = replicaUse.spares(100 * master.cpuShare)
                            && !shard.getKey().replicas().isEmpty()
                    ? 0
                    : master.cpuShare;
            double work = (double) master.keys * (busy > CONTESTED_SHARE ? CONTESTED_KEY_NANOS : KEY_NANOS);
            longest = Math.max(longest, work / Pacer.workShare(maxLoadPercent, busy));
            most = Math.max(most, master.keys);
        }
        return new WalkForecast(Duration.ofSeconds(Math.round(longest / 1e9)), most);
    }

    /** Of any one master. */
    static long mostKeys(Cluster cluster) {
        return of(cluster, Scope.ALL, Traffic.NONE, 100, ReplicaUse.NEVER).mostKeys();
    }

    private static Master ask(Cluster cluster, Topology.Shard shard, Traffic.@Nullable Shard heard, boolean paced) {
        NodeLoad load = heard == null ? null : heard.load();
        try (NodeConnection connection = cluster.open(shard.master().address())) {
            ServerInfo info = ServerInfo.read(connection);
            if (load != null && load.cpuPercent() != null) {
                return new Master(info.keys(), load.cpuPercent() / 100);
            }
            if (!paced || info.keys() < FEW_KEYS) {
                return new Master(info.keys(), 0);
            }
            long start = System.nanoTime();
            connection.call(ReadCommand.CLIENT_SETNAME, Connector.CLIENT_NAME);
            boolean loaded = System.nanoTime() - start > SLOW_TRIP_NANOS
                    || requireNonNullElse(info.number("instantaneous_ops_per_sec"), 0.0) > MANY_REQUESTS;
            return new Master(
                    info.keys(),
                    loaded ? requireNonNullElse(CpuGlance.share(connection, cluster.cancellation()), 0.0) : 0);
        } catch (Failure e) {
            return Master.UNKNOWN;
        }
    }
}
