package dev.rkshard.memory;

import dev.rkshard.model.cluster.ServerBuild;

/**
 * The ways in which server versions differ in what they store, and in what MEMORY USAGE counts of it.
 *
 * @param embeddedBytes the largest object that holds its key and its string value in one allocation
 * @param bucketTables hash tables are made of 64-byte buckets, without an entry for each element
 * @param bareSetMembers a set's member needs an entry only when its bucket is taken
 * @param joinedFields a hash's field and a short value share an allocation
 * @param joinedNodes a sorted set's member is part of its skiplist node
 * @param packedSetsAndLists small sets and lists are one listpack
 * @param measuredTrees a stream's radix trees are measured, rather than charged by the node
 * @param runningSizes each value keeps count of its size, in which listpacks and short strings are not rounded up
 * @param activeTimes a stream's consumer also keeps the time when it last got an entry
 * @param pendingLinks a stream keeps a list of the groups in which each id is pending
 * @param slotLinks in a cluster, each key is linked to the others of its slot
 * @param pagedLargeSizes distributions ship it with jemalloc 5.3.1, which rounds a large size only to whole pages
 */
record MemoryLayout(
        boolean valkey,
        KeyHome keyHome,
        int embeddedBytes,
        boolean bucketTables,
        boolean bareSetMembers,
        boolean joinedFields,
        boolean joinedNodes,
        boolean packedSetsAndLists,
        boolean measuredTrees,
        boolean runningSizes,
        boolean activeTimes,
        boolean pendingLinks,
        boolean slotLinks,
        boolean pagedLargeSizes) {
    /** Where a key's name is stored. */
    enum KeyHome {
        OWN_STRING,
        TABLE_ENTRY,
        OBJECT
    }

    static MemoryLayout of(ServerBuild build) {
        boolean valkey80 = build.isValkey() && build.atLeast("8.0");
        boolean valkey81 = build.isValkey() && build.atLeast("8.1");
        boolean valkey91 = build.isValkey() && build.atLeast("9.1");
        boolean redis82 = !build.isValkey() && build.atLeast("8.2");
        boolean redis84 = !build.isValkey() && build.atLeast("8.4");
        boolean redis86 = !build.isValkey() && build.atLeast("8.6");
        return new MemoryLayout(
                build.isValkey(),
                valkey81 || redis82 ? KeyHome.OBJECT : valkey80 ? KeyHome.TABLE_ENTRY : KeyHome.OWN_STRING,
                valkey91 ? 128 : 64,
                valkey81,
                valkey80,
                valkey81 || redis86,
                valkey91 || redis86,
                build.atLeast("7.2"),
                valkey81 || redis84,
                redis84,
                build.atLeast("7.2"),
                redis82,
                build.atLeast("7.0") && !build.atLeast("7.4"),
                valkey91 || redis86);
    }
}
