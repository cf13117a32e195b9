package dev.rkshard.memory;

/** How a server's allocator rounds up what it is asked for. */
public enum Allocator {
    /** The jemalloc of a Linux distribution, whose small sizes go in steps of 16 bytes. */
    JEMALLOC,
    /** The jemalloc in the server's own source tree, whose small sizes go in steps of 8 bytes. */
    BUNDLED,
    /** The malloc of glibc. */
    LIBC;

    /** The usable size of an allocation. */
    long round(long size) {
        if (this == LIBC) {
            return Math.max(24, ((size + 23) & -16) - 8);
        }
        // Four sizes to each doubling, but no finer than the smallest step.
        long step = size <= 8 ? 8 : Math.max(this == BUNDLED ? 8 : 16, Long.highestOneBit(size - 1) >> 2);
        return (size + step - 1) & -step;
    }
}
