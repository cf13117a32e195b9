package dev.rkshard.memory;

/** What the parts of a stream's consumer groups take, apart from the trees that they hang in. */
final class GroupParts {
    /** The list of the groups in which an id is pending, and a group's place in it. */
    private static final int LIST = 48;

    private static final int LIST_NODE = 24;

    private final MemoryModel model;

    /** Servers that keep a running size have larger parts, and also count the trees that lead to them. */
    private final boolean running;

    GroupParts(MemoryModel model) {
        this.model = model;
        this.running = model.layout.runningSizes();
    }

    Footprint group() {
        return part(running ? 64 : 40);
    }

    Footprint consumer(long nameLength) {
        long name = model.stringBytes(nameLength);
        return part(model.layout.activeTimes() ? 32 : 24)
                .plus(new Footprint((double) (running ? name : nameLength), (double) model.allocation(name)));
    }

    Footprint pendingEntry() {
        return part(running ? 64 : 24)
                .plus(new Footprint(0, model.layout.pendingLinks() ? (double) model.allocation(LIST_NODE) : 0));
    }

    /** A tree of the names of groups or consumers. */
    Footprint names(Footprint tree) {
        return tree.chargedIf(running);
    }

    /** One more tree may have every id that is pending in any group, once. */
    Footprint links(Footprint tree, double ids) {
        return model.layout.pendingLinks()
                ? tree.chargedIf(running).plus(new Footprint(0, ids * LIST))
                : Footprint.NONE;
    }

    private Footprint part(int bytes) {
        return new Footprint(bytes, (double) model.allocation(bytes));
    }
}
