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
record Cargo(SlotPlan.Move move, long keys, long bytes, SlotKeys.@Nullable Sized largest, Set<Integer> databases) {
    private static final int MOST_SIZED = 512;

    static Cargo asPlanned(SlotPlan.Move move) {
        return new Cargo(move, move.keys(), move.bytes(), null, Set.of());
    }

    /** Weighs the first moves, and stops before the one that would take them past {@code mostBytes}. */
    static List<Cargo> weigh(Master source, List<SlotPlan.Move> moves, long mostBytes, long maxKeyBytes) {
        Map<Integer, Map<Integer, Long>> counts = source.countKeys(SlotPlan.slotsOf(moves));
        List<Cargo> cargo = new ArrayList<>();
        long bytes = 0;
        for (SlotPlan.Move move : moves) {
            Cargo one = weigh(source, move, counts, maxKeyBytes);
            bytes += one.bytes;
            if (bytes > mostBytes && !cargo.isEmpty()) {
                break;
            }
            cargo.add(one);
        }
        return cargo;
    }

    private static Cargo weigh(
            Master source, SlotPlan.Move move, Map<Integer, Map<Integer, Long>> counts, long maxKeyBytes) {
        List<SlotKeys.Sized> sample = new ArrayList<>();
        Set<Integer> databases = new TreeSet<>();
        long keys = 0;
        for (Map.Entry<Integer, Map<Integer, Long>> db : counts.entrySet()) {
            Long count = db.getValue().get(move.slot());
            if (count != null) {
                keys += count;
                databases.add(db.getKey());
                source.select(db.getKey());
                SlotKeys slot = new SlotKeys(source, move.slot(), maxKeyBytes);
                sample.addAll(slot.sized(slot.first(MOST_SIZED)));
            }
        }
        long seen = sample.stream().mapToLong(SlotKeys.Sized::bytes).sum();
        SlotKeys.Sized largest = sample.stream()
                .max(Comparator.comparingLong(SlotKeys.Sized::bytes))
                .orElse(null);
        if (largest == null || keys <= sample.size()) {
            return new Cargo(move, keys, seen, largest, databases);
        }
        // The listing is no fair sample: Redis 7.0 gives the newest keys first. The scan saw all that there were then,
        // and
        // further keys count as small ones, since each batch is held against the target's room anyway.
        double planned = (double) move.bytes() * Math.min(1, (double) keys / Math.max(1, move.keys()));
        long smallest = sample.stream()
                .mapToLong(SlotKeys.Sized::bytes)
                .filter(bytes -> bytes > 0)
                .min()
                .orElse(0);
        long bytes = Math.max(seen, Math.round(planned) + smallest * Math.max(0, keys - move.keys()));
        return new Cargo(move, keys, bytes, largest, databases);
    }

    long largestBytes() {
        return largest == null ? 0 : largest.bytes();
    }

    void requireNoKeyOver(long maxKeyBytes) {
        if (largest != null && largest.bytes() > maxKeyBytes) {
            throw SlotKeys.tooLarge(largest, maxKeyBytes);
        }
    }
}
