package dev.rkshard.write.split;

/** One of the two layouts. */
enum Side {
    SOURCE,
    PIECE;

    Side other() {
        return this == SOURCE ? PIECE : SOURCE;
    }
}
