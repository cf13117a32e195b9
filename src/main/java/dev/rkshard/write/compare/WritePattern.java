package dev.rkshard.write.compare;

import java.util.Arrays;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/** What the application was seen to do to many members of the pieces, so that more of it is no sign of a loss. The names are stored. */
public enum WritePattern {
    DELETES,
    LOWERS;

    public static String format(Set<WritePattern> patterns) {
        return patterns.isEmpty()
                ? "none"
                : patterns.stream()
                        .map(pattern -> pattern.name().toLowerCase(Locale.ROOT))
                        .collect(Collectors.joining("+"));
    }

    public static Set<WritePattern> parse(String text) {
        return Arrays.stream(values())
                .filter(pattern -> text.toUpperCase(Locale.ROOT).contains(pattern.name()))
                .collect(Collectors.toCollection(() -> EnumSet.noneOf(WritePattern.class)));
    }
}
