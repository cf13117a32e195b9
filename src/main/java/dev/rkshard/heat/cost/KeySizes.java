package dev.rkshard.heat.cost;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.PatternIndex;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.PatternStats;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a walk has found of the sizes of keys, which bounds what reading them costs. */
public final class KeySizes {
    public static final KeySizes NONE = new KeySizes(List.of(), List.of());

    private final Map<KeyId, Long> measured = new HashMap<>();
    private final Map<KeyPattern, Long> usual = new HashMap<>();
    private final PatternIndex index;

    public KeySizes(List<KeyStats> keys, List<PatternStats> patterns) {
        Map<KeyId, KeyStats> distinct = keys.stream().collect(Collectors.toMap(KeyStats::id, key -> key, (a, b) -> a));
        distinct.forEach((id, key) -> measured.put(
                id,
                Boolean.FALSE.equals(key.exists())
                        ? Long.valueOf(0)
                        : key.size().bytes()));
        for (PatternStats pattern : patterns) {
            // One giant must not make its whole family look large.
            List<KeyStats> known = distinct.values().stream()
                    .filter(key -> pattern.pattern().equals(key.pattern()))
                    .toList();
            long others = requireNonNullElse(pattern.keys(), 0L) - known.size();
            if (pattern.bytes() != null && others > 0) {
                usual.put(
                        pattern.pattern(),
                        Math.max(
                                        0,
                                        pattern.weight()
                                                - known.stream()
                                                        .mapToLong(key ->
                                                                key.size().weight())
                                                        .sum())
                                / others);
            }
        }
        index = new PatternIndex(usual.keySet());
    }

    /** Null unless this very key was measured. */
    @Nullable
    Long of(@Nullable KeyId key) {
        return measured.get(key);
    }

    /** Of the charge's key, or else of the usual key of its pattern; null if neither is known. */
    @Nullable
    Long usualFor(Charge charge) {
        Long own = of(charge.kind.key());
        return own != null || charge.keys().isEmpty()
                ? own
                : usual.get(index.findStrictly(charge.keys().get(0)));
    }
}
