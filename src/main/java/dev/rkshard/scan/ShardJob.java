package dev.rkshard.scan;

import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.survey.KeyListener;
import dev.rkshard.model.traffic.Traffic;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One shard's part of a scan.
 *
 * @param shard as it was when the scan began: it counts keys of these slots only, so that no key counts twice
 * @param ownership null if its master did not answer then
 * @param cpuPercent its master's, if that was measured
 */
record ShardJob(
        Topology.Shard shard,
        @Nullable Ownership ownership,
        int shardCount,
        List<Traffic.Key> hotKeys,
        boolean wantsLfu,
        List<Integer> firstSlots,
        @Nullable Double cpuPercent,
        KeyListener listener,
        ScanProgress progress) {
    List<KeyName> importedNames() {
        return ownership == null ? List.of() : ownership.importedNames();
    }

    /** The same shard in a later topology, where a replica may have become its master. */
    Topology.@Nullable Shard within(Topology later) {
        Set<String> ids = shard.nodes().stream().map(Topology.Node::id).collect(Collectors.toSet());
        return later.shards().stream()
                .filter(candidate -> ids.contains(candidate.master().id()))
                .max(Comparator.comparingInt(candidate ->
                        candidate.slots().intersection(shard.slots()).size()))
                .orElse(null);
    }
}
