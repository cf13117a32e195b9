package dev.rkshard.plan.split;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Units;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.survey.Owner;
import dev.rkshard.model.survey.ShardStats;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A cluster in memory, for the planner, which does no I/O of its own. */
final class FakeCluster implements KeySource {
    final Map<KeyName, List<KeyName>> collections = new LinkedHashMap<>();
    final Set<KeyName> taken = new HashSet<>();
    final TargetCluster cluster;

    /** Each master gets the slots up to its end, and carries 1 GiB and 10,000 requests a second. */
    FakeCluster(List<Integer> ends) {
        List<TargetCluster.Master> masters = new ArrayList<>();
        for (int i = 0; i < ends.size(); i++) {
            masters.add(new TargetCluster.Master(
                    "m" + i,
                    SlotSet.range(i == 0 ? 0 : ends.get(i - 1), ends.get(i) - 1),
                    Units.GIB,
                    10_000.0,
                    50.0,
                    ShardStats.Server.UNKNOWN));
        }
        cluster = new TargetCluster(true, masters, List.of("node"), List.of(), false);
    }

    static FakeCluster even(int masters) {
        return new FakeCluster(IntStream.rangeClosed(1, masters)
                .mapToObj(i -> (int) Math.round(i * 16384.0 / masters))
                .toList());
    }

    FakeCluster with(KeyName key, int members) {
        collections.put(
                key,
                IntStream.range(0, members)
                        .mapToObj(i -> KeyName.utf8("sku:" + i))
                        .toList());
        taken.add(key);
        return this;
    }

    SplitPlan plan(@Nullable Integer shards, Routing routing, @Nullable String template) {
        List<SourceKey> sources = collections.entrySet().stream()
                .map(key -> new SourceKey(
                        key.getKey(),
                        KeyType.HASH,
                        new KeySize(
                                KeyType.HASH,
                                100_000L,
                                true,
                                (long) key.getValue().size(),
                                null),
                        900.0,
                        30.0))
                .toList();
        SplitRequest request = new SplitRequest(
                0, shards, null, routing, template == null ? null : KeyPattern.parse(template), 0, Limits.DEFAULT);
        return new SplitPlanner(request, cluster, this).plan(sources, Instant.EPOCH);
    }

    @Override
    public Owner ownerOf(SourceKey key) {
        return null;
    }

    @Override
    public <T extends Sink> T walk(SourceKey key, Supplier<T> sinks) {
        T sink = sinks.get();
        requireNonNull(collections.get(key.key())).forEach(member -> sink.member(member, 10, null));
        return sink;
    }

    @Override
    public Set<KeyName> existing(List<KeyName> names) {
        return names.stream().filter(taken::contains).collect(Collectors.toSet());
    }
}
