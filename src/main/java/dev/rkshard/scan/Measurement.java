package dev.rkshard.scan;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.survey.KeySample;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerInfo;
import org.jspecify.annotations.Nullable;

/** One key while it is being measured. */
final class Measurement {
    /** What became of the key. */
    enum Fate {
        PRESENT,
        GONE,
        MOVED
    }

    final KeyName name;
    final int slot;
    /** How many keys its type and TTL will stand for; 0 if they are not asked for at first. */
    double detailWeight;

    Fate fate = Fate.PRESENT;
    KeySize size = KeySize.UNKNOWN;
    int lfu = KeySample.UNKNOWN;
    long sampledBytes = KeySample.UNKNOWN;
    String encoding = "";
    /** Whether commands that refresh its LRU and LFU clock may name it; null until that is decided. */
    @Nullable
    Boolean mayTouch;
    /** Whether its bytes leave open if it is big. */
    boolean lengthDecides;
    /** Whether the server has shown that sizing it again is quick. */
    boolean resampled;
    /** At most what that took the server. */
    long resampleNanos;
    /** Whether it is a stream whose groups matter, and could not be asked for. */
    boolean groupsUnasked;

    /** The memory of its node, for a key that is large enough to be held against it. */
    @Nullable
    ServerInfo memory;

    /** The error that kept the key from being measured. */
    @Nullable
    Reply refusal;

    Measurement(KeyName name, int slot, double detailWeight) {
        this.name = name;
        this.slot = slot;
        this.detailWeight = detailWeight;
    }

    boolean isMeasurable() {
        return fate == Fate.PRESENT && refusal == null;
    }

    boolean isEstimate() {
        return size.bytes() != null && !size.exact();
    }

    /** Whether it is left untouched, to keep its place in the eviction order. */
    boolean isSpared() {
        return Boolean.FALSE.equals(mayTouch);
    }

    /** A length that the sample covered makes the bytes exact. */
    void setLength(long length) {
        size = size.withElements(length);
        if (size.bytes() != null && length <= (resampled ? KeySizer.SAMPLES : KeySizer.FIRST_SAMPLES)) {
            size = size.withBytes(size.bytes(), true);
        }
    }

    /** Forgets the answers of an attempt that failed halfway. */
    void reset() {
        fate = Fate.PRESENT;
        size = KeySize.UNKNOWN;
        refusal = null;
        resampled = false;
    }

    KeySample sample(int db) {
        return new KeySample(
                name,
                db,
                slot,
                memory == null ? size : memory.fit(size),
                KeySample.ofLfu(lfu),
                KeySample.UNKNOWN,
                sampledBytes);
    }
}
