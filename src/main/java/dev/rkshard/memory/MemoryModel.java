package dev.rkshard.memory;

import dev.rkshard.model.KeyType;
import dev.rkshard.model.ServerBuild;

/** What a server's MEMORY USAGE charges for the elements of large collections. */
public final class MemoryModel {
    private static final int POINTER = 8;
    private static final int DICT_ENTRY = 24;
    private static final double MEAN_SKIPLIST_NODE = 53.3;

    private final ServerBuild build;

    private MemoryModel(ServerBuild build) {
        this.build = build;
    }

    public static MemoryModel of(ServerBuild build) {
        return new MemoryModel(build);
    }

    /** One element of a hash, set, sorted set or list in its large encoding; {@code valueLength} is a hash's only. */
    public double elementBytes(KeyType type, long memberLength, long valueLength) {
        int entry = hasBucketTables() ? 0 : DICT_ENTRY;
        return switch (type.name()) {
            case "hash" -> entry + stringBytes(memberLength) + stringBytes(valueLength);
            case "zset" -> entry + MEAN_SKIPLIST_NODE + stringBytes(memberLength);
            case "set" -> entry + stringBytes(memberLength);
            default -> memberLength + (memberLength < 64 ? 2 : memberLength < 4096 ? 4 : 8);
        };
    }

    /** The index that holds this many elements. */
    public long tableBytes(KeyType type, long elements) {
        if (!type.isSplittable()) {
            return 0;
        }
        return hasBucketTables() ? 64 * powerOfTwoFrom(elements / 7 + 1) : POINTER * powerOfTwoFrom(elements);
    }

    private boolean hasBucketTables() {
        return build.isValkey() && build.atLeast(8, 1);
    }

    private long stringBytes(long length) {
        int header = length < 32 ? 1 : length < 256 ? 3 : length < 65_536 ? 5 : 9;
        return allocation(header + length + 1);
    }

    private long allocation(long size) {
        if (!build.jemalloc()) {
            return Math.max(24, (size + 23) / 16 * 16 - 8);
        }
        long step = size <= 8 ? 8 : Math.max(16, Long.highestOneBit(size - 1) / 4);
        return (size + step - 1) / step * step;
    }

    private static long powerOfTwoFrom(long least) {
        return Math.max(4, Long.highestOneBit(Math.max(1, least - 1)) << 1);
    }
}
