package dev.rkshard.memory;

import dev.rkshard.model.keys.KeyType;
import org.jspecify.annotations.Nullable;

/**
 * Predicts the MEMORY USAGE of one hash, set or sorted set from its elements, in constant memory. It chooses the encoding
 * as a server with default settings does.
 */
public final class CollectionSizer {
    private static final int MOST_PACKED_FIELDS = 512;
    private static final int MOST_PACKED_MEMBERS = 128;
    private static final int MOST_INTSET_MEMBERS = 512;
    private static final int LONGEST_PACKED = 64;
    private static final int INTSET_HEADER = 8;
    /** For a score that is not known: between a small count and a timestamp. */
    private static final int TYPICAL_SCORE_ENTRY = 5;

    private final MemoryModel model;
    private final KeyType type;
    private final boolean loaded;

    private long elements;
    private long expiringFields;
    private @Nullable ExpiryIndex expiryIndex;
    private double largeBytes;
    private long packedBytes = Listpacks.FRAME;
    private long longest;
    private boolean onlyIntegers = true;
    private int integerBits;

    CollectionSizer(MemoryModel model, KeyType type, boolean loaded) {
        this.model = model;
        this.type = type;
        this.loaded = loaded;
    }

    /** Adds an element of any of the three types; {@code valueLength} is a hash's only. */
    public void add(byte[] member, long valueLength) {
        add(member.length, Integers.parse(member, 0, member.length), valueLength);
    }

    /** The same from lengths alone, which takes the member for text that is no number. */
    public void add(long memberLength, long valueLength) {
        add(memberLength, Integers.NONE, valueLength);
    }

    private void add(long length, long number, long valueLength) {
        switch (type.name()) {
            case "hash" -> addField(length, number, valueLength, Integers.NONE, false);
            case "set" -> addMember(length, number);
            default -> {
                count(length, number, model.rankedMemberBytes(length));
                packedBytes += TYPICAL_SCORE_ENTRY;
            }
        }
    }

    /** Adds to a hash. Each number is what {@link Integers#parse} makes of the text. */
    public void addField(long length, long number, long valueLength, long valueNumber, boolean expires) {
        count(length, number, (double) model.fieldBytes(length, valueLength, expires));
        longest = Math.max(longest, valueLength);
        packedBytes += entry(valueLength, valueNumber);
        expiringFields += expires ? 1 : 0;
    }

    /** Says when an expiring field does, which decides the size of the index of such fields. */
    public void addExpiry(long expiresAt) {
        if (model.layout.bucketTables()) {
            expiryIndex = expiryIndex == null ? new ExpiryIndex() : expiryIndex;
            expiryIndex.add(expiresAt);
        }
    }

    /** Adds to a set. */
    public void addMember(long length, long number) {
        count(length, number, (double) model.setMemberBytes(length));
        onlyIntegers &= number != Integers.NONE;
        integerBits = Math.max(integerBits, Listpacks.signedBits(number));
    }

    /** Adds to a sorted set. */
    public void addRanked(long length, long number, double score) {
        count(length, number, model.rankedMemberBytes(length));
        packedBytes += elements <= MOST_PACKED_MEMBERS ? Listpacks.scoreEntry(score) : 0;
    }

    private void count(long length, long number, double large) {
        elements++;
        largeBytes += large;
        longest = Math.max(longest, length);
        packedBytes += entry(length, number);
    }

    private static long entry(long length, long number) {
        return number == Integers.NONE ? Listpacks.stringEntry(length) : Listpacks.integerEntry(number);
    }

    public long elements() {
        return elements;
    }

    /** The whole key, under a name of this length. Without elements there is no key, and this is 0. */
    public long bytes(long keyLength) {
        return elements == 0 ? 0 : model.keyBytes(keyLength, false) + valueBytes();
    }

    /** The value alone. */
    public long valueBytes() {
        if (isIntset()) {
            return model.block(INTSET_HEADER + elements * (integerBits <= 16 ? 2 : integerBits <= 32 ? 4 : 8));
        }
        if (!isCompact()) {
            // Redis does not size the table in advance when it loads a hash with expiring fields.
            long outgrown = loaded && expiringFields > 0 && !model.layout.bucketTables()
                    ? model.outgrownTableBytes(elements)
                    : 0;
            return Math.round(largeBytes)
                    + model.tableBytes(type, elements, loaded)
                    + outgrown
                    + (expiryIndex == null ? 0 : expiryIndex.bytes(model));
        }
        // Where one field expires, each gets a third entry: 0, or a time in milliseconds.
        return expiringFields == 0
                ? model.block(packedBytes)
                : model.expiringListpack(packedBytes + 2 * elements + 8 * expiringFields);
    }

    /** Whether it is a listpack or an intset. */
    public boolean isCompact() {
        boolean packable =
                switch (type.name()) {
                    case "hash" ->
                        elements <= MOST_PACKED_FIELDS && !(expiringFields > 0 && model.layout.bucketTables());
                    case "set" -> elements <= MOST_PACKED_MEMBERS && model.layout.packedSetsAndLists();
                    default -> elements <= MOST_PACKED_MEMBERS;
                };
        return isIntset() || (packable && longest <= LONGEST_PACKED);
    }

    private boolean isIntset() {
        return type.equals(KeyType.SET) && onlyIntegers && elements <= MOST_INTSET_MEMBERS;
    }
}
