package dev.rkshard.rdb.format;

import java.util.ArrayList;
import java.util.List;

/** Tells about how many entries follow an id, from an even sample of the ids that begin a stream's nodes. */
final class StreamPositions {
    private static final int MOST_KEPT = 1024;

    /** The id of an entry. Both halves are unsigned. */
    record Id(long millis, long sequence) {
        boolean isAfter(Id other) {
            return (millis != other.millis
                            ? Long.compareUnsigned(millis, other.millis)
                            : Long.compareUnsigned(sequence, other.sequence))
                    > 0;
        }
    }

    private final List<Id> kept = new ArrayList<>();
    private long nodes;
    private long stride = 1;

    void addNode(Id first) {
        if (nodes++ % stride != 0) {
            return;
        }
        if (kept.size() == MOST_KEPT) {
            for (int i = 0; i < MOST_KEPT / 2; i++) {
                kept.set(i, kept.get(2 * i));
            }
            kept.subList(MOST_KEPT / 2, MOST_KEPT).clear();
            stride *= 2;
        }
        kept.add(first);
    }

    /** The server's own count is exact, but wrong after deletions and on older replicas; so it is taken only if it fits. */
    long entriesAfter(Id id, long entries, long serversCount) {
        long later = kept.stream().filter(first -> first.isAfter(id)).count();
        if (later == kept.size()) {
            return entries;
        }
        double step = (double) entries / kept.size();
        boolean fits = serversCount >= 0 && Math.abs(serversCount - later * step) <= 2 * step;
        return fits ? Math.min(entries, serversCount) : Math.round((later + 0.5) * step);
    }
}
