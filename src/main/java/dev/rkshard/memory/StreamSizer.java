package dev.rkshard.memory;

import org.jspecify.annotations.Nullable;

/** Sizes a stream's value from its parts, in the order in which a dump lists them. */
public final class StreamSizer {
    /** How much of a name decides its place in a tree. */
    public static final int LONGEST_NAME = 256;

    private static final int CONSUMER = 32;
    private static final int PRODUCER = 32;
    private static final int PRODUCED_ID = 32;

    private final MemoryModel model;
    /** Servers that keep a running size have larger parts, and also count the trees that lead to them. */
    private final boolean running;

    private RadixTree ids;
    private boolean idsArePending;
    private @Nullable RadixTree groups;
    private @Nullable RadixTree consumers;
    private @Nullable DistinctCount distinctPending;
    private long pending;
    private long pendingTreeBytes;
    private long bytes;

    public StreamSizer(MemoryModel model) {
        this.model = model;
        this.running = model.layout.runningSizes();
        this.ids = new RadixTree(model);
        this.bytes = running ? 160 : 80;
    }

    /** A listpack of entries, under the id of its first. */
    public void addNode(long millis, long sequence, long length) {
        ids.add(millis, sequence);
        bytes += model.block(length);
    }

    public void beginGroup(byte[] name) {
        beginIds(true);
        bytes += running ? 64 : 40;
        if (running) {
            groups = groups == null ? new RadixTree(model) : groups;
            groups.add(name);
            bytes += finish(consumers);
            consumers = new RadixTree(model);
        }
    }

    /** An entry that the current group has delivered and that is not acknowledged. */
    public void addPending(long millis, long sequence) {
        ids.add(millis, sequence);
        bytes += running ? 64 : 24;
        pending++;
        if (running) {
            distinctPending = distinctPending == null ? new DistinctCount() : distinctPending;
            distinctPending.add(millis * 1_000_003 + sequence);
        }
    }

    /** {@code name} may be cut to {@link #LONGEST_NAME}. */
    public void beginConsumer(byte[] name, long nameLength) {
        beginIds(false);
        bytes += CONSUMER + (running ? model.stringBytes(nameLength) : nameLength);
        if (consumers != null) {
            consumers.add(name);
        }
    }

    /** A pending entry that the current consumer holds. */
    public void addHeld(long millis, long sequence) {
        ids.add(millis, sequence);
    }

    /** A client whose repeated XADDs the stream recognizes. */
    public void addProducer() {
        bytes += PRODUCER;
    }

    public void addProducedId(long length) {
        bytes += model.allocation(PRODUCED_ID + length);
    }

    private void beginIds(boolean ofPending) {
        long treeBytes = ids.finish();
        bytes += treeBytes;
        pendingTreeBytes += idsArePending ? treeBytes : 0;
        ids = new RadixTree(model);
        idsArePending = ofPending;
    }

    /** Ends the stream. */
    public long valueBytes() {
        beginIds(false);
        // One more tree has every id that is pending in any group, once.
        double once = distinctPending == null ? 0 : Math.min(1, (double) distinctPending.estimate() / pending);
        return bytes + finish(groups) + finish(consumers) + Math.round(once * pendingTreeBytes);
    }

    private static long finish(@Nullable RadixTree tree) {
        return tree == null ? 0 : tree.finish();
    }
}
