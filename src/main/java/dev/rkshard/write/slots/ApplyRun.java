package dev.rkshard.write.slots;

import dev.rkshard.plan.slots.SlotPlan;
import dev.rkshard.redis.Cluster;
import dev.rkshard.write.Operator;

/** What the steps of one run of {@code apply} share. */
final class ApplyRun {
    final Cluster cluster;
    final SlotPlan plan;
    final MoveSettings settings;
    final MoveProgress progress;
    final Operator operator;
    final PlannedMasters masters;
    final BoundedWait waiting;
    final AtomicMigration atomic;
    final FunctionLibraries libraries;
    final Journal journal;
    final Evictions evictions;
    final ReplicaLag lag = new ReplicaLag();

    ApplyRun(Cluster cluster, SlotPlan plan, MoveSettings settings, MoveProgress progress, Operator operator) {
        this.cluster = cluster;
        this.plan = plan;
        this.settings = settings;
        this.progress = progress;
        this.operator = operator;
        masters = new PlannedMasters(cluster, plan, settings);
        waiting = new BoundedWait(settings.retryFor(), cluster.cancellation());
        atomic = new AtomicMigration(waiting, operator);
        libraries = new FunctionLibraries(operator);
        journal = new Journal(settings.journal(), operator);
        evictions = new Evictions(masters);
    }
}
