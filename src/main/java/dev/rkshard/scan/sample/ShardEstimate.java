package dev.rkshard.scan.sample;

import dev.rkshard.memory.MemoryModel;
import dev.rkshard.memory.Miscount;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.survey.KeySample;
import dev.rkshard.model.survey.SlotStats;
import dev.rkshard.model.traffic.Rates;
import dev.rkshard.scan.ledger.InfoLedger;
import dev.rkshard.tally.Stratum;
import dev.rkshard.tally.Tally;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Scales one shard's sample up, into a tally and into the bytes of its slots. */
final class ShardEstimate {
    /** A key that would stand for this part of its shard needs others like it in the sample. */
    private static final double LUCKY_SHARE = 0.01;

    private static final int LEAST_ALIKE = 8;
    private static final int ALIKE_FACTOR = 4;

    /** What is known of one slot from its own keys. */
    private static final class Slot {
        int draws;
        double drawnBytes;
        long singleBytes;
        long largest;
    }

    final Tally tally;
    final Miscount miscount;
    private final Map<Integer, Slot> slots = new HashMap<>();
    private double keys;
    private double bytes;
    private long singleKeys;
    private long singleBytes;

    /** Of the slots with too few draws for a mean of their own. */
    private double usualKeyBytes;

    /** Counts the sample. Keys that were looked up by name stand for nothing but themselves. */
    ShardEstimate(Tally tally, List<Strata.Drawn> strata, ShardSampler asked) {
        this.tally = tally;
        this.miscount = new Miscount(MemoryModel.of(
                asked.info.build(), asked.info.text("cluster_enabled").equals("1")));
        Map<KeyId, KeySample> known = asked.named.known();
        Map<KeyId, KeySample> closer = asked.named.closer();
        // SCAN repeats keys when a table shrinks.
        Set<KeyId> seen = new HashSet<>(known.keySet());
        List<Strata.Drawn> drawn = strata.stream()
                .map(one -> new Strata.Drawn(
                        one.slot(),
                        one.stratum(),
                        one.keys().stream()
                                .filter(key -> asked.shard.slots().contains(key.slot()) && seen.add(key.id()))
                                .map(key -> closer.getOrDefault(key.id(), key))
                                .toList()))
                .toList();
        long[] sizes = drawn.stream()
                .flatMap(one -> one.keys().stream())
                .mapToLong(key -> key.size().weight())
                .sorted()
                .toArray();
        double rare = sizes.length < LEAST_ALIKE ? 0 : (double) ALIKE_FACTOR * sizes[sizes.length - LEAST_ALIKE];
        double ordinary = drawn.stream()
                .mapToDouble(one -> one.stratum().weight()
                        * one.keys().stream()
                                .mapToDouble(key ->
                                        Math.min(rare, (double) key.size().weight()))
                                .sum())
                .sum();
        Map<KeySample, Double> lucky = new HashMap<>();
        for (Strata.Drawn one : drawn) {
            for (KeySample key : one.keys()) {
                double others =
                        (one.stratum().weight() - 1) * (double) key.size().weight();
                if (key.size().weight() > rare && others > LUCKY_SHARE * ordinary) {
                    lucky.put(key, others);
                } else {
                    addDrawn(key, one.stratum(), closer.containsKey(key.id()) ? 1 : 1 / asked.detailShare);
                }
            }
        }
        known.values().forEach(key -> addSingle(key, 0));
        double claimed =
                lucky.values().stream().mapToDouble(Double::doubleValue).sum();
        // What the node holds bounds what a lucky draw can stand for.
        InfoLedger node = new InfoLedger(asked.info);
        double room = (node.isKnown() ? (double) node.dataBytes() : Double.POSITIVE_INFINITY)
                - (double) bytes()
                - lucky.keySet().stream()
                        .mapToDouble(key -> (double) key.size().weight())
                        .sum();
        lucky.forEach((key, others) -> addSingle(key, others * Math.max(0, Math.min(1, room / claimed))));
        findUsualKey(drawn, lucky.keySet());
    }

    private void addDrawn(KeySample key, Stratum from, double detailWeight) {
        tally.addDrawn(key, detailWeight, from);
        miscount.add(key.key().length(), key.size(), "", detailWeight * from.weight());
        double size = (double) key.size().weight();
        keys += from.weight();
        bytes += from.weight() * size;
        Slot slot = slotOf(key);
        slot.draws++;
        slot.drawnBytes += from.weightWithin() * size;
    }

    private void addSingle(KeySample key, double doubtBytes) {
        tally.addSingle(key, doubtBytes);
        miscount.add(key.key().length(), key.size(), "", 1);
        singleKeys++;
        singleBytes += key.size().weight();
        slotOf(key).singleBytes += key.size().weight();
    }

    private Slot slotOf(KeySample key) {
        Slot slot = slots.computeIfAbsent(key.slot(), unused -> new Slot());
        slot.largest = Math.max(slot.largest, key.size().weight());
        return slot;
    }

    private void findUsualKey(List<Strata.Drawn> drawn, Set<KeySample> lucky) {
        double theirKeys = 0;
        double theirBytes = 0;
        for (Strata.Drawn one : drawn) {
            for (KeySample key : one.keys()) {
                if (!lucky.contains(key) && slotOf(key).draws < Strata.OWN_SLOT_DRAWS) {
                    theirKeys += one.stratum().weight();
                    theirBytes += one.stratum().weight() * (double) key.size().weight();
                }
            }
        }
        usualKeyBytes = theirKeys > 0 ? theirBytes / theirKeys : bytes / Math.max(1, keys);
    }

    long keys() {
        return Math.round(keys) + singleKeys;
    }

    long bytes() {
        return Math.round(bytes) + singleBytes;
    }

    /** Null for a slot of which nothing is known, or that is empty. A few draws would only add noise to a slot's count. */
    @Nullable
    SlotStats slot(int number, SlotCensus census) {
        Slot own = slots.getOrDefault(number, new Slot());
        long count = census.keys(number);
        boolean telling = own.draws >= Strata.OWN_SLOT_DRAWS;
        if (count == 0 || (count == SlotCensus.UNKNOWN && !telling && own.singleBytes == 0)) {
            return null;
        }
        double likelyKeys = count == SlotCensus.UNKNOWN ? keys / census.slotCount() : (double) count;
        long estimate = census.bytes(number) != SlotCensus.UNKNOWN
                ? census.bytes(number)
                : own.singleBytes + Math.round(telling ? own.drawnBytes : usualKeyBytes * likelyKeys);
        return new SlotStats(
                number,
                tally.shard(),
                count == SlotCensus.UNKNOWN ? null : count,
                tally.bytes() == null ? null : Math.max(estimate, own.largest),
                null,
                Rates.UNKNOWN,
                null);
    }
}
