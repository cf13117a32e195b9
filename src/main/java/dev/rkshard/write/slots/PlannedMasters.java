package dev.rkshard.write.slots;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Failure;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.plan.Outcome;
import dev.rkshard.plan.slots.SlotPlan;
import dev.rkshard.redis.Cluster;
import dev.rkshard.redis.Connector;
import dev.rkshard.redis.NodeFailure;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the plan's masters in the cluster as it is now, where a replica may have taken the place of any of them. */
final class PlannedMasters implements AutoCloseable {
    private final Cluster cluster;
    private final SlotPlan plan;
    private final MoveSettings settings;
    private final Connector connector;
    private final Map<String, MasterConnection> connected = new HashMap<>();
    private final Map<String, Set<String>> nodesMet = new HashMap<>();
    /** By the plan's name of each master that gives or takes, the slots that it gives or takes. */
    private final Map<String, SlotSet> traded = new LinkedHashMap<>();
    /** By the same name, how many other slots it has. */
    private final Map<String, Long> kept = new HashMap<>();

    PlannedMasters(Cluster cluster, SlotPlan plan, MoveSettings settings) {
        this.cluster = cluster;
        this.plan = plan;
        this.settings = settings;
        for (Outcome.Master master : plan.shards()) {
            String name = master.shard();
            List<SlotPlan.Move> moves = plan.moves().stream()
                    .filter(move -> move.from().equals(name) || move.to().equals(name))
                    .toList();
            if (!moves.isEmpty()) {
                traded.put(name, SlotSet.of(SlotPlan.slotsOf(moves)));
                long given =
                        moves.stream().filter(move -> move.from().equals(name)).count();
                kept.put(name, master.slotsBefore() - given);
            }
        }

        // Longer than MIGRATE waits, so that its outcome is heard.
        Duration timeout = migrateTimeout().plus(cluster.settings().timeout());
        connector = new Connector(cluster.settings().withTimeout(timeout), cluster.cancellation());
    }

    /** A MIGRATE that gives up may leave keys on both masters, so it waits long; by default, less than a failover takes. */
    Duration migrateTimeout() {
        return cluster.settings().timeout().multipliedBy(2);
    }

    void requireThePlannedCluster() {
        if (!cluster.topology().cluster()) {
            throw Failure.refused(
                    "This is a standalone server, which has no slots to move. Give a node of the cluster that the plan was made for.");
        }
        if (plan.shards().stream().allMatch(master -> shardOf(master.nodeId()) == null)) {
            throw Failure.refused(
                    "The plan was made for another cluster: none of its node ids is here. Check --cluster, or run plan slots on this cluster.");
        }
    }

    /** The plan's names of the masters that give or take. */
    Set<String> names() {
        return traded.keySet();
    }

    /** The master that now stands for the plan's of this name. */
    MasterConnection get(String name) {
        MasterConnection master =
                connected.computeIfAbsent(name, unused -> new MasterConnection(find(name), connector, settings));
        nodesMet.computeIfAbsent(name, unused -> new HashSet<>()).add(master.id);
        return master;
    }

    /** The plan's names of the masters that another node has replaced during this run. */
    List<String> failedOver() {
        return names().stream()
                .filter(name -> nodesMet.getOrDefault(name, Set.of()).size() > 1)
                .toList();
    }

    private Topology.Node find(String name) {
        Topology.Shard shard = shardOf(plan.master(name).nodeId());
        if (shard != null && !shard.master().failed()) {
            return shard.master();
        }
        // A crashed master's entry does not tell who replaced it, but the slots do.
        List<Topology.Shard> heirs = cluster.topology().shards().stream()
                .filter(other -> !other.master().failed() && !other.slots().isEmpty() && fits(name, other.slots()))
                .filter(other -> plan.shards().stream().noneMatch(master -> other.equals(shardOf(master.nodeId()))))
                .toList();
        if (heirs.size() == 1) {
            return heirs.get(0).master();
        }
        throw shard != null
                ? NodeFailure.passing(shard.name() + " is down.")
                : new PlanMismatch("its master " + name
                        + " has left the cluster or is down, and no other master is clearly in its place");
    }

    /** Whether a master with these slots is the planned one, at some point of the plan. */
    boolean fits(String name, SlotSet slots) {
        SlotSet others = slots.minus(requireNonNull(traded.get(name)));
        return others.size() == requireNonNull(kept.get(name))
                && plan.moves().stream().noneMatch(move -> others.contains(move.slot()));
    }

    /** Whether the node is this master, its replica, or gone as a crashed master is. */
    boolean isOrWas(String nodeId, MasterConnection master) {
        Topology.Shard shard = shardOf(nodeId);
        return shard == null || shard.master().failed() || shard.master().id().equals(master.id);
    }

    private Topology.@Nullable Shard shardOf(@Nullable String nodeId) {
        return cluster.topology().shards().stream()
                .filter(shard ->
                        shard.nodes().stream().anyMatch(node -> node.id().equals(nodeId)))
                .findFirst()
                .orElse(null);
    }

    /** Drops the connections, on which replies may be due, and asks who the masters are now. */
    void forget() {
        connected.values().forEach(MasterConnection::close);
        connected.clear();
        cluster.refresh(null);
    }

    @Override
    public void close() {
        connector.close();
    }
}
