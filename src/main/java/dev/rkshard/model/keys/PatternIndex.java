package dev.rkshard.model.keys;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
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
        return first(pattern -> pattern.capture(key) != null);
    }

    /** The most specific pattern that fits at all, or null. */
    public @Nullable KeyPattern find(KeyName key) {
        KeyPattern strict = findStrictly(key);
        return strict != null ? strict : first(pattern -> pattern.captureLoosely(key) != null);
    }

    private @Nullable KeyPattern first(Predicate<KeyPattern> fits) {
        return mostSpecificFirst.stream().filter(fits).findFirst().orElse(null);
    }
}
