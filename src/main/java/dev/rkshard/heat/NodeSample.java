package dev.rkshard.heat;

import dev.rkshard.heat.source.NodeTraffic;
import dev.rkshard.heat.source.NodeWindow;
import dev.rkshard.heat.source.TrafficBuilder;
import dev.rkshard.heat.source.TrafficSource;
import dev.rkshard.model.traffic.Heat;
import java.util.List;

/**
 * What came of one window on one node.
 *
 * @param failed whether the node could not be sampled at all
 * @param awaitsWalk whether it had requests, and only the want of a walk kept them from being heard
 */
record NodeSample(NodeWindow window, List<TrafficSource> sources, boolean failed, boolean awaitsWalk) {
    /** Stands in for a source that failed. */
    record FailedSource(Heat.Kind kind, String why) implements TrafficSource {
        @Override
        public void addTo(NodeTraffic node) {
            node.unused(kind, why);
        }
    }

    static NodeSample failure(NodeWindow window, String why) {
        String consequence = window.isMaster()
                ? ""
                : " The reads that this replica serves are missing, so its shard's rates are lower bounds.";
        return new NodeSample(window, List.of(new FailedSource(Heat.Kind.INFO, why + consequence)), true, false);
    }

    /** A master comes before its replicas. */
    void addTo(TrafficBuilder traffic) {
        NodeTraffic node = new NodeTraffic(traffic, window);
        sources.forEach(source -> source.addTo(node));
        node.finish();
    }
}
