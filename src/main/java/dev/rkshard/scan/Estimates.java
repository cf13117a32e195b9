package dev.rkshard.scan;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.redis.ServerInfo;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * The keys of a shard whose size is an estimate. They wait to be counted until the shard's sum can be held against its own
 * memory figures, where a giant element that a sample missed, or scaled up, shows as a remainder.
 */
final class Estimates {
    private static final int MOST_KEYS = 2000;
    private static final long MOST_NAME_BYTES = Units.MIB / 4;
    /** MEMORY USAGE counts a key's table entry, which the dataset leaves out: about so much, give or take as much again. */
    private static final int KEY_ENTRY_BYTES = 20;
    /** Some versions count an element's table entry without the allocator's rounding. */
    private static final int ELEMENT_SLACK_BYTES = 10;

    private static final long LEAST_DISAGREEMENT = 2 * Units.MIB;
    private static final double LEAST_SHARE = 0.03;

    /** A key that waits, and its database. */
    record Held(int db, Measurement look) {}

    private final List<Held> held = new ArrayList<>();
    private long nameBytes;

    /** Returns false if there is no room, and the key is to be counted now. */
    boolean hold(int db, Measurement look) {
        if (held.size() >= MOST_KEYS || nameBytes + look.key.length() > MOST_NAME_BYTES) {
            return false;
        }
        nameBytes += look.key.length();
        return held.add(new Held(db, look));
    }

    /** Largest first, since a giant in the sample makes a key look far larger than it is. */
    List<Held> held() {
        return held.stream()
                .sorted(Comparator.comparingLong(key -> -key.look().size.weight()))
                .toList();
    }

    void clear() {
        held.clear();
    }

    /** By how much the node's dataset exceeds these keys and the counted ones; 0 where they agree, or it is unknown. */
    long remainder(ServerInfo info, long countedKeys, long countedBytes) {
        Double dataset = info.number("used_memory_dataset");
        if (dataset == null || held.isEmpty()) {
            return 0;
        }
        double remainder = dataset - countedBytes + (double) KEY_ENTRY_BYTES * countedKeys;
        double slack = LEAST_DISAGREEMENT + LEAST_SHARE * dataset + (double) KEY_ENTRY_BYTES * countedKeys;
        for (Held key : held) {
            remainder -= (double) key.look().size.weight();
            slack += (double) ELEMENT_SLACK_BYTES
                    * requireNonNullElse(key.look().size.elements(), 0L);
        }
        return Math.abs(remainder) > slack ? Math.round(remainder) : 0;
    }
}
