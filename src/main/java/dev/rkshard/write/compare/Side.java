package dev.rkshard.write.compare;

/** One of the two layouts. */
public enum Side {
    SOURCE,
    PIECE;

    public Side other() {
        return this == SOURCE ? PIECE : SOURCE;
    }
}
