package dev.rkshard.rdb;

import dev.rkshard.base.Failure;
import dev.rkshard.model.cluster.ClusterNodes;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.keys.SlotSet;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Matches dumps with the masters of CLUSTER NODES, each with the one that owns most of its slots. */
final class PlacementByNodes {
    /** With more foreign slots than this, and than a tenth of its own, a dump is not one with stranded keys. */
    private static final int MOST_STRANDED_SLOTS = 32;

    private final Topology topology;
    private final SlotSet moving;
    private final List<Topology.Shard> free;
    private final List<Placement.PlacedDump> placed = new ArrayList<>();

    PlacementByNodes(ClusterNodes nodes) {
        topology = nodes.topology();
        moving = nodes.lines().stream()
                .map(line -> line.migrating().union(line.importing()))
                .reduce(SlotSet.NONE, SlotSet::union);
        free = new ArrayList<>(topology.shards());
    }

    Placement place(List<ScannedDump> dumps) {
        SlotSpread spread =
                new SlotSpread(dumps.stream().map(dump -> dump.sketch.slots()).toList());
        dumps.stream()
                .sorted(Comparator.comparingInt(dump -> -dump.sketch.slots().size()))
                .forEach(dump -> match(dump, spread));
        List<Topology.Shard> absent =
                free.stream().filter(shard -> !shard.slots().isEmpty()).toList();
        List<String> notes = free.stream()
                .filter(shard -> shard.slots().isEmpty())
                .map(shard -> shard.name() + " is a master without slots, and has no dump here.")
                .toList();
        return new Placement(true, placed, absent, SlotSet.ALL.minus(topology.assignedSlots()), notes);
    }

    private void match(ScannedDump dump, SlotSpread spread) {
        SlotSet occupied = dump.sketch.slots();
        Topology.Shard node = free.stream()
                .filter(shard -> !shard.slots().intersection(occupied).isEmpty())
                .max(Comparator.comparingInt(
                        shard -> shard.slots().intersection(occupied).size()))
                // A dump without keys of its own can only be of a master that might have none.
                .or(() -> free.stream()
                        .filter(shard ->
                                dump.complete && !spread.isTelling(shard.slots().size()))
                        .filter(shard -> occupied.isEmpty() || shard.slots().isEmpty())
                        .min(Comparator.comparingInt(shard -> shard.slots().size())))
                .orElse(null);
        SlotSet slots = node == null ? SlotSet.NONE : node.slots();
        SlotSet foreign = occupied.minus(slots).minus(moving);
        if (foreign.size() > Math.max(MOST_STRANDED_SLOTS, occupied.size() / 10)) {
            throw Failure.usage("The --nodes file does not fit " + dump.file.label() + ", which has keys in slots "
                    + foreign.brief() + (node == null ? "" : " beside those of " + node.name())
                    + ". Give one dump for each shard and the nodes as they were at the time, or leave --nodes out.");
        }
        free.remove(node);
        placed.add(new Placement.PlacedDump(dump, node, slots, slots.union(moving)));
    }
}
