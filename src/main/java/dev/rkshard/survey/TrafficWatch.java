package dev.rkshard.survey;

import dev.rkshard.base.Cancellation;
import dev.rkshard.heat.TrafficSampler;
import dev.rkshard.model.survey.ReplicaUse;
import dev.rkshard.model.survey.Scope;
import dev.rkshard.model.traffic.Traffic;
import dev.rkshard.redis.Cluster;
import dev.rkshard.redis.Pacer;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;

/** Samples one window of traffic after another. */
public record TrafficWatch(Cluster cluster, Scope scope, TrafficSettings heat, long windows) {
    /** Ends early if the cluster's work is cancelled. */
    public void run(Consumer<Traffic> show) {
        Cancellation stop = cluster.cancellation();
        Duration window = heat.window();
        TrafficSampler sampler = new TrafficSampler(cluster, heat.mode(), scope);
        CalmNodes calm = new CalmNodes(cluster, sampler, Pacer.DEFAULT_PERCENT, ReplicaUse.NEVER);
        boolean keysFirst = sampler.isCalmAndSmall();
        for (long shown = 0; shown < windows && !stop.isCancelled(); shown++) {
            if (keysFirst || shown > 0) {
                calm.walk(Map.of());
            }
            long start = System.nanoTime();
            Traffic traffic = sampler.sampleNext(window);
            // Nodes that are down answer at once.
            if (stop.sleep(window.minusNanos(System.nanoTime() - start))) {
                show.accept(traffic);
                cluster.refresh(null);
            }
        }
    }
}
