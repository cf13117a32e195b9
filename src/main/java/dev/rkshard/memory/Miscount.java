package dev.rkshard.memory;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.KeyType;

/**
 * By how much a node's keys really take more than the sum of its tables' figure and of each key's MEMORY USAGE. Both count
 * a key's own entry, and both charge an entry at a fixed size, which the build and the allocator may not give it. INFO does
 * not say how the allocator rounds, so this is a range.
 */
public final class Miscount {
    private static final int OBJECT = 16;
    private static final int ENTRY = 24;
    private static final int ROUNDING = 8;
    /** A bare element needs an entry, of two pointers, only if its bucket is taken. On Redis 8.6 that saved so much. */
    private static final int LEAST_SAVED = 12;

    private static final int MOST_SAVED = 22;
    /** What Redis's figure leaves out of each table of a slot. */
    private static final int SLOT_TABLE = 112;

    private static final int LEAST_TABLE_BYTES = 160;
    private static final int LEAST_ELEMENT_BYTES = 48;
    private static final int MOST_PACKED_ELEMENTS = 128;
    /** A smaller collection is taken for one listpack where its encoding is not known. */
    private static final int SURELY_PACKED_BYTES = 2048;

    private final MemoryModel model;
    private double least;
    private double most;

    /** The bounds, in bytes. */
    public record Range(long least, long most) {}

    public Miscount(MemoryModel model) {
        this.model = model;
    }

    /**
     * Takes in a key whose type is known.
     *
     * @param encoding empty if it was not asked
     * @param weight how many keys it stands for
     */
    public void add(int nameLength, KeySize size, String encoding, double weight) {
        KeyType type = size.type();
        long bytes = size.weight();
        if (type == null) {
            return;
        }
        if (type.equals(KeyType.STRING)) {
            // A small integer is shared, but charged to each key.
            least -= bytes == model.keyBytes(nameLength, false) ? weight * OBJECT : 0;
            return;
        }
        boolean unrounded = model.layout.runningSizes();
        if (unrounded && bytes < SURELY_PACKED_BYTES) {
            long value = Math.max(1, bytes - model.keyBytes(nameLength, requireNonNullElse(size.ttlMillis(), -1L) > 0));
            most += weight * (model.allocation(value) - value);
            least += weight * Math.max(0, model.allocation(value) - value - ROUNDING) / 2;
        }
        if (encoding.startsWith("listpack") || encoding.equals("intset") || bytes < LEAST_TABLE_BYTES) {
            most += unrounded && bytes >= SURELY_PACKED_BYTES ? weight * bytes / 4 : 0;
            return;
        }
        // The headers of a table, or the nodes of a list or stream.
        most += weight * (2 * ROUNDING + (type.isSplittable() ? 0 : bytes / (unrounded ? 8.0 : 128.0)));
        if (type.isSplittable()) {
            addElements(type, size, weight);
        }
    }

    private void addElements(KeyType type, KeySize size, double weight) {
        MemoryLayout layout = model.layout;
        Long length = size.elements();
        double elements =
                length != null ? length : Math.max(0, size.weight() - LEAST_TABLE_BYTES) / (double) LEAST_ELEMENT_BYTES;
        boolean bare = layout.runningSizes()
                || (type.equals(KeyType.SET) && layout.packedSetsAndLists() && !layout.bareSetMembers());
        least -= bare ? weight * elements * MOST_SAVED : 0;
        if (layout.runningSizes() && (length == null || length <= MOST_PACKED_ELEMENTS)) {
            most += size.weight() < SURELY_PACKED_BYTES ? 0 : weight * size.weight() / 4;
        } else if (layout.runningSizes() || !(bare || layout.bucketTables())) {
            most += weight * elements * ROUNDING;
        }
    }

    /**
     * For the whole node.
     *
     * @param expiring how many of the keys have a TTL
     * @param slotTables for how many slots it keeps tables of their own
     */
    public Range of(long keys, long expiring, int slotTables) {
        MemoryLayout layout = model.layout;
        double low = least;
        double high =
                most + (layout.valkey() ? 0 : SLOT_TABLE * (filled(slotTables, keys) + filled(slotTables, expiring)));
        if (layout.keyHome() != MemoryLayout.KeyHome.OBJECT) {
            long twice = keys * (OBJECT + ENTRY + model.slotLinkBytes());
            low -= twice;
            high += ROUNDING * (keys + expiring) - twice;
        } else {
            long entries = layout.bucketTables() ? 0 : keys + expiring;
            low -= OBJECT * keys + MOST_SAVED * entries;
            high -= OBJECT * keys + LEAST_SAVED * entries;
        }
        return new Range(Math.round(low), Math.round(high));
    }

    /** How many slots have one of these keys, if they are spread as well as they can be by chance. */
    private static double filled(int slots, long keys) {
        return slots == 0 ? 0 : slots * -Math.expm1(-(double) keys / slots);
    }
}
