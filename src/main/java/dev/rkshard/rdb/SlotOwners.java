package dev.rkshard.rdb;

import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.keys.Slots;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.ToLongBiFunction;
import java.util.stream.IntStream;

/** Works out which of a cluster's nodes owns which slots, from the slots in which each was seen to have keys. */
public final class SlotOwners {
    private static final int NOBODY = -1;
    private static final int MOST_MASTERS_TRIED = 64;

    private final int nodes;
    private final int[] owners = new int[Slots.COUNT];
    final SlotSpread spread;

    /** A slot that several were seen in goes to the one with the most {@code keys}, by its index and the slot. */
    public SlotOwners(List<SlotSet> seen, ToLongBiFunction<Integer, Integer> keys) {
        nodes = seen.size();
        Arrays.fill(owners, NOBODY);
        for (int i = 0; i < nodes; i++) {
            for (int slot : seen.get(i).stream().toArray()) {
                if (owners[slot] == NOBODY || keys.applyAsLong(i, slot) > keys.applyAsLong(owners[slot], slot)) {
                    owners[slot] = i;
                }
            }
        }
        spread = new SlotSpread(seen);
        spread.emptyRuns().forEach(this::share);
    }

    /** Those of nodes that are not among these. */
    public SlotSet missing() {
        return slotsOf(NOBODY);
    }

    /** Gives empty slots to the nodes on either side, unless there are too many for chance. */
    private void share(SlotSpread.Run run) {
        int before = run.first() == 0 ? NOBODY : owners[run.first() - 1];
        int after = run.end() == Slots.COUNT ? NOBODY : owners[run.end()];
        if (spread.isTelling(run.length())) {
            int reach = Math.min(spread.reach(), run.length() / 4);
            int masters = nodes + 1;
            int beforeEnd =
                    evenBorder(run.first(), run.first() + reach, masters).orElse(run.first());
            int afterStart = evenBorder(run.end() - reach, run.end(), masters).orElse(run.end());
            Arrays.fill(owners, run.first(), beforeEnd, before);
            Arrays.fill(owners, afterStart, run.end(), after);
        } else if (before == NOBODY || after == NOBODY || before == after) {
            Arrays.fill(owners, run.first(), run.end(), Math.max(0, Math.max(before, after)));
        } else {
            int border = evenBorder(run.first(), run.end(), nodes).orElse((run.first() + run.end()) / 2);
            Arrays.fill(owners, run.first(), border, before);
            Arrays.fill(owners, border, run.end(), after);
        }
    }

    /** A slot in this span at which a master's range starts when the slots are dealt out evenly, as they mostly are. */
    private static OptionalInt evenBorder(int from, int to, int leastMasters) {
        return IntStream.rangeClosed(leastMasters, Math.max(leastMasters, MOST_MASTERS_TRIED))
                .flatMap(masters -> IntStream.rangeClosed(0, masters)
                        .map(i -> (int) Math.round((double) i * Slots.COUNT / masters)))
                .filter(border -> border >= from && border <= to)
                .findFirst();
    }

    public SlotSet slotsOf(int owner) {
        BitSet slots = new BitSet(Slots.COUNT);
        IntStream.range(0, Slots.COUNT).filter(slot -> owners[slot] == owner).forEach(slots::set);
        return SlotSet.of(slots);
    }
}
