package dev.rkshard.survey;

import dev.rkshard.base.Cancellation;
import dev.rkshard.heat.monitor.MonitorLog;
import dev.rkshard.heat.source.HeatMode;
import dev.rkshard.memory.Allocator;
import dev.rkshard.model.cluster.ClusterNodes;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.survey.Scope;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.traffic.Traffic;
import dev.rkshard.rdb.DumpFile;
import dev.rkshard.rdb.DumpScan;
import dev.rkshard.rdb.DumpSettings;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Surveys dumps, and joins them with the traffic of any captures.
 *
 * @param top how many keys and tags to list
 * @param arguments the options that reach the same dumps again
 * @param nodes who owns which slots; null to judge by the keys
 */
public record DumpSurvey(
        ScopeChoice choice,
        TrafficSettings heat,
        int top,
        List<String> arguments,
        List<DumpFile> files,
        @Nullable ClusterNodes nodes,
        Allocator allocator) {
    /** Looks out for the given keys on the way. */
    public SurveyResult run(Set<KeyId> keys, SurveyRequest request, Progress progress) {
        Scope scope = choice.scope();
        // The tally must know the busy keys and tags before it starts, but the shards' slots show only at its end.
        Traffic captured = heat.captured(scope, Map.of(), progress.cancellation());
        Set<KeyId> wanted = new HashSet<>(keys);
        captured.keys().forEach(key -> wanted.add(key.id()));
        DumpSettings settings = new DumpSettings(
                files,
                arguments,
                heat.captureNames(),
                nodes,
                allocator,
                scope,
                choice.shards(),
                heat.mode() != HeatMode.OFF,
                request.keys(),
                request.tally(top, captured),
                wanted);
        DumpScan scan = new DumpScan(settings);
        DumpScan.Result result =
                progress.during("bytes", scan::readBytes, scan::expectedBytes, () -> scan.run(progress.cancellation()));
        Survey survey = result.survey();
        if (!survey.scope().slots().equals(scope.slots())) {
            captured = heat.captured(survey.scope(), Map.of(), new Cancellation());
        }
        Map<String, SlotSet> slots = new LinkedHashMap<>();
        survey.shards().forEach(shard -> slots.merge(shard.shard(), shard.slotRanges(), SlotSet::union));
        Traffic traffic = MonitorLog.byShard(captured, slots);
        request.start().traffic(traffic);
        return SurveyResult.join(survey, traffic, result.wantedKeys(), top);
    }
}
