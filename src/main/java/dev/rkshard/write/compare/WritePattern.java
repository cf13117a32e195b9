package dev.rkshard.write.compare;

import java.util.Arrays;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/** What the application was seen to do. The names are stored. */
public enum WritePattern {
    /** Deleting many members of the pieces, so that more of it is no sign of a loss. */
    DELETES,
    /** The same for lowering numbers. */
    LOWERS,
    /** Writing the source alone before anything wrote a piece alone, which chance cannot explain. */
    MISSES,
    /** Making some number smaller, so that a piece can be behind without having missed a write. */
    FALLS,
    /** Still writing the layout that it was leaving, when a follow last saved the record. */
    FOLLOWING,
    /** Having left that layout, so that a later write there is a straggler's. */
    FOLLOWED;

    public static String format(Set<WritePattern> patterns) {
        String names = patterns.stream().map(WritePattern::name).collect(Collectors.joining("+"));
        return patterns.isEmpty() ? "none" : names.toLowerCase(Locale.ROOT);
    }

    public static Set<WritePattern> parse(String text) {
        return Arrays.stream(values())
                .filter(pattern -> text.toUpperCase(Locale.ROOT).contains(pattern.name()))
                .collect(Collectors.toCollection(() -> EnumSet.noneOf(WritePattern.class)));
    }
}
