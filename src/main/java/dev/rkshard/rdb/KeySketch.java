package dev.rkshard.rdb;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.keys.Slots;
import java.util.Arrays;
import java.util.BitSet;
import java.util.zip.CRC32C;

/** Which slots a dump has keys in, and a sketch of their names. Both cover every key, in scope or not. */
final class KeySketch {
    private static final int BUCKETS = 256;
    private static final int EMPTY = Integer.MAX_VALUE;

    private final BitSet slots = new BitSet(Slots.COUNT);
    /** MinHash: two dumps agree in a bucket about as often as a key of either is in both. */
    private final int[] leastHashes = new int[BUCKETS];

    private final CRC32C hash = new CRC32C();
    private final boolean withNames;

    /** Names are sketched only {@code withNames}, since a lone dump is compared with none. */
    KeySketch(boolean withNames) {
        this.withNames = withNames;
        Arrays.fill(leastHashes, EMPTY);
    }

    void add(KeyName key, int slot) {
        slots.set(slot);
        if (!withNames) {
            return;
        }
        hash.reset();
        hash.update(key.bytes(), 0, key.length());
        int mixed = (int) hash.getValue() * 0x9e3779b1;
        int bucket = mixed >>> 24;
        leastHashes[bucket] = Math.min(leastHashes[bucket], mixed & 0xffffff);
    }

    SlotSet slots() {
        return SlotSet.of(slots);
    }

    /** Whether most names that are in either dump are in both. */
    boolean resembles(KeySketch other) {
        int used = 0;
        int equal = 0;
        for (int i = 0; i < BUCKETS; i++) {
            if (leastHashes[i] != EMPTY || other.leastHashes[i] != EMPTY) {
                used++;
                equal += leastHashes[i] == other.leastHashes[i] ? 1 : 0;
            }
        }
        return 2 * equal > used;
    }
}
