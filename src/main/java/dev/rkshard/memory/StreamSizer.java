package dev.rkshard.memory;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** Sizes a stream's value from its parts, in the order in which a dump lists them. */
public final class StreamSizer {
    /** How much of a name decides its place in a tree. */
    public static final int LONGEST_NAME = 256;

    private static final int PRODUCER = 32;
    private static final int PRODUCED_ID = 32;

    private final MemoryModel model;
    private final GroupParts parts;
    private final RadixTree nodes;
    private @Nullable RadixTree groupNames;
    private @Nullable RadixTree consumerNames;
    private @Nullable RadixTree pendingIds;
    private @Nullable RadixTree heldIds;
    private @Nullable DistinctCount distinctPending;
    private long pending;
    private Footprint pendingTrees = Footprint.NONE;
    private Footprint groups = Footprint.NONE;
    private Footprint entries = Footprint.NONE;

    public StreamSizer(MemoryModel model) {
        this.model = model;
        this.parts = new GroupParts(model);
        this.nodes = new RadixTree(model);
        addPlain(model.layout.runningSizes() ? 160 : 80);
    }

    /** A listpack of entries, under the id of its first. */
    public void addNode(long millis, long sequence, long length) {
        nodes.add(millis, sequence);
        entries = entries.plus(new Footprint((double) model.block(length), (double) model.allocation(length)));
    }

    public void beginGroup(byte[] name) {
        endGroup();
        groups = groups.plus(parts.group());
        groupNames = groupNames == null ? new RadixTree(model) : groupNames;
        groupNames.add(name);
        consumerNames = new RadixTree(model);
        pendingIds = new RadixTree(model);
    }

    /** An entry that the current group has delivered and that is not acknowledged. */
    public void addPending(long millis, long sequence) {
        requireNonNull(pendingIds).add(millis, sequence);
        pending++;
        if (model.layout.pendingLinks()) {
            distinctPending = distinctPending == null ? new DistinctCount() : distinctPending;
            distinctPending.add(millis * 1_000_003 + sequence);
        }
    }

    /** {@code name} may be cut to {@link #LONGEST_NAME}. */
    public void beginConsumer(byte[] name, long nameLength) {
        groups = groups.plus(finish(heldIds)).plus(parts.consumer(nameLength));
        heldIds = new RadixTree(model);
        requireNonNull(consumerNames).add(name);
    }

    /** A pending entry that the current consumer holds. */
    public void addHeld(long millis, long sequence) {
        requireNonNull(heldIds).add(millis, sequence);
    }

    /** A client whose repeated XADDs the stream recognizes. */
    public void addProducer() {
        addPlain(PRODUCER);
    }

    public void addProducedId(long length) {
        addPlain(model.allocation(PRODUCED_ID + length));
    }

    private void addPlain(long bytes) {
        entries = entries.plus(new Footprint((double) bytes, (double) bytes));
    }

    private void endGroup() {
        pendingTrees = pendingTrees.plus(finish(pendingIds));
        groups = groups.plus(finish(heldIds)).plus(parts.names(finish(consumerNames)));
        heldIds = null;
    }

    /** Ends the stream. */
    public StreamBytes valueBytes() {
        endGroup();
        double once = distinctPending == null ? 0 : Math.min(1, (double) distinctPending.estimate() / pending);
        Footprint ofGroups = groups.plus(pendingTrees)
                .plus(parts.pendingEntry().times((double) pending))
                .plus(parts.links(pendingTrees.times(once), once * pending))
                .plus(parts.names(finish(groupNames)));
        return StreamBytes.of(entries.plus(nodes.finish()).plus(ofGroups), ofGroups.real());
    }

    private static Footprint finish(@Nullable RadixTree tree) {
        return tree == null ? Footprint.NONE : tree.finish();
    }
}
