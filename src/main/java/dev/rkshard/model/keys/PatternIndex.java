package dev.rkshard.model.keys;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds which of a report's patterns a key belongs to. */
public final class PatternIndex {
    private final List<KeyPattern> mostSpecificFirst;

    public PatternIndex(Collection<KeyPattern> patterns) {
        mostSpecificFirst = patterns.stream()
                .sorted(Comparator.comparingInt(KeyPattern::literalLength)
                        .reversed()
                        .thenComparing(KeyPattern::toString))
                .toList();
    }

    /** The most specific pattern whose parts hold no colon or brace, or null. */
    public @Nullable KeyPattern findStrictly(KeyName key) {
        return mostSpecificFirst.stream()
                .filter(pattern -> pattern.capture(key) != null)
                .findFirst()
                .orElse(null);
    }

    /** The most specific pattern that fits at all, or null. */
    public @Nullable KeyPattern find(KeyName key) {
        KeyPattern strict = findStrictly(key);
        return strict != null
                ? strict
                : mostSpecificFirst.stream()
                        .filter(pattern -> pattern.captureLoosely(key) != null)
                        .findFirst()
                        .orElse(null);
    }
}
