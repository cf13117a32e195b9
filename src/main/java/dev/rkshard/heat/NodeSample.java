package dev.rkshard.heat;

import dev.rkshard.heat.source.TrafficBuilder;
import dev.rkshard.model.cluster.Address;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.traffic.Heat;
import dev.rkshard.model.traffic.Rates;
import dev.rkshard.model.traffic.Traffic;

/** What came of one window on one node. */
interface NodeSample {
    /** Whether it had requests, and only the want of a walk kept them from being heard. */
    boolean awaitsWalk();

    /** Adds its keys and sources, and returns its part of the shard. A master comes before its replicas. */
    Traffic.Shard addTo(TrafficBuilder traffic);

    /** A node that could not be sampled. */
    record Failed(Topology.Shard shard, Address node, String why) implements NodeSample {
        @Override
        public boolean awaitsWalk() {
            return false;
        }

        @Override
        public Traffic.Shard addTo(TrafficBuilder traffic) {
            String consequence = shard.master().address().equals(node)
                    ? ""
                    : " The reads that this replica serves are missing, so its shard's rates are lower bounds.";
            traffic.add(Heat.Source.unused(Heat.Kind.INFO, shard.name(), node.toString(), why + consequence));
            return new Traffic.Shard(Rates.UNKNOWN, null, false);
        }
    }
}
