package dev.rkshard.heat.source;

import dev.rkshard.model.traffic.Heat;
import dev.rkshard.model.traffic.NodeLoad;
import dev.rkshard.model.traffic.NodeWork;
import dev.rkshard.model.traffic.Rates;
import dev.rkshard.model.traffic.Traffic;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the sources have said of one node so far. Each sees what the better ones before it have added. */
public final class NodeTraffic {
    /** Takes the figures of keys, tags and slots. */
    public final TrafficBuilder cluster;

    public Rates rates = Rates.UNKNOWN;
    public @Nullable NodeLoad load;

    /** Whether a key without a rate can be taken to be cool, rather than unknown. */
    public boolean keysSampled;

    public List<NodeWork.Calls> calls = List.of();
    /** About how many calls each one that was heard stands for. */
    public double callsPerHeard = 1;

    public final List<NodeWork.Exact> exact = new ArrayList<>();
    public double monitorLines;
    public NodeWork.Bus bus = NodeWork.Bus.NONE;

    private final NodeWindow window;
    private final String shard;
    private final String node;

    public NodeTraffic(TrafficBuilder cluster, NodeWindow window) {
        this.cluster = cluster;
        this.window = window;
        this.shard = window.shard.name();
        this.node = window.node.toString();
    }

    /** Notes that a source was used, and what limits it. */
    public void used(Heat.Kind source, @Nullable String limitation) {
        cluster.add(new Heat.Source(source, shard, node, true, null, null, limitation));
    }

    public void unused(Heat.Kind source, String why) {
        cluster.add(Heat.Source.unused(source, shard, node, why));
    }

    /** Comes after the last source. */
    public void finish() {
        cluster.addNode(shard, new Traffic.Shard(rates, load, keysSampled));
        if (load != null) {
            cluster.add(WorkCounters.of(window, this, load));
        }
    }
}
