package dev.rkshard.heat.source;

import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.traffic.Heat;
import dev.rkshard.model.traffic.NodeWork;
import dev.rkshard.model.traffic.Rates;
import dev.rkshard.model.traffic.SlotUsage;
import dev.rkshard.model.traffic.Traffic;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Adds up what the nodes of a cluster saw. */
public final class TrafficBuilder {
    /** Replicas that serve less than this part of their shard's requests change no verdict. */
    private static final double NEGLIGIBLE_SHARE = 0.1;

    private final List<Heat.Source> sources = new ArrayList<>();
    private final Map<String, Traffic.Shard> shards = new LinkedHashMap<>();
    private final Map<String, List<Traffic.Shard>> replicas = new HashMap<>();
    private final Map<Integer, Rates> slots = new HashMap<>();
    private final Map<Integer, SlotUsage> slotUsage = new HashMap<>();
    private final Map<KeyId, Traffic.Key> keys = new HashMap<>();
    private final Map<KeyName, Traffic.Tag> tags = new HashMap<>();
    private final List<Traffic.Request> requests = new ArrayList<>();
    private final List<Traffic.Group> groups = new ArrayList<>();
    private final List<KeyId> slowCommands = new ArrayList<>();
    private final List<NodeWork> work = new ArrayList<>();

    void add(NodeWork node) {
        work.add(node);
    }

    public void add(Heat.Source source) {
        sources.add(source);
    }

    public void add(Traffic.Key key) {
        keys.merge(
                key.id(),
                key,
                (a, b) -> new Traffic.Key(
                        a.id(),
                        a.slot(),
                        a.rates().plus(b.rates()),
                        a.figures().plus(b.figures()),
                        a.usage().plus(b.usage())));
    }

    public void add(Traffic.Tag tag) {
        tags.merge(
                tag.tag(),
                tag,
                (a, b) -> new Traffic.Tag(
                        a.tag(), a.slot(), a.example(), a.rates().plus(b.rates())));
    }

    public void add(Traffic.Request request) {
        requests.add(request);
    }

    public void add(Traffic.Group group) {
        groups.add(group);
    }

    public void addSlot(int slot, Rates rates) {
        slots.merge(slot, rates, Rates::plus);
    }

    public void addSlotUsage(Map<Integer, SlotUsage> usage) {
        slotUsage.putAll(usage);
    }

    public void addSlowCommands(List<KeyId> slowKeys) {
        slowCommands.addAll(slowKeys);
    }

    /** The first node of a shard is its master, whose load stands for the shard. */
    public void addNode(String shard, Traffic.Shard node) {
        if (shards.putIfAbsent(shard, node) != null) {
            replicas.computeIfAbsent(shard, name -> new ArrayList<>()).add(node);
        }
    }

    /** Whether the shard's master was heard. */
    public boolean hasKeysOf(String shard) {
        Traffic.Shard master = shards.get(shard);
        return master != null && master.keysSampled();
    }

    /**
     * A replica that could not be sampled leaves a lower bound. Where other replicas show that clients read from them,
     * that bound would make the other shards look skewed, so the sum is unknown.
     */
    private static Traffic.Shard withReplicas(
            Traffic.Shard master, List<Traffic.Shard> others, boolean replicasServeReads) {
        Rates rates = master.rates();
        double unheard = 0;
        for (Traffic.Shard replica : others) {
            if (replica.rates().opsPerSec() != null || replicasServeReads) {
                rates = rates.plus(replica.rates());
                unheard += replica.keysSampled() ? 0 : replica.rates().weight();
            }
        }
        return new Traffic.Shard(
                rates,
                master.load(),
                master.keysSampled() && rates.opsPerSec() != null && unheard <= NEGLIGIBLE_SHARE * rates.weight());
    }

    private static double requests(Stream<Traffic.Shard> nodes) {
        return nodes.mapToDouble(node -> node.rates().weight()).sum();
    }

    public Traffic build(double windowSeconds) {
        boolean replicasServeReads = requests(replicas.values().stream().flatMap(List::stream))
                > NEGLIGIBLE_SHARE * requests(shards.values().stream());
        shards.replaceAll(
                (name, master) -> withReplicas(master, replicas.getOrDefault(name, List.of()), replicasServeReads));
        Heat heat = new Heat(
                !keys.isEmpty() || shards.values().stream().anyMatch(Traffic.Shard::keysSampled),
                windowSeconds,
                sources,
                List.of());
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
                slowCommands,
                work);
    }
}
