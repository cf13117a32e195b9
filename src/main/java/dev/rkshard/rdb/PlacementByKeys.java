package dev.rkshard.rdb;

import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.keys.Slots;
import dev.rkshard.rdb.format.DumpHeader;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/** Works out who owns which slots from where the keys are. A dump does not say so itself. */
final class PlacementByKeys {
    private static final int NOBODY = -1;
    private static final int MOST_MASTERS_TRIED = 64;

    private final List<ScannedDump> dumps;
    private final int[] owners = new int[Slots.COUNT];
    private final SlotSpread spread;

    PlacementByKeys(List<ScannedDump> dumps) {
        this.dumps = dumps;
        Arrays.fill(owners, NOBODY);

        for (int i = 0; i < dumps.size(); i++) {
            SlotSet slots = dumps.get(i).sketch.slots();

            for (int slot : slots.stream().toArray()) {
                if (owners[slot] == NOBODY || keysIn(i, slot) > keysIn(owners[slot], slot)) {
                    owners[slot] = i;
                }
            }
        }
        spread = new SlotSpread(dumps.stream().map(dump -> dump.sketch.slots()).toList());
    }

    private long keysIn(int index, int slot) {
        return dumps.get(index).tally.keysIn(slot);
    }

    /** {@code oneOfSeveral} says that other shards were left unread on purpose. */
    Placement place(boolean oneOfSeveral) {
        DumpHeader header = dumps.get(0).header;
        boolean cluster = dumps.size() > 1
                || (header != null
                        && !header.rulesOutCluster()
                        && (header.hasSlotInfo || oneOfSeveral || spread.lacksAShard()));
        if (!cluster) {
            Placement.PlacedDump only = new Placement.PlacedDump(dumps.get(0), null, SlotSet.ALL, SlotSet.ALL);
            return new Placement(false, List.of(only), List.of(), SlotSet.NONE, List.of());
        }
        spread.emptyRuns().forEach(this::share);
        List<Placement.PlacedDump> placed = IntStream.range(0, dumps.size())
                .mapToObj(i -> new Placement.PlacedDump(dumps.get(i), null, slotsOf(i), SlotSet.ALL))
                .toList();
        String note = spread.isTelling(Slots.COUNT / (dumps.size() + 1))
                ? "Slot ranges are inferred from the keys; --nodes gives the exact ones."
                : "The keys are in too few slots to show the slot ranges, or whether a shard is missing; --nodes tells both.";
        return new Placement(true, placed, List.of(), slotsOf(NOBODY), List.of(note));
    }

    /** Gives empty slots to the dumps on either side, unless there are too many for chance. */
    private void share(SlotSpread.Run run) {
        int before = run.first() == 0 ? NOBODY : owners[run.first() - 1];
        int after = run.end() == Slots.COUNT ? NOBODY : owners[run.end()];
        if (spread.isTelling(run.length())) {
            int reach = Math.min(spread.reach(), run.length() / 4);
            int masters = dumps.size() + 1;
            int beforeEnd =
                    evenBorder(run.first(), run.first() + reach, masters).orElse(run.first());
            int afterStart = evenBorder(run.end() - reach, run.end(), masters).orElse(run.end());
            Arrays.fill(owners, run.first(), beforeEnd, before);
            Arrays.fill(owners, afterStart, run.end(), after);
        } else if (before == NOBODY || after == NOBODY || before == after) {
            Arrays.fill(owners, run.first(), run.end(), Math.max(0, Math.max(before, after)));
        } else {
            int border = evenBorder(run.first(), run.end(), dumps.size()).orElse((run.first() + run.end()) / 2);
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

    private SlotSet slotsOf(int owner) {
        BitSet slots = new BitSet(Slots.COUNT);
        IntStream.range(0, Slots.COUNT).filter(slot -> owners[slot] == owner).forEach(slots::set);
        return SlotSet.of(slots);
    }
}
