package dev.rkshard.survey;

import dev.rkshard.base.Cancellation;
import dev.rkshard.base.Failure;
import dev.rkshard.heat.monitor.MonitorLog;
import dev.rkshard.heat.monitor.MonitorLog.Capture;
import dev.rkshard.model.cluster.ClusterNodes;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.survey.Keyspace;
import dev.rkshard.model.survey.Scope;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.Source;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.traffic.Heat;
import dev.rkshard.model.traffic.Rates;
import dev.rkshard.model.traffic.Traffic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Surveys traffic from captures of MONITOR alone. No key is read, so the survey is never complete.
 *
 * @param nodes who owns which slots; null to judge by the requests
 */
public record CaptureSurvey(
        ScopeChoice choice,
        TrafficSettings heat,
        int top,
        @Nullable ClusterNodes nodes) {
    private static final String NO_KEYS = "no key was read";

    public SurveyResult run(SurveyRequest request, Cancellation cancellation) {
        long start = System.nanoTime();
        if (nodes == null && !choice.shards().isEmpty()) {
            throw Failure.usage("With captures alone, --shard needs --nodes. Or give only that shard's capture.");
        }
        Scope scope = nodes == null ? choice.scope() : choice.in(nodes.topology());
        List<Capture> captures = new ArrayList<>();
        Traffic traffic = MonitorLog.read(heat.captures(), scope, Map.of(), cancellation, captures::add);
        CapturedShards shards = nodes == null ? CapturedShards.inferred(captures) : CapturedShards.of(nodes.topology());
        Survey survey = new Survey(
                captures.stream()
                        .map(Capture::startedAt)
                        .min(Comparator.naturalOrder())
                        .orElseThrow(),
                Duration.ofNanos(System.nanoTime() - start).toMillis() / 1000.0,
                new Source(Source.Kind.CAPTURE, shards.cluster(), List.of(), heat.captureNames()),
                scope,
                request.limits(),
                List.of("A capture shows only requests: " + NO_KEYS
                        + ". For sizes, add --cluster HOST:PORT or --rdb PATH."),
                shards.notes(),
                shards.slots().entrySet().stream()
                        .filter(shard -> scope.slots().equals(SlotSet.ALL)
                                || !shard.getValue().intersection(scope.slots()).isEmpty())
                        .map(shard -> unread(shard.getKey(), shard.getValue()))
                        .toList(),
                Heat.NOT_MEASURED,
                new Keyspace(
                        List.of(), List.of(), List.of(), List.of(), 0, List.of(), List.of(), List.of(), List.of()));
        return SurveyResult.join(survey, MonitorLog.byShard(traffic, shards.slots()), List.of(), top);
    }

    private static ShardStats unread(String name, SlotSet slots) {
        return new ShardStats(
                name,
                ShardStats.Status.PARTIAL,
                null,
                null,
                ShardStats.Server.UNKNOWN,
                Rates.UNKNOWN,
                null,
                slots,
                ShardStats.Coverage.NONE,
                NO_KEYS);
    }
}
