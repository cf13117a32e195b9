package dev.rkshard.memory;

/** Sizes a list's value from its nodes, or from its items where a dump keeps no nodes. */
public final class ListSizer {
    private static final int QUICKLIST = 40;
    private static final int NODE = 40;
    private static final int FULL_NODE = 8192;

    private final MemoryModel model;
    private long nodes;
    private long nodeBytes;
    private long openNode;

    public ListSizer(MemoryModel model) {
        this.model = model;
    }

    public void addNode(long length) {
        nodes++;
        nodeBytes += model.block(length);
    }

    public void addItem(long length) {
        long entry = Listpacks.stringEntry(length);
        if (Listpacks.FRAME + openNode + entry > FULL_NODE) {
            closeNode();
        }
        openNode += entry;
    }

    private void closeNode() {
        if (openNode > 0) {
            addNode(Listpacks.FRAME + openNode);
            openNode = 0;
        }
    }

    public long valueBytes() {
        closeNode();
        boolean oneListpack = model.layout.packedSetsAndLists() && nodes == 1 && nodeBytes <= FULL_NODE;
        long frame = model.layout.runningSizes()
                ? model.allocation(QUICKLIST + MemoryModel.POINTER) + nodes * model.allocation(NODE)
                : QUICKLIST + nodes * NODE;
        return oneListpack ? nodeBytes : frame + nodeBytes;
    }
}
