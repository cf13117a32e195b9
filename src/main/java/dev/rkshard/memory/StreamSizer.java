package dev.rkshard.memory;

/** Sizes a stream's value from its parts, in the order in which a dump lists them. */
public final class StreamSizer {
    private static final int STREAM = 80;
    private static final int GROUP = 40;
    private static final int CONSUMER = 32;
    private static final int PENDING_ENTRY = 24;

    private final MemoryModel model;
    private IdTree tree;
    private long bytes = STREAM;

    public StreamSizer(MemoryModel model) {
        this.model = model;
        this.tree = new IdTree(model);
    }

    /** A listpack of entries, under the id of its first. */
    public void addNode(long millis, long sequence, long length) {
        tree.add(millis, sequence);
        bytes += model.allocation(length);
    }

    public void beginGroup() {
        beginTree(GROUP);
    }

    /** An entry that the current group has delivered and that is not acknowledged. */
    public void addPending(long millis, long sequence) {
        tree.add(millis, sequence);
        bytes += PENDING_ENTRY;
    }

    public void beginConsumer(long nameLength) {
        beginTree(CONSUMER + nameLength);
    }

    /** A pending entry that the current consumer holds. */
    public void addHeld(long millis, long sequence) {
        tree.add(millis, sequence);
    }

    private void beginTree(long ownerBytes) {
        bytes += tree.finish() + ownerBytes;
        tree = new IdTree(model);
    }

    /** Ends the stream. */
    public long valueBytes() {
        return bytes + tree.finish();
    }
}
