package dev.rkshard.write.slots;

import dev.rkshard.plan.slots.SlotPlan;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * What a move has to carry now, which may be more than was planned.
 *
 * @param bytes an estimate where the slot has more keys than were sized
 * @param largest null if the slot is empty
 */
record SlotContents(
        SlotPlan.Move move, long keys, long bytes, SourceKeys.@Nullable Sized largest, Set<Integer> databases) {
    private static final int MOST_SIZED = 512;

    static SlotContents asPlanned(SlotPlan.Move move) {
        return new SlotContents(move, move.keys(), move.bytes(), null, Set.of());
    }

    /** Weighs the first moves, and stops before the one that would take them past {@code mostBytes}. */
    static List<SlotContents> weigh(SourceKeys listing, List<SlotPlan.Move> moves, long mostBytes) {
        Map<Integer, Map<Integer, Long>> counts = listing.source.countKeys(SlotPlan.slotsOf(moves));

        List<SlotContents> contents = new ArrayList<>();
        long bytes = 0;
        for (SlotPlan.Move move : moves) {
            SlotContents one = weigh(listing, move, counts);
            bytes += one.bytes;
            if (bytes > mostBytes && !contents.isEmpty()) {
                break;
            }
            contents.add(one);
        }
        return contents;
    }

    private static SlotContents weigh(SourceKeys listing, SlotPlan.Move move, Map<Integer, Map<Integer, Long>> counts) {
        List<SourceKeys.Sized> sample = new ArrayList<>();
        Set<Integer> databases = new TreeSet<>();
        long keys = 0;
        for (Map.Entry<Integer, Map<Integer, Long>> db : counts.entrySet()) {
            Long count = db.getValue().get(move.slot());
            if (count != null) {
                keys += count;
                databases.add(db.getKey());

                sample.addAll(listing.sized(listing.first(db.getKey(), move.slot(), Math.min(count, MOST_SIZED))));
            }
        }
        long seen = sample.stream().mapToLong(SourceKeys.Sized::bytes).sum();
        SourceKeys.Sized largest = sample.stream()
                .max(Comparator.comparingLong(SourceKeys.Sized::bytes))
                .orElse(null);
        if (largest == null || keys <= sample.size()) {
            return new SlotContents(move, keys, seen, largest, databases);
        }
        // The listing is no fair sample: Redis 7.0 gives the newest keys first. The scan saw all that there were
        // then, and further keys count as small ones, since each batch is held against the target's room anyway.
        double planned = (double) move.bytes() * Math.min(1, (double) keys / Math.max(1, move.keys()));
        long smallest = sample.stream()
                .mapToLong(SourceKeys.Sized::bytes)
                .filter(bytes -> bytes > 0)
                .min()
                .orElse(0);
        long bytes = Math.max(seen, Math.round(planned) + smallest * Math.max(0, keys - move.keys()));
        return new SlotContents(move, keys, bytes, largest, databases);
    }

    long largestBytes() {
        return largest == null ? 0 : largest.bytes();
    }

    void requireNoKeyOver(long maxKeyBytes) {
        if (largest != null) {
            largest.requireAtMost(maxKeyBytes);
        }
    }
}
