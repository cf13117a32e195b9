package dev.rkshard.survey;

import dev.rkshard.base.Failure;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.survey.Scope;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Which part of the keyspace to look at, before it is known which slots the shards own.
 *
 * @param scope by name and slot
 * @param shards each by any of its nodes' address or id; empty for all
 */
public record ScopeChoice(Scope scope, List<String> shards) {
    public static final ScopeChoice ALL = new ScopeChoice(Scope.ALL, List.of());

    public Scope in(Topology topology) {

        if (shards.isEmpty()) {
            return scope;
        }
        SlotSet chosen = shards.stream()
                .map(name -> find(topology, name.strip()).slots())
                .reduce(SlotSet.NONE, SlotSet::union)
                .intersection(scope.slots());
        if (chosen.isEmpty()) {
            throw Failure.usage("The chosen shards own "
                    + (scope.slots().equals(SlotSet.ALL) ? "no slots." : "none of the chosen slots."));
        }
        return new Scope(scope.match(), chosen);
    }

    private static Topology.Shard find(Topology topology, String name) {
        return topology.shards().stream()
                .filter(shard -> shard.nodes().stream()
                        .anyMatch(node -> node.id().equals(name)
                                || node.address().toString().equalsIgnoreCase(name)))
                .findFirst()
                .orElseThrow(() -> Failure.usage("--shard names no node of this cluster. The masters are "
                        + topology.shards().stream().map(Topology.Shard::name).collect(Collectors.joining(", "))
                        + "."));
    }
}
