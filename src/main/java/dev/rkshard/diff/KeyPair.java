package dev.rkshard.diff;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.findings.Report;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.Slots;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.Survey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One of the top keys of either report. */
record KeyPair(Pair<KeyStats> sides, @Nullable Long atMostBytes) {
    static List<KeyPair> of(Report earlier, Report later) {
        Function<KeyStats, Object> identity = earlier.redacted() || later.redacted()
                ? key -> Arrays.asList(key.db(), key.slot(), key.size().type())
                : KeyStats::id;
        Pair.Figure<Integer> largestBefore = largestBySlot(earlier.survey());
        Pair.Figure<Integer> largestAfter = largestBySlot(later.survey());
        return Pair.match(listed(earlier.survey()), listed(later.survey()), identity).stream()
                .map(pair -> of(pair, pair.before() == null ? largestBefore : largestAfter))
                .toList();
    }

    private static KeyPair of(Pair<KeyStats> sides, Pair.Figure<Integer> largestInOther) {
        int slot = sides.latest().slot();
        return new KeyPair(sides, sides.listing() == Diff.Presence.BOTH ? null : largestInOther.of(slot));
    }

    private static List<KeyStats> listed(Survey survey) {
        List<KeyStats> keys = new ArrayList<>(survey.keyspace().bigKeys());
        Set<KeyId> big = keys.stream().map(KeyStats::id).collect(Collectors.toSet());
        survey.keyspace().hotKeys().stream()
                .filter(key -> key.size().bytes() != null && !big.contains(key.id()))
                .forEach(keys::add);
        return keys;
    }

    private static Pair.Figure<Integer> largestBySlot(Survey survey) {
        if (!survey.complete() || !survey.sizesMeasured()) {
            return slot -> null;
        }
        long[] largest = new long[Slots.COUNT];
        survey.keyspace()
                .slots()
                .forEach(slot -> largest[slot.slot()] = requireNonNullElse(slot.largestKeyBytes(), 0L));
        return slot -> largest[slot];
    }

    Diff.Key growth() {
        return new Diff.Key(
                sides.latest().key(),
                sides.latest().db(),
                sides.listing(),
                sides.change(key -> key.size().bytes()),
                sides.change(key -> key.size().elements()),
                sides.both(key -> key.size().exact()),
                atMostBytes);
    }
}
