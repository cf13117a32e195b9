package dev.rkshard.rdb;

import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.keys.Slots;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which slots each dump stands for.
 *
 * @param absent the masters that are known by name, own slots and have no dump
 * @param missing the slots that no dump stands for
 */
record Placement(
        boolean cluster, List<PlacedDump> placed, List<Topology.Shard> absent, SlotSet missing, List<String> notes) {
    /** Those without slots come last. */
    static final Comparator<SlotSet> BY_FIRST_SLOT =
            Comparator.comparingInt(slots -> slots.isEmpty() ? Slots.COUNT : slots.first());

    /**
     * One dump.
     *
     * @param node its shard, where the nodes are known
     * @param allowed the slots in which its keys are not stranded
     */
    record PlacedDump(ScannedDump dump, Topology.@Nullable Shard node, SlotSet slots, SlotSet allowed) {}

    List<ScannedDump> dumps() {
        return placed.stream().map(PlacedDump::dump).toList();
    }

    Placement with(List<PlacedDump> others) {
        return new Placement(cluster, others, absent, missing, notes);
    }
}
