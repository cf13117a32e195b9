package dev.rkshard.heat.monitor;

import static java.util.Objects.requireNonNull;

import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.traffic.Client;
import dev.rkshard.model.traffic.NodeWork;
import dev.rkshard.tally.Frequent;
import dev.rkshard.tally.HeavyHitters;
import dev.rkshard.tally.Skeleton;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Sorts one node's heard calls by command, key and client, in bounded memory. Rare keys count for their family. */
final class CallTally {
    private static final int EXAMPLES = 32;
    /** Of a key with fewer calls, the least gap is mostly idle time. */
    private static final int TELLING_GAPS = 8;
    /** One client's calls on a key are taken to cost more than another's only on such evidence. */
    private static final int TELLING_GAPS_OF_CLIENT = 30;

    private static final double DISTINCT_FACTOR = 3;
    /** A key with fewer calls has a row only if each of them came after this long a gap, which may be its cost. */
    private static final int LEAST_CALLS = 3;

    private static final double SLOW_MICROS = 5000;

    private record Family(NodeWork.Kind kind, String skeleton) {}

    private record KeyRow(Family family, KeyId key) {
        NodeWork.Kind kind(@Nullable Client client) {
            NodeWork.Kind of = family.kind;
            return new NodeWork.Kind(of.command(), of.script(), false, of.whole(), key, client);
        }
    }

    private record FamilyCalls(CallTimes times, Reservoir<KeyName> examples) {}

    private final int mostFamilies;
    private final Skeleton skeleton = new Skeleton();
    private final SplittableRandom random = new SplittableRandom(1);
    private final Map<Family, FamilyCalls> families = new HashMap<>();
    private final HeavyHitters<KeyRow, CallTimes> keys;
    private final Map<CallTimes, Frequent<KeyName>> together = new HashMap<>();

    CallTally(int rows) {
        mostFamilies = Math.max(64, rows / 8);
        keys = new HeavyHitters<>(rows, together::remove);
    }

    void add(HeardCall call) {
        NodeWork.Kind kind = call.kind();
        KeyId key = kind.key();
        Family family = new Family(
                new NodeWork.Kind(kind.command(), kind.script(), kind.inScript(), kind.whole(), null, kind.client()),
                call.keys().isEmpty() ? "" : skeleton.of(call.keys().get(0)));
        boolean overflows = families.size() >= mostFamilies && !families.containsKey(family);
        if (overflows) {
            family = new Family(new NodeWork.Kind(kind.command(), null, kind.inScript(), false, null, null), "");
        }
        FamilyCalls calls = families.computeIfAbsent(
                family, unused -> new FamilyCalls(new CallTimes(), new Reservoir<>(EXAMPLES, random)));
        calls.times.add(call);
        if (!call.keys().isEmpty() && !overflows) {
            calls.examples.offer(() -> call.keys().get(0));
        }
        if (key != null) {
            KeyRow row = new KeyRow(family, key);
            CallTimes known = keys.get(row);
            CallTimes times = known != null ? known : keys.put(row, new CallTimes());
            times.add(call);
            if (call.keys().size() > 1 && times.count >= LEAST_CALLS) {
                call.keys().forEach(together.computeIfAbsent(times, unused -> new Frequent<>(EXAMPLES))::add);
            }
        }
    }

    List<NodeWork.Calls> calls() {
        Map<NodeWork.Kind, Double> leastOfKey = new HashMap<>();
        Map<Family, Double> leastOfFamily = new HashMap<>();
        keys.entries().forEach((row, times) -> leastOfKey.merge(row.kind(null), times.leastMicros(), Math::min));
        families.forEach((family, calls) -> leastOfFamily.put(family, calls.times.leastMicros()));
        List<NodeWork.Calls> all = new ArrayList<>();
        Map<Family, List<CallTimes>> listed = new HashMap<>();
        Set<KeyName> listedKeys = new HashSet<>();
        keys.entries().forEach((row, times) -> {
            if (times.count >= LEAST_CALLS || (times.gaps > 0 && times.leastMicros() >= SLOW_MICROS)) {
                double ofKey = requireNonNull(leastOfKey.get(row.kind(null)));
                double least = times.gaps < TELLING_GAPS
                        ? Math.min(ofKey, requireNonNull(leastOfFamily.get(row.family)))
                        : times.gaps >= TELLING_GAPS_OF_CLIENT && times.leastMicros() >= DISTINCT_FACTOR * ofKey
                                ? times.leastMicros()
                                : ofKey;
                Frequent<KeyName> others = together.get(times);
                List<KeyName> used = others == null ? List.of() : others.atLeast(Math.max(2, (double) times.count / 2));
                all.add(times.calls(
                        row.kind(row.family.kind.client()), used.isEmpty() ? List.of(row.key.key()) : used, least));
                listed.computeIfAbsent(row.family, unused -> new ArrayList<>()).add(times);
                listedKeys.add(row.key.key());
            }
        });
        families.forEach((family, calls) -> {
            CallTimes rest = calls.times.without(listed.getOrDefault(family, List.of()));
            List<KeyName> others = calls.examples.items.stream()
                    .filter(key -> !listedKeys.contains(key))
                    .toList();
            if (rest.count > 0) {
                all.add(rest.calls(
                        family.kind,
                        others.isEmpty()
                                ? calls.examples.items.stream().limit(1).toList()
                                : others,
                        calls.times.leastMicros()));
            }
        });
        return all;
    }
}
