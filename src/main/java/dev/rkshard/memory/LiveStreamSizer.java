package dev.rkshard.memory;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Works out what a stream really takes from its MEMORY USAGE, without seeing an entry. What the server charges for the
 * groups follows from their counts and pending ids, and the rest is that of the entries.
 */
public final class LiveStreamSizer {
    /** The defaults of stream-node-max-bytes and stream-node-max-entries. */
    private static final int NODE_BYTES = 4096;

    private static final int NODE_ENTRIES = 100;

    private static final int LEAST_ENTRY_BYTES = 8;
    private static final int USUAL_NAME = 36;
    private static final int SHORT_NAME = 8;

    /** Bounds the memory for the trees of one group's consumers. */
    private static final int MOST_HOLDERS = 4096;

    private final MemoryModel model;
    private final GroupParts parts;
    private final Footprint emptyTree;

    /** Of an id that is alone in its millisecond. */
    private final Footprint loneId;

    private Footprint known = Footprint.NONE;
    private Footprint walkedTrees = Footprint.NONE;
    private long walkedIds;
    private long namedConsumers;
    private long mostPending;

    private RadixTree groupIds;
    private final Map<Integer, RadixTree> holders = new HashMap<>();
    private long idsOfGroup;
    private long idsOfHolders;

    public LiveStreamSizer(MemoryModel model) {
        this.model = model;
        this.parts = new GroupParts(model);
        this.emptyTree = new RadixTree(model).finish();
        this.groupIds = new RadixTree(model);
        RadixTree lone = new RadixTree(model);
        for (int millis = 0; millis < NODE_ENTRIES; millis++) {
            lone.add(millis, 0);
        }
        this.loneId = lone.finish().minus(emptyTree).times(1.0 / NODE_ENTRIES);
    }

    /** The current group's pending ids come in order, each with a hash of its consumer's name. */
    public void addPending(long millis, long sequence, int consumer) {
        groupIds.add(millis, sequence);
        idsOfGroup++;
        RadixTree held = holders.size() < MOST_HOLDERS
                ? holders.computeIfAbsent(consumer, unused -> new RadixTree(model))
                : holders.get(consumer);
        if (held != null) {
            held.add(millis, sequence);
            idsOfHolders++;
        }
    }

    /** {@code nameBytes} are those of all its consumers, if they were listed. */
    public void endGroup(long pending, long consumers, @Nullable Long nameBytes) {
        if (nameBytes != null && consumers > 0) {
            known = known.plus(
                    consumer(Math.round((double) nameBytes / consumers)).times((double) consumers));
            namedConsumers += consumers;
        }
        mostPending = Math.max(mostPending, pending);
        if (idsOfGroup > 0) {
            Footprint held = holders.values().stream()
                    .map(tree -> tree.finish().minus(emptyTree))
                    .reduce(Footprint.NONE, Footprint::plus);
            walkedTrees = walkedTrees
                    .plus(groupIds.finish().minus(emptyTree))
                    .plus(held.times((double) idsOfGroup / idsOfHolders));
            walkedIds += idsOfGroup;
        }
        groupIds = new RadixTree(model);
        holders.clear();
        idsOfGroup = 0;
        idsOfHolders = 0;
    }

    /**
     * Ends the stream. The counts are those of all its groups, listed or not.
     *
     * @param usage what MEMORY USAGE says of the key
     * @param alike false if some nodes of entries are known to be far larger than the first
     */
    public StreamBytes finish(long usage, long entries, boolean alike, long groups, long pending, long consumers) {
        Footprint idInBothTrees = walkedIds == 0 ? loneId.times(2) : walkedTrees.times(1.0 / walkedIds);
        Footprint counted = known.plus(parts.group()
                        .plus(emptyTree)
                        .plus(parts.names(emptyTree.plus(nameInTree(USUAL_NAME))))
                        .times((double) groups))
                .plus(parts.pendingEntry().plus(idInBothTrees).times((double) pending))
                .plus(parts.links(idInBothTrees.times(mostPending / 2.0), (double) mostPending));
        double room = Math.max(0, (double) usage - (double) entries * LEAST_ENTRY_BYTES);
        double unnamed = (double) (consumers - namedConsumers);
        int name = USUAL_NAME;
        while (name > SHORT_NAME && counted.charged() + unnamed * consumer(name).charged() > room) {
            name--;
        }
        Footprint ofGroups = counted.plus(consumer(name).times(unnamed));

        // What the entries are too few to explain comes of ids that were not seen, and lie further apart.
        double unexplained = usage - ofGroups.charged() - (entries + 1.0) * NODE_BYTES;
        boolean misjudged = walkedIds < pending && unexplained > 0 && unexplained < ofGroups.charged();
        double charged = misjudged ? ofGroups.charged() + unexplained : Math.min(room, ofGroups.charged());
        double real = charged == 0 ? 0 : ofGroups.real() * charged / ofGroups.charged();
        return StreamBytes.of(new Footprint((double) usage, real + ofEntries(usage - charged, entries, alike)), real);
    }

    private Footprint consumer(long nameLength) {
        return parts.consumer(nameLength).plus(emptyTree).plus(parts.names(nameInTree(nameLength)));
    }

    /** A leaf and its parent's pointer, and for a long name a node with the part that no other name shares. */
    private Footprint nameInTree(long length) {
        double bytes = 26 + (length > 12 ? (double) model.allocation(16 + length * 3 / 4) : 0);
        return new Footprint(bytes, bytes);
    }

    private double ofEntries(double charged, long entries, boolean alike) {
        if (entries == 0) {
            return charged;
        }
        // A size that includes the allocator's rounding may be a little over the limit of a node.
        double fullNode = loneId.charged() + NODE_BYTES * (model.layout.runningSizes() ? 1 : 1.05);
        double perNode = alike ? Math.floor(fullNode * entries / charged) : NODE_ENTRIES;
        double nodes = Math.ceil(entries / Math.max(1, Math.min(NODE_ENTRIES, perNode)));
        double listpack = Math.max(0, charged / nodes - loneId.charged());
        boolean unrounded = model.layout.runningSizes() && alike && listpack <= 2 * NODE_BYTES;
        return nodes * (loneId.real() + (unrounded ? (double) model.allocation((long) listpack) : listpack));
    }
}
