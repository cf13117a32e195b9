package dev.rkshard.plan;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.ExitCode;
import dev.rkshard.base.Failure;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.keys.Slots;
import dev.rkshard.model.survey.Scope;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.SlotStats;
import dev.rkshard.model.survey.Survey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What each slot weighs and which master has it. It exists only for a survey of every master. */
public final class SlotLoads {
    public static final int NO_OWNER = -1;
    /** Moves fill a master only to this part of its maxmemory. */
    public static final double FULL = 0.9;

    /** With under this part of the busiest master's requests, it hardly matters which of its slots take them. */
    static final double CALM_SHARE = 0.1;

    public final List<ShardStats> masters;
    public final int[] owners = new int[Slots.COUNT];
    public final long[] keys = new long[Slots.COUNT];
    public final long[] largestKeys = new long[Slots.COUNT];
    public final double[] bytes = new double[Slots.COUNT];
    /** All 0 unless {@link #trafficKnown}. */
    public final double[] requests = new double[Slots.COUNT];
    /** The 95% sampling error of each of {@link #requests}. */
    public final double[] requestErrors = new double[Slots.COUNT];

    public final boolean trafficKnown;

    public final SlotCpu cpu;
    /** For each calm master whose requests are known only in total, a sentence that says so. */
    public final List<String> trafficNotes = new ArrayList<>();
    /** Null unless every master has a maxmemory, and they differ. */
    public final @Nullable Long meanMaxMemory;
    /** By master, its room for keys over that of one with {@link #meanMaxMemory}, or else 1. */
    public final double[] sizes;
    /** Slots of which a master holds keys without owning them. */
    public final SlotSet stranded;

    public SlotLoads(Survey survey) {
        this(survey, refusal(survey));
    }

    /** Exact in the slots that were walked. The rest of each master's memory is shared out as a triage suggests. */
    public static SlotLoads around(Survey walk, Survey sample) {
        Failure refusal = shortfall(walk);
        SlotLoads loads = new SlotLoads(sample, refusal != null ? refusal : shortfall(sample));
        SlotSet walked = walk.scope().slots();
        walked.stream().forEach(slot -> loads.bytes[slot] = 0);
        walk.keyspace().slots().forEach(slot -> loads.bytes[slot.slot()] = (double) slot.weight());
        for (ShardStats master : loads.masters) {
            double exact = loads.bytesIn(master.slotRanges().intersection(walked));
            loads.shareOut(
                    Math.max(0, requireNonNullElse(master.likelyBytes(), 0L) - exact),
                    master.slotRanges().minus(walked));
        }
        return loads;
    }

    private double bytesIn(SlotSet slots) {
        return slots.stream().mapToDouble(slot -> bytes[slot]).sum();
    }

    /** What a sample missed could be in any slot. */
    private void shareOut(double total, SlotSet slots) {
        double seen = bytesIn(slots);
        double missedInEach = (total - seen) / slots.size();
        slots.stream()
                .forEach(slot -> bytes[slot] = total < seen ? bytes[slot] * total / seen : bytes[slot] + missedInEach);
    }

    private SlotLoads(Survey survey, @Nullable Failure refusal) {
        if (refusal != null) {
            throw refusal;
        }
        masters = survey.shards().stream()
                .filter(shard -> shard.status().isCovered())
                .toList();
        double[] limits = masters.stream()
                .mapToDouble(master -> requireNonNullElse(master.server().maxMemory(), 0L))
                .toArray();
        boolean unequal = min(limits) > 0 && min(limits) < max(limits);
        double mean = sum(limits) / limits.length;
        meanMaxMemory = unequal ? Math.round(mean) : null;
        // What every server uses besides keys. Above the least, it is buffers or grows with the keys.
        double[] besidesKeys = masters.stream()
                .mapToDouble(master -> requireNonNullElse(master.server().usedMemory(), 0L) - master.weight())
                .toArray();
        double overhead = Math.min(min(limits) / 2, Math.max(0, min(besidesKeys)));
        sizes = Arrays.stream(limits)
                .map(limit -> unequal ? (limit - overhead) / (mean - overhead) : 1)
                .toArray();
        stranded = masters.stream()
                .map(master -> master.coverage().strandedSlots())
                .reduce(SlotSet.NONE, SlotSet::union);
        Arrays.fill(owners, NO_OWNER);
        Map<String, Integer> indexes = new HashMap<>();
        for (ShardStats master : masters) {
            int index = indexes.size();
            indexes.put(master.shard(), index);
            master.slotRanges().stream().forEach(slot -> owners[slot] = index);
        }
        List<SlotStats> slots = survey.keyspace().slots();
        Map<String, Long> unheardSlots = slots.stream()
                .filter(slot -> slot.rates().opsPerSec() == null)
                .collect(Collectors.groupingBy(SlotStats::shard, Collectors.counting()));
        Map<String, Double> evenRates = evenRates(unheardSlots);
        trafficKnown = !slots.isEmpty() && evenRates.size() == unheardSlots.size();
        if (trafficKnown) {
            for (String master : evenRates.keySet()) {
                trafficNotes.add("The few requests of " + master
                        + " are known only in total, and taken to be even over its slots.");
            }
        }
        double seconds = requireNonNullElse(survey.heat().windowSeconds(), 0.0);
        for (SlotStats stats : slots) {
            int slot = stats.slot();
            if (owners[slot] == NO_OWNER) {
                owners[slot] = indexes.getOrDefault(stats.shard(), NO_OWNER);
            }
            if (owners[slot] == NO_OWNER
                    || stats.weight() < 0
                    || stats.rates().weight() < 0
                    || requireNonNullElse(stats.rates().cpuPercent(), 0.0) < 0) {
                throw Failure.usage("The report is damaged: slot " + slot + " has no master or a negative figure.");
            }
            keys[slot] = requireNonNullElse(stats.keys(), 0L);
            bytes[slot] = (double) stats.weight();
            largestKeys[slot] = requireNonNullElse(stats.largestKeyBytes(), stats.weight());
            if (trafficKnown) {
                requests[slot] =
                        requireNonNullElse(stats.rates().opsPerSec(), evenRates.getOrDefault(stats.shard(), 0.0));
                // Even a full count of a few seconds is only a sample of the traffic to come.
                requestErrors[slot] = Math.hypot(
                        requireNonNullElse(stats.rates().opsError(), 0.0),
                        seconds > 0 ? 1.96 * Math.sqrt(requests[slot] / seconds) : 0);
            }
        }
        cpu = new SlotCpu(survey, masters);
    }

