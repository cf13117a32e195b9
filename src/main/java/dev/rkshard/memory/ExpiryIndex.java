package dev.rkshard.memory;

import dev.rkshard.model.keys.KeyType;

/** Sizes Valkey's index of a hash's expiring fields: a radix tree of the windows of time in which some expire. */
final class ExpiryIndex {
    /** A window spans 8 s, or 16 ms where it would hold more than a list's fields; with more still it has a table. */
    private static final int WIDE_WINDOW_BITS = 13;

    private static final int NARROW_WINDOW_BITS = 4;
    private static final int LONGEST_LIST = 127;
    /** Measured means: a window's nodes in the tree, the list of a window with several fields, and a place in that. */
    private static final int WINDOW = 47;

    private static final int SHARED_WINDOW = 11;
    private static final int FURTHER_FIELD = 9;

    private final DistinctCount wideWindows = new DistinctCount();
    private final DistinctCount narrowWindows = new DistinctCount();
    private long fields;

    void add(long expiresAt) {
        fields++;
        wideWindows.add(expiresAt >> WIDE_WINDOW_BITS);
        narrowWindows.add(expiresAt >> NARROW_WINDOW_BITS);
    }

    long bytes(MemoryModel model) {
        if (fields <= LONGEST_LIST) {
            return fields == 1 ? 0 : model.allocation((1 + fields) * MemoryModel.POINTER);
        }
        long narrow = narrowWindows.estimate();
        long each = fields / narrow;
        if (each > LONGEST_LIST) {
            return narrow * (WINDOW + model.tableBytes(KeyType.SET, each) + model.outgrownTableBytes(each));
        }
        long wide = Math.min(fields, wideWindows.estimate());
        long further = fields - wide;
        return wide * WINDOW + Math.min(wide, further) * SHARED_WINDOW + further * FURTHER_FIELD;
    }
}
