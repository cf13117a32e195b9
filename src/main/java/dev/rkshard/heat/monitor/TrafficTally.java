package dev.rkshard.heat.monitor;

import dev.rkshard.heat.source.TrafficBuilder;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.survey.Scope;
import dev.rkshard.model.traffic.Rates;
import dev.rkshard.model.traffic.Traffic;
import dev.rkshard.tally.HeavyHitters;
import dev.rkshard.tally.Skeleton;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;

/** Aggregates the requests sampled on one node, in bounded memory. It keeps key names and nothing of values. */
final class TrafficTally {
    static final int KEYS_PER_GROUP = 32;

    private static final int ROWS = 16_384;
    private static final int MOST_KINDS_OF_GROUP = 200;
    private static final int EXAMPLES_PER_KIND = 16;

    final Scope scope;
    final CallTally calls;
    /** In scope or not. */
    final BitSet usedSlots = new BitSet();
    /** The requests a second that one sampled in each second of the window stands for. */
    private final List<Double> seconds = new ArrayList<>();

    private final SplittableRandom random = new SplittableRandom(1);
    private final Skeleton skeleton = new Skeleton();
    private final HeavyHitters<KeyId, RequestCounts> keys;
    private final HeavyHitters<KeyName, RequestCounts> tags;
    private final Map<Integer, RequestCounts> slots = new HashMap<>();
    private final Reservoir<Traffic.Request> uses;
    private final Map<String, Reservoir<Traffic.Group>> groups = new HashMap<>();
    private long requests;

    /** With more nodes at once, each gets smaller tables. */
    TrafficTally(Scope scope, int nodes) {
        this.scope = scope;
        int rows = Math.max(256, Math.min(8192, ROWS / nodes));
        keys = new HeavyHitters<>(rows, evicted -> {});
        tags = new HeavyHitters<>(rows / 2, evicted -> {});
        uses = new Reservoir<>(rows, random);
        calls = new CallTally(rows);
    }

    /** A request counts once for each key, tag and slot that it uses. */
    void addRequest(int db, Collection<KeyAccess> all) {
        Map<KeyName, KeyAccess> byTag = new HashMap<>(4);
        Map<Integer, KeyAccess> bySlot = new HashMap<>(4);
        for (KeyAccess use : all) {
            usedSlots.set(use.slot());
            if (scope.includes(use.key(), use.slot())) {
                KeyId id = new KeyId(db, use.key().abbreviated());
                count(keys, id, use).addOfKey(use, seconds);
                uses.offer(() -> new Traffic.Request(id, use.slot(), use.write(), use.writeBytes(), 0));
                KeyName tag = use.key().tag();
                if (tag != null) {
                    byTag.merge(tag.abbreviated(), use, KeyAccess::merge);
                }
                bySlot.merge(use.slot(), use, KeyAccess::merge);
            }
        }
        byTag.forEach((tag, use) -> count(tags, tag, use));
        bySlot.forEach((slot, use) ->
                slots.computeIfAbsent(slot, unused -> new RequestCounts(use)).add(use));
        requests += bySlot.isEmpty() ? 0 : 1;
    }

    private static <K> RequestCounts count(HeavyHitters<K, RequestCounts> table, K item, KeyAccess use) {
        RequestCounts known = table.get(item);
        RequestCounts counts = known != null ? known : table.put(item, new RequestCounts(use));
        counts.add(use);
        return counts;
    }

    /** Examples are kept by kind, so that a rare transaction is not crowded out by a common one. */
    void addGroup(int db, String operation, Collection<KeyName> members) {
        if (members.size() < 2 || members.stream().noneMatch(key -> scope.includes(key, key.slot()))) {
            return;
        }
        List<KeyName> kept =
                members.stream().limit(KEYS_PER_GROUP).map(KeyName::abbreviated).toList();
        if (operation.equals("script") || operation.equals("multi")) {
            kept.stream()
                    .map(key -> keys.get(new KeyId(db, key)))
                    .filter(Objects::nonNull)
                    .forEach(counts -> counts.usedWith(kept));
        }
        String kind =
                operation + kept.stream().map(skeleton::of).distinct().sorted().toList();
        groups.computeIfAbsent(
                        groups.size() < MOST_KINDS_OF_GROUP || groups.containsKey(kind) ? kind : "",
                        name -> new Reservoir<>(name.isEmpty() ? 16 * EXAMPLES_PER_KIND : EXAMPLES_PER_KIND, random))
                .offer(() -> new Traffic.Group(operation, kept, 0, 0));
    }

    /** Ends a stretch of about a second, in which each sampled request stands for so many a second. */
    void endSecond(double perSec) {
        seconds.add(perSec);
    }

    long requests() {
        return requests;
    }

    /** Adds this sample to the traffic of the whole cluster. Plans take a slot's rate for all of it, so a part is left out. */
    void addTo(TrafficBuilder traffic, SampleScale scale, boolean withSlots) {
        keys.entries()
                .forEach((id, counts) -> traffic.add(new Traffic.Key(
                        id, counts.slot, counts.rates(scale), counts.figures(scale, seconds), counts.usage())));
        tags.entries()
                .forEach((tag, counts) ->
                        traffic.add(new Traffic.Tag(tag, counts.slot, counts.example, counts.rates(scale))));
        if (withSlots) {
            slots.forEach((slot, counts) -> traffic.addSlot(slot, counts.rates(scale)));
        }
        uses.items.forEach(use -> traffic.add(new Traffic.Request(
                use.id(), use.slot(), use.write(), use.writeBytes(), uses.weightOfEach() * scale.perSec())));
        groups.values()
                .forEach(kind -> kind.items.forEach(group -> traffic.add(new Traffic.Group(
                        group.operation(), group.keys(), kind.weightOfEach(), kind.weightOfEach() * scale.perSec()))));
    }

    boolean usedAny(SlotSet some) {
        return slots.keySet().stream().anyMatch(some::contains);
    }

    Rates total(SampleScale scale) {
        return slots.values().stream().map(counts -> counts.rates(scale)).reduce(Rates.ZERO, Rates::plus);
    }
}
