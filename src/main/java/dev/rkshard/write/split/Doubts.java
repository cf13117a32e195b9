package dev.rkshard.write.split;

import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The fingerprints of what one layout holds and the other does not, to be held against a {@link Receipt}. */
final class Doubts {
    /** Any more stay unexplained. */
    private static final int MOST_KEPT = 1 << 21;

    private long[] prints = new long[64];
    private int kept;
    private long count;

    void add(long print) {
        count++;
        if (kept < MOST_KEPT) {
            if (kept == prints.length) {
                prints = Arrays.copyOf(prints, 2 * kept);
            }
            prints[kept++] = print;
        }
    }

    long count() {
        return count;
    }

    long unexplainedBy(@Nullable Receipt receipt) {
        if (receipt == null || count == 0) {
            return count;
        }
        Arrays.sort(prints, 0, kept);
        BitSet found = new BitSet(kept);
        receipt.forEach(print -> {
            int at = Arrays.binarySearch(prints, 0, kept, print);
            if (at >= 0) {
                found.set(at);
            }
        });
        // A scan may repeat a member, and the search finds the same one of its prints each time.
        return count
                - IntStream.range(0, kept)
                        .filter(i -> found.get(Arrays.binarySearch(prints, 0, kept, prints[i])))
                        .count();
    }
}
