package dev.rkshard.memory;

import java.util.Arrays;

/** Sizes the radix tree of a rising series of 16-byte stream ids, or of names, keeping only the path to the latest. */
final class RadixTree {
    private static final int ID_BYTES = 16;
    private static final int TREE = 32;
    private static final int NODE_HEADER = 4;
    /** What servers that do not measure their trees charge for any node. */
    private static final int FLAT_NODE = 244;

    private final MemoryModel model;
    /** For each byte of the latest id, how many branches left that node before its own. */
    private int[] earlierBranches = new int[ID_BYTES];

    private byte[] lastName = {};
    private int lastLength;
    private long ids;
    private long nodes;
    private long nodeBytes;
    private long lastMillis;
    private long lastSequence;

    RadixTree(MemoryModel model) {
        this.model = model;
    }

    void add(long millis, long sequence) {
        int sharedBits = millis != lastMillis
                ? Long.numberOfLeadingZeros(millis ^ lastMillis)
                : Long.SIZE + Long.numberOfLeadingZeros(sequence ^ lastSequence);
        branch(Math.min(ID_BYTES - 1, sharedBits / Byte.SIZE), ID_BYTES);
        lastMillis = millis;
        lastSequence = sequence;
    }

    void add(byte[] name) {
        if (name.length > earlierBranches.length) {
            earlierBranches = Arrays.copyOf(earlierBranches, name.length);
        }
        int fork = Arrays.mismatch(lastName, name);
        if (fork >= 0 && fork < Math.min(name.length, lastLength)) {
            branch(fork, name.length);
        } else {
            // A name that begins the next one has no leaf, only a pointer in a node on the way.
            nodeBytes += ids++ > 0 ? MemoryModel.POINTER : 0;
            lastLength = name.length;
        }
        lastName = name;
    }

    private void branch(int fork, int length) {
        if (ids++ > 0) {
            closePathFrom(fork + 1);
            earlierBranches[fork]++;
        }
        lastLength = length;
    }

    /** Counts the nodes of the latest id that no later one can share. A run of bytes without a fork is one node. */
    private void closePathFrom(int depth) {
        int run = 0;
        for (int i = depth; i < lastLength; i++) {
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

    Footprint finish() {
        if (ids == 0) {
            addNode(0, 0);
        } else {
            closePathFrom(0);
        }
        double real = (double) (TREE + nodeBytes);
        return new Footprint(model.layout.measuredTrees() ? real : (double) (ids * ID_BYTES + nodes * FLAT_NODE), real);
    }
}
