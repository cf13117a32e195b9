package dev.rkshard.survey;

import dev.rkshard.heat.monitor.MonitorLog.Capture;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.rdb.DumpFiles;
import dev.rkshard.rdb.SlotOwners;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The shards that captures were made on.
 *
 * @param slots by each shard's name
 */
record CapturedShards(boolean cluster, Map<String, SlotSet> slots, List<String> notes) {
    static CapturedShards of(Topology topology) {
        return new CapturedShards(true, topology.slotsByShard(), List.of());
    }

    /** Each capture is a shard, unless it uses the slots of another, as a replica's or a later one does. */
    static CapturedShards inferred(List<Capture> captures) {
        List<String> files =
                DumpFiles.names(captures.stream().map(Capture::file).toList());
        List<String> names = new ArrayList<>();
        List<SlotSet> used = new ArrayList<>();
        for (int i = 0; i < captures.size(); i++) {
            SlotSet own = captures.get(i).usedSlots();
            int same = IntStream.range(0, used.size())
                    .filter(other -> overlap(used.get(other), own))
                    .findFirst()
                    .orElse(-1);
            if (same < 0) {
                names.add(files.get(i));
                used.add(own);
            } else {
                names.set(same, names.get(same) + "+" + files.get(i));
                used.set(same, used.get(same).union(own));
            }
        }
        SlotOwners owners = new SlotOwners(used, (index, slot) -> 0);
        if (names.size() == 1 && owners.missing().isEmpty()) {
            String note =
                    "Nothing shows that this is a node of a cluster, so slots only show how its requests would shard; --nodes tells.";
            return new CapturedShards(false, Map.of(names.get(0), SlotSet.ALL), List.of(note));
        }
        Map<String, SlotSet> slots = new LinkedHashMap<>();
        IntStream.range(0, names.size()).forEach(i -> slots.put(names.get(i), owners.slotsOf(i)));
        String missing = owners.missing().isEmpty()
                ? ""
                : " No capture covers slots " + owners.missing().brief() + ".";
        return new CapturedShards(
                true,
                slots,
                List.of("Slot ranges are inferred from the requests; --nodes gives the exact ones." + missing));
    }

    /** A slot that was moved meanwhile is in two captures too. */
    private static boolean overlap(SlotSet one, SlotSet other) {
        return 10 * one.intersection(other).size() > Math.min(one.size(), other.size());
    }
}
