package dev.rkshard.cli.options;

import dev.rkshard.base.Failure;
import dev.rkshard.model.keys.Glob;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.survey.Scope;
import dev.rkshard.survey.ScopeChoice;
import java.util.ArrayList;
import java.util.List;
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

    public ScopeChoice choice() {
        SlotSet chosen = slots.isEmpty() ? SlotSet.ALL : SlotSet.parse(String.join(",", slots));
        if (chosen.isEmpty()) {
            throw Failure.usage("--slot needs a slot from 0 to 16383, or a range such as 100-200.");
        }
        return new ScopeChoice(new Scope(match == null ? null : Glob.parse(match), chosen), shards);
    }
}
