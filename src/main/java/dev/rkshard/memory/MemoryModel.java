package dev.rkshard.memory;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.cluster.ServerBuild;
import dev.rkshard.model.keys.KeyType;
import org.jspecify.annotations.Nullable;

/** What a 64-bit server's MEMORY USAGE charges for keys, strings and the parts of collections. */
public final class MemoryModel {
    static final int POINTER = 8;
    private static final int OBJECT = 16;
    private static final int EXPIRY = 8;
    private static final int DICT = 56;
    private static final int DICT_ENTRY = 24;
    private static final int LONGEST_EMBEDDED_STRING = 44;
    private static final int KEY_WITH_ROOM_FOR_EXPIRY = 128;
    private static final int LARGEST_JOINED_FIELD = 128;
    private static final int BUCKET = 64;
    private static final int BUCKET_TABLE = 80;
    private static final int BUCKET_ELEMENTS = 7;
    private static final int SKIPLIST_LEVEL = 16;
    private static final int SKIPLIST_LEVELS = 32;
    /** Redis puts a field's expiry, its links and their flags before the field. */
    private static final int FIELD_EXPIRY = 18;

    private static final int JOINED_FIELD_EXPIRY = 16;
    private static final int LONGEST_SHORT_STRING = 31;

    /** As jemalloc is built for 64-bit ARM, where it was measured. */
    private static final long PAGE = 64 * 1024;

    final MemoryLayout layout;
    private final Allocator allocator;
    private final int slotLinkBytes;
    private final double plainNodeBytes;

    private MemoryModel(MemoryLayout layout, Allocator allocator, boolean cluster) {
        this.layout = layout;
        this.allocator = allocator;
        this.slotLinkBytes = cluster && layout.slotLinks() ? 2 * POINTER : 0;
        this.plainNodeBytes = meanSkiplistNode(3 * POINTER);
    }

    /** For a live node. One that does not name its version is taken for Redis 7.0. */
    public static MemoryModel of(@Nullable ServerBuild named, boolean cluster) {
        ServerBuild build = requireNonNullElse(named, new ServerBuild("redis", "7.0", true));
        return of(build, build.jemalloc() ? Allocator.JEMALLOC : Allocator.LIBC, cluster);
    }

    public static MemoryModel of(ServerBuild build, Allocator allocator, boolean cluster) {
        return new MemoryModel(MemoryLayout.of(build), allocator, cluster);
    }

    /** Sizes a hash, set or sorted set that is built by adding its elements. */
    public CollectionSizer collection(KeyType type) {
        return new CollectionSizer(this, type, false);
    }

    /** Sizes a hash, set or sorted set that is loaded from a dump, which sizes its table at once. */
    public CollectionSizer loadedCollection(KeyType type) {
        return new CollectionSizer(this, type, true);
    }

    /** What a key on this server costs beyond the same key on a standalone one. */
    public int slotLinkBytes() {
        return slotLinkBytes;
    }

    /** A key without its value. It is also the whole of a string that is an integer. */
    public long keyBytes(long keyLength, boolean expires) {
        return switch (layout.keyHome()) {
            case OWN_STRING -> OBJECT + DICT_ENTRY + slotLinkBytes + stringBytes(keyLength);
            case TABLE_ENTRY -> OBJECT + allocation(2 * POINTER + 1 + sds(keyLength));
            case OBJECT ->
                allocation(
                        OBJECT + 1 + sds(keyLength) + (expires || keyLength >= KEY_WITH_ROOM_FOR_EXPIRY ? EXPIRY : 0));
        };
    }

    /** A key with a string value that is no integer. */
    public long stringKeyBytes(long keyLength, boolean expires, long valueLength) {
        if (layout.keyHome() == MemoryLayout.KeyHome.OBJECT && !layout.valkey()) {
            // Redis decides by a rough size, without the expiry.
            if (valueLength <= LONGEST_EMBEDDED_STRING
                    && OBJECT + keyLength + 3 + sds8(valueLength) <= layout.embeddedBytes()) {
                return allocation(OBJECT + (expires ? EXPIRY : 0) + 1 + sds(keyLength) + sds8(valueLength));
            }
        } else if (layout.keyHome() == MemoryLayout.KeyHome.OBJECT) {
            int header = layout.joinedNodes() ? OBJECT - POINTER : OBJECT;
            long joined = header + (expires ? EXPIRY : 0) + 1 + sds(keyLength) + Math.max(POINTER, sds8(valueLength));
            if (joined <= layout.embeddedBytes()) {
                return allocation(joined);
            }
        } else if (valueLength <= LONGEST_EMBEDDED_STRING) {
            return keyBytes(keyLength, expires) - OBJECT + allocation(OBJECT + sds8(valueLength));
        }
        return keyBytes(keyLength, expires) + stringBytes(valueLength);
    }

    /** One element of a hash, set, sorted set or list in its large encoding; {@code valueLength} is a hash's only. */
    public double elementBytes(KeyType type, long memberLength, long valueLength) {
        return switch (type.name()) {
            case "hash" -> fieldBytes(memberLength, valueLength, false);
            case "zset" -> rankedMemberBytes(memberLength);
            case "set" -> setMemberBytes(memberLength);
            default -> Listpacks.stringEntry(memberLength);
        };
    }

