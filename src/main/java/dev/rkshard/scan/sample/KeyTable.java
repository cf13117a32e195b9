package dev.rkshard.scan.sample;

import dev.rkshard.model.keys.Slots;
import dev.rkshard.model.survey.KeySample;
import java.util.ArrayList;
import java.util.List;

/**
 * One of a node's hash tables, of which SCAN has shown the start. Keys lie in it by a seeded hash, so those are a random
 * sample in which none comes twice.
 */
final class KeyTable {
    /** In place of a slot, for a table with a whole database. */
    static final int ALL_SLOTS = -1;

    static final long UNKNOWN = -1;
    private static final int SLOT_BITS = 14;

    final int db;
    final int slot;

    /** What the server counts, expired keys too; or {@link #UNKNOWN}. */
    final long count;

    /** The measured keys. */
    final List<KeySample> keys = new ArrayList<>();

    /** The lower, the earlier it is drawn from; 0 for one that must be. */
    double rank;

    long quota;

    /** Of SCAN, as far as it has been sent. */
    long cursor;

    long asked;
    long listed;
    long nameBytes;
    boolean ended;

    /** The same, as far as the keys have been measured too. */
    Reach reach = new Reach(0, 0, 0, false);

    /**
     * How far SCAN had come.
     *
     * @param covered the part of the table's buckets
     */
    record Reach(long asked, long listed, double covered, boolean ended) {}

    KeyTable(int db, int slot, long count) {
        this.db = db;
        this.slot = slot;
        this.count = count;
        this.cursor = Math.max(0, slot);
    }

    /** Takes SCAN's answer. A slot's table has ended when the cursor is in another slot. */
    Reach advance(long next) {
        boolean left = slot != ALL_SLOTS && (next & (Slots.COUNT - 1)) != slot;
        ended = next == 0 || left || (slot != ALL_SLOTS && count != UNKNOWN && listed >= count);
        cursor = next;
        // The cursor counts through the buckets with its bits reversed.
        long place = Long.reverse(slot == ALL_SLOTS ? next : next >>> SLOT_BITS);
        return new Reach(asked, listed, ended ? 1 : (double) (place >>> 1) / 0x1p63, ended);
    }

    /** How many more keys to ask for. */
    long wanted() {
        long rest = slot == ALL_SLOTS || count == UNKNOWN ? Long.MAX_VALUE : count - listed;
        return ended ? 0 : Math.min(rest, quota - Math.max(asked, listed));
    }

    /** Its count, or else what the cursor tells of it. */
    double size() {
        return count != UNKNOWN ? (double) count : reach.covered() > 0 ? reach.listed() / reach.covered() : 0;
    }
}
