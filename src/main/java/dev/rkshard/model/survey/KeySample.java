package dev.rkshard.model.survey;

import dev.rkshard.model.keys.Figure;
import dev.rkshard.model.keys.Figures;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.KeyType;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One key as a source saw it.
 *
 * @param idleSeconds the time since its last use, or {@link #UNKNOWN}
 * @param sampledBytes what its first few elements made its size out to be, or {@link #UNKNOWN}
 */
public record KeySample(
        KeyName key, int db, int slot, KeySize size, Figures figures, long idleSeconds, long sampledBytes) {
    public static final int UNKNOWN = -1;
    /** Shared, since a source makes a sample for every key. */
    private static final List<Figures> BY_LFU = IntStream.range(0, 256)
            .mapToObj(lfu -> Figures.NONE.with(Figure.LFU, lfu))
            .toList();

    public KeySample(KeyName key, int db, int slot, KeySize size, int lfu, long idleSeconds) {
        this(key, db, slot, size, ofLfu(lfu), idleSeconds, UNKNOWN);
    }

    /** A key of which only the name is known. */
    public static KeySample of(KeyId id) {
        return new KeySample(id.key(), id.db(), id.key().slot(), KeySize.UNKNOWN, UNKNOWN, UNKNOWN);
    }

    public static KeySample of(KeyId id, KeyType type) {
        return of(id).with(new KeySize(type, null, false, null, null));
    }

    public static Figures ofLfu(int counter) {
        return counter == UNKNOWN ? Figures.NONE : BY_LFU.get(Math.min(counter, BY_LFU.size() - 1));
    }

    /** The LFU counter, or {@link #UNKNOWN}. */
    public int lfu() {
        Double counter = figures.get(Figure.LFU);
        return counter == null ? UNKNOWN : counter.intValue();
    }

    public KeySample with(KeySize newSize) {
        return new KeySample(key, db, slot, newSize, figures, idleSeconds, sampledBytes);
    }

    /** A copy that is safe to hold on to, however long its name. */
    public KeySample abbreviated() {
        return key.length() <= KeyName.MAX_STORED
                ? this
                : new KeySample(key.abbreviated(), db, slot, size, figures, idleSeconds, sampledBytes);
    }

    public KeyId id() {
        return new KeyId(db, key);
    }
}
