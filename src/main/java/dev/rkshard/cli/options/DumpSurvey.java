package dev.rkshard.cli.options;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Cancellation;
import dev.rkshard.base.Failure;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.cli.terminal.ProgressLine;
import dev.rkshard.heat.TrafficJoin;
import dev.rkshard.heat.source.HeatMode;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.Scope;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.traffic.Traffic;
import dev.rkshard.rdb.CapturedShards;
import dev.rkshard.rdb.DumpFile;
import dev.rkshard.rdb.DumpMembers;
import dev.rkshard.rdb.DumpScan;
import dev.rkshard.rdb.DumpSettings;
import dev.rkshard.rdb.NodesFile;
import dev.rkshard.rdb.format.MemberSink;
import dev.rkshard.survey.SurveyRequest;
import dev.rkshard.survey.Surveyed;
import dev.rkshard.tally.TallySettings;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Surveys dumps, and joins them with the traffic of any captures. */
record DumpSurvey(DumpOptions options, ScopeOptions scopeOptions, HeatOptions heat) {
    /**
     * A survey of dumps.
     *
     * @param keys those of the keys that were asked about of which the dumps can tell, whether they exist or not
     */
    record Result(Surveyed surveyed, Map<KeyId, KeyStats> keys, List<DumpFile> files) {
        /** Reads the dump of one of those keys again, as far as that key, which must exist. */
        void members(KeyId key, Cancellation cancellation, MemberSink members) {
            String shard = requireNonNull(keys.get(key)).shard();
            DumpFile file = files.stream()
                    .filter(one -> one.name().equals(shard))
                    .findFirst()
                    .orElseThrow();
            if (!file.canBeReadAgain()) {
                throw Failure.usage("A key's members take a second reading, and " + file.label()
                        + " is a pipe. Save the dump to a file, and give that to --rdb.");
            }
            DumpMembers.read(file, key, cancellation, members);
        }
    }

    Result run(Invocation invocation, SurveyRequest request, TallySettings tally, Set<KeyId> keys) {
        Scope scope = scopeOptions.withoutShards();
        DumpSettings settings = new DumpSettings(
                options.files(invocation),
                options.arguments(),
                heat.captures(),
                options.nodes == null ? null : NodesFile.read(options.nodes),
                options.allocator,
                scope,
                scopeOptions.shards(),
                heat.mode != HeatMode.OFF,
                request.keys());
        // The tally must know the busy keys and tags before it starts, but the shards' slots show only at its end.
        Traffic captured = heat.captured(invocation, scope, Map.of());
        Set<KeyId> wanted = new HashSet<>(keys);
        captured.keys().forEach(key -> wanted.add(key.id()));
        DumpScan scan = new DumpScan(settings, tally.withBusyTags(captured), wanted);
        DumpScan.Result result;
        try (ProgressLine line = new ProgressLine(invocation, "bytes", scan::readBytes, scan::expectedBytes)) {
            result = scan.run(invocation.cancellation());
        }
        Survey survey = result.survey();
        Traffic traffic = CapturedShards.assign(
                survey.scope().slots().equals(scope.slots())
                        ? captured
                        : heat.captured(invocation.with(new Cancellation()), survey.scope(), Map.of()),
                survey.shards());
        request.onTraffic().accept(traffic);
        return new Result(
                new Surveyed(TrafficJoin.join(survey, traffic, result.wantedKeys(), tally.top()), traffic),
                result.wantedKeys().stream().collect(Collectors.toMap(KeyStats::id, key -> key)),
                settings.files());
    }
}
