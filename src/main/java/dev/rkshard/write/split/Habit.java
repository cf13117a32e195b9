package dev.rkshard.write.split;

import java.util.Arrays;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/** What the application was seen to do to many members of the pieces, so that more of it is no sign of a loss. The names are stored. */
enum Habit {
    DELETES,
    LOWERS;

    static String format(Set<Habit> habits) {
        return habits.isEmpty()
                ? "none"
                : habits.stream()
                        .map(habit -> habit.name().toLowerCase(Locale.ROOT))
                        .collect(Collectors.joining("+"));
    }

    static Set<Habit> parse(String text) {
        return Arrays.stream(values())
                .filter(habit -> text.toUpperCase(Locale.ROOT).contains(habit.name()))
                .collect(Collectors.toCollection(() -> EnumSet.noneOf(Habit.class)));
    }
}
