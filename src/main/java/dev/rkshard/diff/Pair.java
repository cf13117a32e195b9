package dev.rkshard.diff;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One item at both times; a side is null where its list does not have it. */
record Pair<T>(@Nullable T before, @Nullable T after) {
    /** A figure that may be unknown. */
    interface Figure<T> {
        @Nullable
        Long of(T item);
    }

    T latest() {
        return requireNonNull(after != null ? after : before);
    }

    Diff.Presence listing() {
        return before == null
                ? Diff.Presence.ENTERED_LIST
                : after == null ? Diff.Presence.LEFT_LIST : Diff.Presence.BOTH;
    }

    Diff.Change change(Figure<T> figure) {
        return Diff.Change.of(before == null ? null : figure.of(before), after == null ? null : figure.of(after));
    }

    boolean both(Predicate<T> test) {
        return (before == null || test.test(before)) && (after == null || test.test(after));
    }

    /** Items that share an identity within one list are left out, since any pairing of them would be a guess. */
    static <T> List<Pair<T>> match(List<T> before, List<T> after, Function<T, Object> identity) {
        Map<Object, List<T>> older = before.stream().collect(Collectors.groupingBy(identity));
        Map<Object, List<T>> newer = after.stream().collect(Collectors.groupingBy(identity));
        List<Pair<T>> pairs = new ArrayList<>();
        Stream.concat(after.stream(), before.stream()).map(identity).distinct().forEach(id -> {
            List<T> was = older.getOrDefault(id, List.of());
            List<T> is = newer.getOrDefault(id, List.of());
            if (was.size() <= 1 && is.size() <= 1) {
                pairs.add(new Pair<>(was.isEmpty() ? null : was.get(0), is.isEmpty() ? null : is.get(0)));
            }
        });
        return pairs;
    }
}