    long fieldBytes(long fieldLength, long valueLength, boolean expires) {
        if (!layout.joinedFields()) {
            return DICT_ENTRY + allocation(sds(fieldLength) + (expires ? FIELD_EXPIRY : 0)) + stringBytes(valueLength);
        }
        int expiry = !expires ? 0 : layout.valkey() ? EXPIRY : JOINED_FIELD_EXPIRY;
        long joined = (expires ? expiry + sds8(fieldLength) : sds(fieldLength)) + sds8(valueLength);
        return (layout.bucketTables() ? 0 : DICT_ENTRY)
                + (joined <= LARGEST_JOINED_FIELD
                        ? block(joined)
                        : block(POINTER + expiry + sds8(fieldLength)) + stringBytes(valueLength));
    }

    long setMemberBytes(long length) {
        return (layout.bareSetMembers() ? 0 : DICT_ENTRY) + stringBytes(length);
    }

    double rankedMemberBytes(long length) {
        return (layout.bucketTables() ? 0 : DICT_ENTRY)
                + (layout.joinedNodes()
                        ? meanSkiplistNode(2 * POINTER + (layout.valkey() ? 1 : 0) + sds(length))
                        : plainNodeBytes + stringBytes(length));
    }

    /** A node has one level, and each further one with a chance of a quarter. */
    private double meanSkiplistNode(long withoutLevels) {
        double mean = 0;
        double chance = 0.75;
        for (int levels = 1; levels <= 8; levels++) {
            mean += chance * allocation(withoutLevels + (long) levels * SKIPLIST_LEVEL);
            chance /= 4;
        }
        return mean;
    }

    /** The index that holds this many elements. */
    public long tableBytes(KeyType type, long elements) {
        return type.isSplittable() ? tableBytes(type, elements, false) : 0;
    }

    long tableBytes(KeyType type, long elements, boolean loaded) {
        long skiplist = !type.equals(KeyType.ZSET)
                ? 0
                : layout.joinedNodes() && layout.valkey()
                        ? 4 * POINTER + SKIPLIST_LEVELS * SKIPLIST_LEVEL
                        : (layout.runningSizes() ? 8L : 6L) * POINTER
                                + allocation(3 * POINTER + SKIPLIST_LEVELS * SKIPLIST_LEVEL);
        if (layout.bucketTables()) {
            // A table grows when it is full, but one that is sized in advance is left a tenth of room.
            long buckets = powerOfTwoFrom((long) Math.ceil(elements / (loaded ? 6.4 : BUCKET_ELEMENTS)));
            return skiplist + BUCKET_TABLE + Math.round(BUCKET * buckets * (1 + overflow((double) elements / buckets)));
        }
        long buckets = Math.max(4, powerOfTwoFrom(elements));
        double collisions = layout.bareSetMembers() && type.equals(KeyType.SET)
                ? elements + buckets * Math.expm1(-(double) elements / buckets)
                : 0;
        return skiplist + DICT + POINTER * buckets + Math.round(2 * POINTER * collisions);
    }

    /** A table that grows as it is loaded keeps its old half until that is empty; each element added moves one bucket. */
    long outgrownTableBytes(long elements) {
        if (layout.bucketTables()) {
            long oldBuckets = powerOfTwoFrom((elements + BUCKET_ELEMENTS - 1) / BUCKET_ELEMENTS) / 2;
            return elements - BUCKET_ELEMENTS * oldBuckets > oldBuckets ? 0 : BUCKET * oldBuckets;
        }
        long oldBuckets = powerOfTwoFrom(elements) / 2;
        double usedBuckets = -Math.expm1(-1) * oldBuckets;
        return elements - oldBuckets > usedBuckets ? 0 : POINTER * oldBuckets;
    }

    /** How many further buckets hang on each, when elements fall into them at random. A link takes one place. */
    private static double overflow(double meanElements) {
        double chance = Math.exp(-meanElements);
        double further = 0;
        for (int elements = 1; elements <= 4 * BUCKET_ELEMENTS; elements++) {
            chance *= meanElements / elements;
            int links = Math.max(0, elements - 2) / (BUCKET_ELEMENTS - 1);
            further += chance * links;
        }
        return further;
    }

    /** What the allocator gives for a request of this size. */
    public long allocation(long size) {
        long rounded = allocator.round(size);
        return allocator == Allocator.JEMALLOC && layout.pagedLargeSizes()
                ? Math.min(rounded, (size + PAGE - 1) & -PAGE)
                : rounded;
    }

    /** What is charged for a listpack, an intset or a hash's entry of this size. */
    public long block(long size) {
        return layout.runningSizes() ? size : allocation(size);
    }

    /** The same for the listpack of a hash with expiring fields, with what is kept beside it. */
    public long expiringListpack(long size) {
        return (layout.runningSizes() ? 3L : 4L) * POINTER + block(size);
    }

    /** The shortest header has no room to say how much was allocated. */
    long stringBytes(long length) {
        return length == 0 || length > LONGEST_SHORT_STRING ? allocation(sds8(length)) : block(sds(length));
    }

    /** A string with its header and terminator. */
    private static long sds(long length) {
        return length <= LONGEST_SHORT_STRING ? length + 2 : sds8(length);
    }

    /** The same where the shortest header is not used. */
    private static long sds8(long length) {
        return length + (length < 256 ? 4 : length < 65_536 ? 6 : 10);
    }

    private static long powerOfTwoFrom(long least) {
        return least <= 1 ? 1 : Long.highestOneBit(least - 1) << 1;
    }
}
