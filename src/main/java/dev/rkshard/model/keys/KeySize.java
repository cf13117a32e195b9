package dev.rkshard.model.keys;

import dev.rkshard.base.Units;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one key's value. Null is "not measured".
 *
 * @param bytes memory, as MEMORY USAGE counts it; for a stream, corrected where that is wrong
 * @param exact whether {@code bytes} rests on every element rather than a sample
 * @param elements the exact length; for a string, its bytes
 * @param ttlMillis time to live, or {@link #NO_TTL}
 * @param groups a stream's, if it was asked
 */
public record KeySize(
        @Nullable KeyType type,
        @Nullable Long bytes,
        boolean exact,
        @Nullable Long elements,
        @Nullable Long ttlMillis,
        @Nullable StreamGroups groups) {
    public static final long NO_TTL = -1;
    private static final int LONGEST_COUNTER = 32;
    public static final KeySize UNKNOWN = new KeySize(null, null, false, null, null);

    public KeySize(
            @Nullable KeyType type,
            @Nullable Long bytes,
            boolean exact,
            @Nullable Long elements,
            @Nullable Long ttlMillis) {
        this(type, bytes, exact, elements, ttlMillis, null);
    }

    /** For ranking and sums only: an unknown size weighs nothing. */
    public long weight() {
        return bytes == null ? 0 : bytes;
    }

    public long weightWithoutGroups() {
        return Math.max(0, weight() - (groups == null ? 0 : groups.bytes()));
    }

    /** The length, or what the bytes of a string that was written whole tell of it: an allocator rounds up by a quarter at most. */
    public long leastLength() {
        return elements != null ? elements : KeyType.STRING.equals(type) ? weight() * 4 / 5 : 0;
    }

    /** The same for a string that may have grown by APPEND, which reserves as much again, up to 1 MiB. */
    public long sureLength() {
        return elements != null ? elements : Math.max(leastLength() / 2, leastLength() - Units.MIB);
    }

    /** Whether it is a string short enough to hold a number. */
    public boolean mayBeCounter() {
        return KeyType.STRING.equals(type) && elements != null && elements <= LONGEST_COUNTER;
    }

    public KeySize withBytes(long newBytes, boolean newExact) {
        return new KeySize(type, newBytes, newExact, elements, ttlMillis, groups);
    }

    public KeySize withElements(long newElements) {
        return new KeySize(type, bytes, exact, newElements, ttlMillis, groups);
    }

    public KeySize withGroups(StreamGroups newGroups) {
        return new KeySize(type, bytes, exact, elements, ttlMillis, newGroups);
    }
}
