package dev.rkshard.rdb.format;

import static java.util.Objects.requireNonNull;

import dev.rkshard.memory.MemoryModel;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.model.keys.StreamGroups;
import org.jspecify.annotations.Nullable;

/**
 * What one value of a dump comes to.
 *
 * @param elements for a string its length; null for a module's type
 * @param bytes its memory, without the key's; unused for a string, which may share an allocation with its key
 */
public record DumpValue(
        KeyType type,
        @Nullable Long elements,
        long bytes,
        Kind kind,
        @Nullable StreamGroups groups) {
    /** How the memory of the whole key follows from it. */
    public enum Kind {
        TEXT,
        MODELLED,
        /** No model knows its type, so {@code bytes} is the size of its data. */
        UNMODELLED
    }

    DumpValue(KeyType type, @Nullable Long elements, long bytes, Kind kind) {
        this(type, elements, bytes, kind, null);
    }

    static DumpValue modelled(KeyType type, long elements, long bytes) {
        return new DumpValue(type, elements, bytes, Kind.MODELLED);
    }

    long keyBytes(MemoryModel model, int keyLength, boolean expires) {
        return kind == Kind.TEXT
                ? model.stringKeyBytes(keyLength, expires, requireNonNull(elements))
                : model.keyBytes(keyLength, expires) + bytes;
    }

    /** A server loads no collection that is empty, as a hash is once all its fields have expired. */
    boolean isGone() {
        return elements != null && elements == 0 && (type.isSplittable() || type.equals(KeyType.LIST));
    }
}
