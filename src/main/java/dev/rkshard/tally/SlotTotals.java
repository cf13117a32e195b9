package dev.rkshard.tally;

import dev.rkshard.model.keys.Slots;
import org.jspecify.annotations.Nullable;

/** Each slot's keys, bytes and largest key. They lie side by side, so that counting a key misses the cache only once. */
final class SlotTotals {
    private static final int KEYS = 0;
    private static final int BYTES = 1;
    private static final int LARGEST = 2;
    private static final int FIGURES = 3;
    /** Chance alone gives a slot a few keys more than the mean. */
    private static final int SPARE_KEYS = 8;

    private static final int BLOCK_BITS = 8;
    private static final int SLOTS_PER_BLOCK = 1 << BLOCK_BITS;

    /** Made when first needed: each of many shards has few slots. */
    private final long[] @Nullable [] blocks = new long[Slots.COUNT / SLOTS_PER_BLOCK][];

    private long usedSlots;
    long keys;
    long bytes;

    void add(int slot, long keyBytes) {
        long[] figures = blocks[slot >> BLOCK_BITS];
        if (figures == null) {
            figures = new long[SLOTS_PER_BLOCK * FIGURES];
            blocks[slot >> BLOCK_BITS] = figures;
        }
        int row = (slot & (SLOTS_PER_BLOCK - 1)) * FIGURES;
        usedSlots += figures[row + KEYS]++ == 0 ? 1 : 0;
        figures[row + BYTES] += keyBytes;
        if (keyBytes > figures[row + LARGEST]) {
            figures[row + LARGEST] = keyBytes;
        }
        keys++;
        bytes += keyBytes;
    }

    long keys(int slot) {
        return figure(slot, KEYS);
    }

    long bytes(int slot) {
        return figure(slot, BYTES);
    }

    long largestKeyBytes(int slot) {
        return figure(slot, LARGEST);
    }

    private long figure(int slot, int which) {
        long[] figures = blocks[slot >> BLOCK_BITS];
        return figures == null ? 0 : figures[(slot & (SLOTS_PER_BLOCK - 1)) * FIGURES + which];
    }

    /** Whether it has clearly more keys or bytes than the mean so far. */
    boolean isHeavy(int slot) {
        return 2 * (keys(slot) - SPARE_KEYS) * usedSlots > 3 * keys
                || (keys(slot) > SPARE_KEYS && bytes(slot) > 2 * bytes / usedSlots);
    }
}
