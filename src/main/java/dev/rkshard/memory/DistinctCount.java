package dev.rkshard.memory;

import java.util.HashSet;
import java.util.Set;

/** Counts distinct values. It keeps hashes, thinned to those that start with ever more zero bits so that memory stays bounded. */
final class DistinctCount {
    private static final int MOST_KEPT = 4096;

    private final Set<Long> hashes = new HashSet<>();
    private int zeroBits;

    void add(long value) {
        long hash = value * 0x9e3779b97f4a7c15L;
        if (isKept(hash) && hashes.add(hash) && hashes.size() > MOST_KEPT) {
            zeroBits++;
            hashes.removeIf(other -> !isKept(other));
        }
    }

    private boolean isKept(long hash) {
        return Long.numberOfLeadingZeros(hash) >= zeroBits;
    }

    long estimate() {
        return Math.max(1, (long) hashes.size() << zeroBits);
    }
}
