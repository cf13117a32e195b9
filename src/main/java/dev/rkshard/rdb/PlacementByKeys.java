package dev.rkshard.rdb;

import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.keys.Slots;
import dev.rkshard.rdb.format.DumpHeader;
import java.util.List;
import java.util.stream.IntStream;

/** Places dumps by where their keys are. A dump does not say which slots its node owns. */
final class PlacementByKeys {
    private final List<ScannedDump> dumps;
    private final SlotOwners owners;

    PlacementByKeys(List<ScannedDump> dumps) {
        this.dumps = dumps;
        owners = new SlotOwners(
                dumps.stream().map(dump -> dump.sketch.slots()).toList(),
                (index, slot) -> dumps.get(index).tally.keysIn(slot));
    }

    /** {@code oneOfSeveral} says that other shards were left unread on purpose. */
    Placement place(boolean oneOfSeveral) {
        DumpHeader header = dumps.get(0).header;
        boolean cluster = dumps.size() > 1
                || (header != null
                        && !header.rulesOutCluster()
                        && (header.hasSlotInfo || oneOfSeveral || owners.spread.lacksAShard()));
        if (!cluster) {
            Placement.PlacedDump only = new Placement.PlacedDump(dumps.get(0), null, SlotSet.ALL, SlotSet.ALL);
            return new Placement(false, List.of(only), List.of(), SlotSet.NONE, List.of());
        }
        List<Placement.PlacedDump> placed = IntStream.range(0, dumps.size())
                .mapToObj(i -> new Placement.PlacedDump(dumps.get(i), null, owners.slotsOf(i), SlotSet.ALL))
                .toList();
        String note = owners.spread.isTelling(Slots.COUNT / (dumps.size() + 1))
                ? "Slot ranges are inferred from the keys; --nodes gives the exact ones."
                : "The keys are in too few slots to show the slot ranges, or whether a shard is missing; --nodes tells both.";
        return new Placement(true, placed, List.of(), owners.missing(), List.of(note));
    }
}
