package dev.rkshard.model.keys;

import dev.rkshard.base.Units;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one key's value. Null is "not measured".
 *
 * @param bytes memory, as MEMORY USAGE counts it
 * @param exact whether {@code bytes} rests on every element rather than a sample
 * @param elements the exact length; for a string, its bytes
 * @param ttlMillis time to live, or {@link #NO_TTL}
 */
public record KeySize(
        @Nullable KeyType type,
        @Nullable Long bytes,
        boolean exact,
        @Nullable Long elements,
        @Nullable Long ttlMillis) {
    public static final long NO_TTL = -1;
    public static final KeySize UNKNOWN = new KeySize(null, null, false, null, null);

    /** For ranking and sums only: an unknown size weighs nothing. */
    public long weight() {
        return bytes == null ? 0 : bytes;
    }

    /** The length, or what the bytes of a string that was written whole tell of it: an allocator rounds up by a quarter at most. */
    public long leastLength() {
        return elements != null ? elements : KeyType.STRING.equals(type) ? weight() * 4 / 5 : 0;
    }

    /** The same for a string that may have grown by APPEND, which reserves as much again, up to 1 MiB. */
    public long sureLength() {
        return elements != null ? elements : Math.max(leastLength() / 2, leastLength() - Units.MIB);
    }

    public KeySize withBytes(long newBytes, boolean newExact) {
        return new KeySize(type, newBytes, newExact, elements, ttlMillis);
    }

    public KeySize withElements(long newElements) {
        return new KeySize(type, bytes, exact, newElements, ttlMillis);
    }
}
