package dev.rkshard.heat;

import dev.rkshard.model.Heat;
import dev.rkshard.model.KeyId;
import dev.rkshard.model.KeyName;
import dev.rkshard.model.Rates;
import dev.rkshard.model.SlotStats;
import dev.rkshard.model.Traffic;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Adds up what the nodes of a cluster saw. */
final class TrafficBuilder {
    private final List<Heat.Source> sources = new ArrayList<>();
    private final Map<String, Traffic.Shard> shards = new LinkedHashMap<>();
    private final Map<Integer, Rates> slots = new HashMap<>();
    private final Map<Integer, SlotStats.Usage> slotUsage = new HashMap<>();
    private final Map<KeyId, Traffic.Key> keys = new HashMap<>();
    private final Map<KeyName, Traffic.Tag> tags = new HashMap<>();
    private final List<Traffic.Request> requests = new ArrayList<>();
    private final List<Traffic.Group> groups = new ArrayList<>();
    private final List<KeyId> slowCommands = new ArrayList<>();

    void add(Heat.Source source) {
        sources.add(source);
    }

    void add(Traffic.Key key) {
        keys.merge(
                key.id(),
                key,
                (a, b) -> new Traffic.Key(
                        a.id(), a.slot(), a.rates().plus(b.rates()), a.wholeReadsPerSec() + b.wholeReadsPerSec()));
    }

    void add(Traffic.Tag tag) {
        tags.merge(
                tag.tag(),
                tag,
                (a, b) -> new Traffic.Tag(
                        a.tag(), a.slot(), a.example(), a.rates().plus(b.rates())));
    }

    void add(Traffic.Request request) {
        requests.add(request);
    }

    void add(Traffic.Group group) {
        groups.add(group);
    }

    void addSlot(int slot, Rates rates) {
        slots.merge(slot, rates, Rates::plus);
    }

    void addSlotUsage(Map<Integer, SlotStats.Usage> usage) {
        slotUsage.putAll(usage);
    }

    void addSlowCommands(List<KeyId> slowKeys) {
        slowCommands.addAll(slowKeys);
    }

    /** The first node of a shard is its master, whose load and coverage stand for the shard. */
    void addShard(String name, Traffic.Shard shard) {
        shards.merge(
                name,
                shard,
                (master, more) ->
                        new Traffic.Shard(master.rates().plus(more.rates()), master.load(), master.keysSampled()));
    }

    Traffic build(double windowSeconds) {
        Heat heat = new Heat(
                shards.values().stream().anyMatch(Traffic.Shard::keysSampled), windowSeconds, sources, List.of());
        return new Traffic(
                heat,
                shards,
                slots,
                slotUsage,
                keys.values().stream()
                        .sorted(Comparator.comparingDouble(
                                        (Traffic.Key key) -> -key.rates().weight())
                                .thenComparing(Traffic.Key::id))
                        .toList(),
                tags.values().stream()
                        .sorted(Comparator.comparingDouble(
                                        (Traffic.Tag tag) -> -tag.rates().weight())
                                .thenComparing(Traffic.Tag::tag))
                        .toList(),
                requests,
                groups,
                slowCommands);
    }
}
