package dev.rkshard.tally;

import dev.rkshard.model.limits.Neglect;
import dev.rkshard.model.survey.KeySample;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** What the streams of one pattern have of each {@link Neglect}, and the worst of them. */
final class NeglectTotals {
    private final Map<Neglect, Neglect.Total> totals = new EnumMap<>(Neglect.class);
    private final Map<Neglect, TopKeys> worst = new EnumMap<>(Neglect.class);

    void add(Neglect kind, KeySample stream) {
        // SCAN may repeat a key.
        if (!worstOf(kind).holds(stream)) {
            totals.merge(kind, new Neglect.Total(kind, 1, kind.amount(stream.size())), Neglect.Total::plus);
            worstOf(kind).offer(stream);
        }
    }

    void absorb(NeglectTotals other) {
        other.totals.forEach((kind, total) -> totals.merge(kind, total, Neglect.Total::plus));
        other.worst.forEach((kind, streams) -> streams.sorted().forEach(worstOf(kind)::offer));
    }

    private TopKeys worstOf(Neglect kind) {
        return worst.computeIfAbsent(
                kind, unused -> new TopKeys(PatternTotals.WORST_KEPT, stream -> (double) kind.amount(stream.size())));
    }

    List<Neglect.Total> totals() {
        return List.copyOf(totals.values());
    }

    List<KeySample> worst() {
        return worst.values().stream()
                .flatMap(streams -> streams.sorted().stream())
                .toList();
    }
}
