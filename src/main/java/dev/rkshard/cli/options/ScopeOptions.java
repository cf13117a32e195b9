package dev.rkshard.cli.options;

import dev.rkshard.base.Failure;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.keys.Glob;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.survey.Scope;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which part of the keyspace to look at. */
public final class ScopeOptions {
    @Option(names = "--match", paramLabel = "GLOB", description = "Only keys that match, as for SCAN.")
    @Nullable
    String match;

    @Option(
            names = "--shard",
            paramLabel = "HOST:PORT",
            split = ",",
            description = "Only these shards, each by any of its nodes' address or id.")
    List<String> shards = new ArrayList<>();

    @Option(names = "--slot", paramLabel = "SLOTS", description = "Only these slots, such as 1729 or 0-99,200.")
    List<String> slots = new ArrayList<>();

    /** The scope by --match and --slot alone. */
    public Scope withoutShards() {
        SlotSet chosen = slots.isEmpty() ? SlotSet.ALL : SlotSet.parse(String.join(",", slots));
        if (chosen.isEmpty()) {
            throw Failure.usage("--slot needs a slot from 0 to 16383, or a range such as 100-200.");
        }
        return new Scope(match == null ? null : Glob.parse(match), chosen);
    }

    public List<String> shards() {
        return shards;
    }

    public Scope in(Topology topology) {
        Scope scope = withoutShards();
        if (shards.isEmpty()) {
            return scope;
        }
        SlotSet chosen = shards.stream()
                .map(name -> find(topology, name.strip()).slots())
                .reduce(SlotSet.NONE, SlotSet::union)
                .intersection(scope.slots());
        if (chosen.isEmpty()) {
            throw Failure.usage(
                    "The chosen shards own " + (slots.isEmpty() ? "no slots." : "none of the chosen slots."));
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