    /** The requests per slot of the calm masters among those that MONITOR spared. */
    private Map<String, Double> evenRates(Map<String, Long> unheardSlots) {
        double busiest = masters.stream()
                .filter(master -> !unheardSlots.containsKey(master.shard()))
                .mapToDouble(master -> master.rates().weight())
                .max()
                .orElse(0);
        Map<String, Double> rates = new TreeMap<>();
        for (ShardStats master : masters) {
            Long slots = unheardSlots.get(master.shard());
            Double total = master.rates().opsPerSec();
            if (slots != null && total != null && total < CALM_SHARE * busiest) {
                rates.put(master.shard(), total / slots);
            }
        }
        return rates;
    }

    /** Why nothing can be planned from this survey, or null. */
    public static @Nullable Failure refusal(Survey survey) {
        if (survey.isTriage()) {
            return Failure.usage(
                    "A plan needs every key, and a triage has only a sample. Plan from a scan, or with --cluster.");
        }
        if (!survey.scope().equals(Scope.ALL)) {
            return Failure.usage(
                    "A plan needs every key, and this scan was narrowed. Scan without --match, --shard and --slot.");
        }
        return shortfall(survey);
    }

    /** What it lacks of all that it set out to read. */
    private static @Nullable Failure shortfall(Survey survey) {
        if (!survey.gaps().isEmpty()) {
            return incomplete("A plan needs every key, and this scan is incomplete. "
                    + survey.gaps().get(0));
        }
        if (survey.shards().stream().noneMatch(shard -> shard.status().isCovered())
                || survey.shards().stream()
                        .anyMatch(shard -> !shard.status().isCovered()
                                && !shard.slotRanges().isEmpty())) {
            return incomplete("A plan needs every key, and not every master was read to the end.");
        }
        if (survey.shards().stream().anyMatch(shard -> shard.coverage().unmeasuredKeys() > 0)
                || survey.keyspace().slots().stream().anyMatch(slot -> slot.bytes() == null)) {
            return incomplete("A plan needs the size of every key, and some could not be measured. "
                    + "Allow MEMORY USAGE on all keys, or read the dumps with --rdb.");
        }
        return null;
    }

    private static Failure incomplete(String message) {
        return new Failure(ExitCode.INCOMPLETE, message, null);
    }

    public String ownerName(int slot) {
        return masters.get(owners[slot]).shard();
    }

    public double[] byMaster(double[] perSlot, int[] placement) {
        return byMaster(perSlot, placement, masters.size());
    }

    public static double[] byMaster(double[] perSlot, int[] placement, int masters) {
        double[] sums = new double[masters];
        for (int slot = 0; slot < Slots.COUNT; slot++) {
            if (placement[slot] != NO_OWNER) {
                sums[placement[slot]] += perSlot[slot];
            }
        }
        return sums;
    }

    /** The fewest bytes that the heaviest master can hold, counted as they would be on one of the mean size. */
    public double bestBytes() {
        return Math.max(sum(bytes) / masters.size(), max(bytes) / max(sizes));
    }

    /** The most that any master carries for its size. */
    public static double fullest(double[] byMaster, double[] sizes) {
        return IntStream.range(0, sizes.length)
                .mapToDouble(master -> byMaster[master] / sizes[master])
                .max()
                .orElseThrow();
    }

    public static double sum(double[] values) {
        return Arrays.stream(values).sum();
    }

    public static double max(double[] values) {
        return values[heaviest(values)];
    }

    static double min(double[] values) {
        return Arrays.stream(values).min().orElseThrow();
    }

    public static int heaviest(double[] values) {
        int heaviest = 0;
        for (int i = 1; i < values.length; i++) {
            heaviest = values[i] > values[heaviest] ? i : heaviest;
        }
        return heaviest;
    }
}
