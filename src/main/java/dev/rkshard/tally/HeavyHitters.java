package dev.rkshard.tally;

import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the heaviest items of a stream in bounded memory, by lossy counting. Unlike a frequent-items sketch it keeps an
 * entry of the caller's for each item, so that one pass gives all of an item's figures.
 *
 * <p>An entry counts exactly from the moment that it is made. What it may have missed before is at most {@link
 * Entry#missedAtMost}, which is at most twice the stream's weight divided by the capacity.
 */
public final class HeavyHitters<K, E extends HeavyHitters.Entry> {
    /** An item's figures. */
    public abstract static class Entry {
        private long missedAtMost;

        public abstract long weight();

        public final long missedAtMost() {
            return missedAtMost;
        }
    }

    private final int capacity;
    private final Consumer<E> onEviction;
    private final Map<K, E> entries = new HashMap<>();
    private long floor;

    public HeavyHitters(int capacity, Consumer<E> onEviction) {
        this.capacity = capacity;
        this.onEviction = onEviction;
    }

    public @Nullable E get(K item) {
        return entries.get(item);
    }

    /** Starts to track an item that {@link #get} did not find. */
    public E put(K item, E entry) {
        if (entries.size() >= capacity) {
            evictLighterHalf();
        }
        ((Entry) entry).missedAtMost = floor;
        entries.put(item, entry);
        return entry;
    }

    /** The most that an item without an entry can weigh; 0 until the first eviction. */
    public long floor() {
        return floor;
    }

    public Map<K, E> entries() {
        return Collections.unmodifiableMap(entries);
    }

    private void evictLighterHalf() {
        long[] bounds = new long[entries.size()];
        int i = 0;
        for (E entry : entries.values()) {
            bounds[i++] = entry.weight() + entry.missedAtMost();
        }
        Arrays.sort(bounds);
        floor = bounds[bounds.length / 2];
        for (Iterator<E> all = entries.values().iterator(); all.hasNext(); ) {
            E entry = all.next();
            if (entry.weight() + entry.missedAtMost() <= floor) {
                all.remove();
                onEviction.accept(entry);
            }
        }
    }
}
