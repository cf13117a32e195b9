package dev.rkshard.cli.options;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Cancellation;
import dev.rkshard.base.Units;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.cli.terminal.ProgressLine;
import dev.rkshard.cli.terminal.Workspace;
import dev.rkshard.heat.TrafficJoin;
import dev.rkshard.heat.TrafficSampler;
import dev.rkshard.heat.source.HeatMode;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.Scope;
import dev.rkshard.model.survey.Source;
import dev.rkshard.model.traffic.Traffic;
import dev.rkshard.redis.Cluster;
import dev.rkshard.scan.LiveScan;
import dev.rkshard.scan.ScanProgress;
import dev.rkshard.scan.ScanSettings;
import dev.rkshard.scan.TrafficQuestions;
import dev.rkshard.survey.CalmNodes;
import dev.rkshard.survey.SurveyRequest;
import dev.rkshard.survey.Surveyed;
import dev.rkshard.tally.TallySettings;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/**
 * Surveys a running cluster: the traffic of busy nodes first, since nobody in an incident waits for a scan, then the
 * keys, then the traffic of calm nodes, which the scan has shown safe to hear.
 */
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
            TrafficSampler sampler = heat.sampler(cluster, scope);
            // Under a time limit, the scan might leave no time for a window.
            boolean keysFirst = sampler != null && options.maxDuration == null && sampler.isCalmAndSmall();
            Traffic traffic = Traffic.NONE;
            if (sampler == null) {
                Map<String, SlotSet> slots = new LinkedHashMap<>();
                cluster.topology().shards().forEach(shard -> slots.put(shard.name(), shard.slots()));
                traffic = heat.captured(invocation, scope, slots);
            } else if (!keysFirst) {
                traffic = sample(invocation, sampler);
            }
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
            LiveScan scan = new LiveScan(cluster, settings);
            TrafficQuestions wishes = wishes(cluster.topology(), traffic, tally.top());
            LiveScan.Result result;
            try (ProgressLine line = new ProgressLine(invocation, "keys", progress::seenKeys, progress::expectedKeys)) {
                result = scan.run(startedAt, wishes, request.keys(), progress);
            }
            List<KeyStats> sized = new ArrayList<>(result.hotKeys());
            if (sampler != null) {
                if (scope.equals(Scope.ALL) || stop.isCancelled()) {
                    sampler.walked(result.largestValues());
                } else {
                    new CalmNodes(cluster, sampler, options.load.percent(), options.preferReplicas)
                            .walk(result.largestValues());
                }
                traffic = keysFirst ? sample(invocation, sampler) : withCalmNodes(invocation, sampler, traffic);
                Set<KeyId> asked =
                        wishes.hotKeys().stream().map(Traffic.Key::id).collect(Collectors.toSet());
                sized.addAll(scan.size(TrafficJoin.notableKeys(traffic, tally.top()).stream()
                        .filter(key -> !asked.contains(key.id()))
                        .toList()));
            }
            return new Surveyed(TrafficJoin.join(result.survey(), traffic, sized, tally.top()), traffic);
        }
    }

    private Traffic sample(Invocation invocation, TrafficSampler sampler) {
        invocation.say("Sampling traffic for " + Units.duration(heat.window) + "...");
        return sampler.sample(heat.window);
    }

    private Traffic withCalmNodes(Invocation invocation, TrafficSampler sampler, Traffic traffic) {
        if (sampler.hasCalmNodesToHear()) {
            invocation.say("Sampling the calm nodes for " + Units.duration(heat.window) + "...");
        }
        return sampler.withCalmNodes(traffic, heat.window);
    }

    private TrafficQuestions wishes(Topology topology, Traffic traffic, int top) {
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
        return new TrafficQuestions(TrafficJoin.notableKeys(traffic, top), lfuShards, heat.mode() == HeatMode.LFU);
    }
}
