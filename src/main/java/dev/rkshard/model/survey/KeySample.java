package dev.rkshard.model.survey;

import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeySize;

/**
 * One key as a source saw it.
 *
 * @param lfu the LFU counter, or {@link #UNKNOWN}
 * @param idleSeconds the time since its last use, or {@link #UNKNOWN}
 * @param sampledBytes what its first few elements made its size out to be, or {@link #UNKNOWN}
 */
public record KeySample(KeyName key, int db, int slot, KeySize size, int lfu, long idleSeconds, long sampledBytes) {
    public static final int UNKNOWN = -1;

    public KeySample(KeyName key, int db, int slot, KeySize size, int lfu, long idleSeconds) {
        this(key, db, slot, size, lfu, idleSeconds, UNKNOWN);
    }

    /** A copy that is safe to hold on to, however long its name. */
    public KeySample abbreviated() {
        return key.length() <= KeyName.MAX_STORED
                ? this
                : new KeySample(key.abbreviated(), db, slot, size, lfu, idleSeconds, sampledBytes);
    }

    public KeyId id() {
        return new KeyId(db, key);
    }
}
