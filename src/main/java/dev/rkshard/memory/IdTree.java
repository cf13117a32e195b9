package dev.rkshard.memory;

/** Sizes the radix tree of a rising series of 16-byte stream ids, keeping only the path to the latest. */
final class IdTree {
    private static final int ID_BYTES = 16;
    private static final int TREE = 32;
    private static final int NODE_HEADER = 4;
    /** What servers that do not measure their trees charge for any node. */
    private static final int FLAT_NODE = 244;

    private final MemoryModel model;
    /** For each byte of the latest id, how many branches left that node before its own. */
    private final int[] earlierBranches = new int[ID_BYTES];

    private long ids;
    private long nodes;
    private long nodeBytes;
    private long lastMillis;
    private long lastSequence;

    IdTree(MemoryModel model) {
        this.model = model;
    }

    void add(long millis, long sequence) {
        int sharedBits = millis != lastMillis
                ? Long.numberOfLeadingZeros(millis ^ lastMillis)
                : Long.SIZE + Long.numberOfLeadingZeros(sequence ^ lastSequence);
        int fork = Math.min(ID_BYTES - 1, sharedBits / Byte.SIZE);
        if (ids++ > 0) {
            closePathFrom(fork + 1);
            earlierBranches[fork]++;
        }
        lastMillis = millis;
        lastSequence = sequence;
    }

    /** Counts the nodes of the latest id that no later one can share. A run of bytes without a fork is one node. */
    private void closePathFrom(int depth) {
        int run = 0;
        for (int i = depth; i < ID_BYTES; i++) {
            if (earlierBranches[i] == 0) {
                run++;
            } else {
                addRun(run);
                addNode(earlierBranches[i] + 1, earlierBranches[i] + 1);
                earlierBranches[i] = 0;
                run = 0;
            }
        }
        addRun(run);
        addNode(0, 1);
    }

    private void addRun(int length) {
        if (length > 0) {
            addNode(length, 1);
        }
    }

    private void addNode(long characters, long pointers) {
        nodes++;
        nodeBytes += model.allocation(((NODE_HEADER + characters + 7) & -8) + pointers * MemoryModel.POINTER);
    }

    long finish() {
        if (ids == 0) {
            addNode(0, 0);
        } else {
            closePathFrom(0);
        }
        return model.layout.measuredTrees() ? TREE + nodeBytes : ids * ID_BYTES + nodes * FLAT_NODE;
    }
}
