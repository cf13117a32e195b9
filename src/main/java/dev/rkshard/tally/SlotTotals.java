package dev.rkshard.tally;

import dev.rkshard.model.Slots;

/** Each slot's keys, bytes and largest key. They lie side by side, so that counting a key misses the cache only once. */
final class SlotTotals {
    private static final int KEYS = 0;
    private static final int BYTES = 1;
    private static final int LARGEST = 2;
    private static final int FIGURES = 3;
    /** Chance alone gives a slot a few keys more than the mean. */
    private static final int SPARE_KEYS = 8;

    private final long[] figures = new long[Slots.COUNT * FIGURES];
    private long usedSlots;
    private long keys;
    private long bytes;

    void add(int slot, long keyBytes) {
        int row = slot * FIGURES;
        usedSlots += figures[row + KEYS]++ == 0 ? 1 : 0;
        figures[row + BYTES] += keyBytes;
        if (keyBytes > figures[row + LARGEST]) {
            figures[row + LARGEST] = keyBytes;
        }
        keys++;
        bytes += keyBytes;
    }

    long keys(int slot) {
        return figures[slot * FIGURES + KEYS];
    }

    long bytes(int slot) {
        return figures[slot * FIGURES + BYTES];
    }

    long largestKeyBytes(int slot) {
        return figures[slot * FIGURES + LARGEST];
    }

    /** Whether it has clearly more keys or bytes than the mean so far. */
    boolean isHeavy(int slot) {
        return 2 * (keys(slot) - SPARE_KEYS) * usedSlots > 3 * keys
                || (keys(slot) > SPARE_KEYS && bytes(slot) > 2 * bytes / usedSlots);
    }
}
