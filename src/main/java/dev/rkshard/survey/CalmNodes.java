package dev.rkshard.survey;

import dev.rkshard.heat.TrafficSampler;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.survey.KeyListener;
import dev.rkshard.model.survey.LargestValue;
import dev.rkshard.model.survey.ReplicaUse;
import dev.rkshard.model.survey.Scope;
import dev.rkshard.model.survey.Source;
import dev.rkshard.redis.Cluster;
import dev.rkshard.scan.LiveScan;
import dev.rkshard.scan.ScanProgress;
import dev.rkshard.scan.ScanSettings;
import dev.rkshard.scan.TrafficQuestions;
import dev.rkshard.tally.TallySettings;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Walks calm shards only to learn whether they may be heard, for a command that would not size all their keys anyway. */
final class CalmNodes {
    private final Cluster cluster;
    private final TrafficSampler sampler;
    private final double maxLoadPercent;
    private final ReplicaUse replicaUse;
    private final Set<String> tried = new HashSet<>();

    CalmNodes(Cluster cluster, TrafficSampler sampler, double maxLoadPercent, ReplicaUse replicaUse) {
        this.cluster = cluster;
        this.sampler = sampler;
        this.maxLoadPercent = maxLoadPercent;
        this.replicaUse = replicaUse;
    }

    /** Walks each small shard that the sampler is waiting for, once, unless it is among those just walked. */
    void walk(Map<String, LargestValue> justWalked) {
        tried.addAll(justWalked.keySet());
        SlotSet slots = sampler.smallShardsToWalk().stream()
                .filter(shard -> tried.add(shard.name()))
                .map(Topology.Shard::slots)
                .reduce(SlotSet.NONE, SlotSet::union);
        Map<String, LargestValue> found = new HashMap<>(justWalked);
        if (!slots.isEmpty()) {
            ScanSettings settings = new ScanSettings(
                    new Source(Source.Kind.LIVE, cluster.topology().cluster(), List.of()),
                    new Scope(null, slots),
                    TallySettings.DEFAULT,
                    maxLoadPercent,
                    false,
                    replicaUse,
                    Duration.ZERO);
            found.putAll(new LiveScan(cluster, settings)
                    .run(Instant.now(), TrafficQuestions.NONE, KeyListener.NONE, new ScanProgress())
                    .largestValues());
        }
        sampler.walked(found);
    }
}
