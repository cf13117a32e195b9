package dev.rkshard.tally;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The few items that most of a stream consists of, by the Misra-Gries method: counts are exact until there are more. */
public final class Frequent<T> {
    private final int capacity;
    private final Map<T, Long> counts = new LinkedHashMap<>(4);

    public Frequent(int capacity) {
        this.capacity = capacity;
    }

    public void add(T item) {
        if (counts.size() < capacity || counts.containsKey(item)) {
            counts.merge(item, 1L, Long::sum);
        } else {
            counts.replaceAll((other, count) -> count - 1);
            counts.values().removeIf(count -> count == 0);
        }
    }

    /** The most frequent first, and equals in the order in which they came. */
    public List<T> atLeast(double count) {
        return counts.entrySet().stream()
                .filter(entry -> entry.getValue() >= count)
                .sorted(Comparator.comparingLong(entry -> -entry.getValue()))
                .map(Map.Entry::getKey)
                .toList();
    }
}
