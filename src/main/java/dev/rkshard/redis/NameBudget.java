package dev.rkshard.redis;

/** Keeps the names of one reply until they have taken so many bytes, and drops the rest on the wire. */
public final class NameBudget implements NodeConnection.Keep {
    private final long mostBytes;
    private long bytes;
    private boolean dropped;

    public NameBudget(long mostBytes) {
        this.mostBytes = mostBytes;
    }

    @Override
    public boolean test(int index, int length) {
        dropped |= bytes > mostBytes;
        bytes += length;
        return !dropped;
    }

    /** Of all names, kept or not. */
    public long bytes() {
        return bytes;
    }

    public boolean droppedAny() {
        return dropped;
    }
}
