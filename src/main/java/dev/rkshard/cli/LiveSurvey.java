package dev.rkshard.cli;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.heat.HeatMode;
import dev.rkshard.heat.TrafficJoin;
import dev.rkshard.model.Cancellation;
import dev.rkshard.model.Scope;
import dev.rkshard.model.Source;
import dev.rkshard.model.Topology;
import dev.rkshard.model.Traffic;
import dev.rkshard.redis.Cluster;
import dev.rkshard.scan.HeatWishes;
import dev.rkshard.scan.LiveScan;
import dev.rkshard.scan.ScanProgress;
import dev.rkshard.scan.ScanSettings;
import dev.rkshard.tally.TallySettings;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** Surveys a running cluster: traffic first, since nobody in an incident waits for a scan, then the keys. */
record LiveSurvey(ConnectionOptions connection, ScopeOptions scopeOptions, HeatOptions heat, LiveScanOptions options) {
    /** With fewer requests sampled on a shard, its LFU counters say more than its rates. */
    private static final double TOO_QUIET_REQUESTS = 100;

    Surveyed run(Invocation invocation, SurveyRequest request, TallySettings tally) {
        scopeOptions.withoutShards();
        Workspace.Target target = connection.target(invocation);
        Instant startedAt = Instant.now();
        Cancellation stop = new Cancellation();
        try (Cancellation.Registration unused = invocation.cancellation().onCancel(stop::cancel);
                Cluster cluster = connection.connect(invocation.with(stop))) {
            if (options.maxDuration != null) {
                heat.fitInto(options.maxDuration);
                CompletableFuture.delayedExecutor(options.maxDuration.toMillis(), TimeUnit.MILLISECONDS, Runnable::run)
                        .execute(stop::cancel);
            }
            Scope scope = scopeOptions.in(cluster.topology());
            Traffic traffic = heat.traffic(invocation, cluster, scope);
            request.onTraffic().accept(traffic);
            ScanSettings settings = new ScanSettings(
                    new Source(Source.Kind.LIVE, cluster.topology().cluster(), target.arguments(), heat.captures()),
                    scope,
                    tally.withBusyTags(traffic),
                    options.load.percent(),
                    options.exact,
                    options.preferReplicas,
                    options.retryFor);
            ScanProgress progress = new ScanProgress();
            LiveScan.Result result;
            try (ProgressLine line = new ProgressLine(invocation, "keys", progress::seenKeys, progress::expectedKeys)) {
                result = new LiveScan(cluster, settings)
                        .run(startedAt, wishes(cluster.topology(), traffic, tally.top()), request.keys(), progress);
            }
            return new Surveyed(TrafficJoin.join(result.survey(), traffic, result.hotKeys(), tally.top()), traffic);
        }
    }

    private HeatWishes wishes(Topology topology, Traffic traffic, int top) {
        double seconds = requireNonNullElse(traffic.heat().windowSeconds(), 0.0);
        Set<String> lfuShards = topology.shards().stream()
                .map(Topology.Shard::name)
                .filter(name -> {
                    Traffic.Shard shard = traffic.shards().get(name);
                    return heat.mode() == HeatMode.LFU
                            || (heat.mode() == HeatMode.AUTO
                                    && (shard == null
                                            || !shard.keysSampled()
                                            || shard.rates().weight() * seconds < TOO_QUIET_REQUESTS));
                })
                .collect(Collectors.toSet());
        return new HeatWishes(TrafficJoin.notableKeys(traffic, top), lfuShards, heat.mode() == HeatMode.LFU);
    }
}
