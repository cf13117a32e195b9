package dev.rkshard.plan;

import dev.rkshard.model.cost.Cost;
import dev.rkshard.model.cost.Costs;
import dev.rkshard.model.cost.CpuPart;
import dev.rkshard.model.cost.MemoryLedger;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.keys.Slots;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.survey.Keyspace;
import dev.rkshard.model.survey.Scope;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.SlotStats;
import dev.rkshard.model.survey.Source;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.traffic.Heat;
import dev.rkshard.model.traffic.NodeLoad;
import dev.rkshard.model.traffic.Rates;
import dev.rkshard.plan.cluster.FreshPacking;
import dev.rkshard.plan.slots.Balance;
import dev.rkshard.plan.slots.SlotPlan;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Builds the survey of a cluster that exists only as figures. Its masters are m0, m1 and so on. */
public final class MadeUpCluster {
    public final int masters;
    public final int[] owners;
    public final long[] bytes = new long[Slots.COUNT];
    public final long[] largestKeys = new long[Slots.COUNT];
    public final double[] requests = new double[Slots.COUNT];
    public final double[] cpu = new double[Slots.COUNT];
    /** By master, the CPU that KEYS takes. */
    public final Map<Integer, Double> keyless = new HashMap<>();
    /** What rkshard takes of the first master. */
    public double sampling;

    public final Map<Integer, Long> maxMemories = new HashMap<>();
    /** What each server uses besides keys. */
    public long overhead;

    boolean trafficKnown;
    private boolean cpuKnown;
    public Double windowSeconds;
    public Double cpuPercent;
    public List<String> gaps = List.of();
    public Scope scope = Scope.ALL;

    /** The masters with slots own equal ranges; the empty ones come last. */
    public MadeUpCluster(int mastersWithSlots, int emptyMasters) {
        masters = mastersWithSlots + emptyMasters;
        owners = FreshPacking.equalRanges(mastersWithSlots);
    }

    public MadeUpCluster put(int slot, long slotBytes, double slotRequests) {
        bytes[slot] = slotBytes;
        largestKeys[slot] = Math.min(slotBytes, 1000);
        requests[slot] = slotRequests;
        trafficKnown |= slotRequests > 0;
        return this;
    }

    public MadeUpCluster charge(int slot, double percent) {
        cpu[slot] = percent;
        cpuKnown = true;
        return this;
    }

    /** Spreads this much CPU evenly over all slots. */
    public MadeUpCluster chargeAll(double percent) {
        IntStream.range(0, Slots.COUNT).forEach(slot -> charge(slot, percent / Slots.COUNT));
        return this;
    }

    public MadeUpCluster fill(long slotBytes, double slotRequests) {
        IntStream.range(0, Slots.COUNT).forEach(slot -> put(slot, slotBytes, slotRequests));
        return this;
    }

    /** Heavy-tailed slots, on masters that differ up to fourfold, in bytes and requests independently. */
    public MadeUpCluster skewed(Random random, int slots, double tail, boolean withTraffic) {
        double[] byteScales = random.doubles(masters, 1, 4).toArray();
        double[] requestScales = random.doubles(masters, 1, 4).toArray();
        for (int i = 0; i < slots; i++) {
            int slot = slots == Slots.COUNT ? i : random.nextInt(Slots.COUNT);
            put(
                    slot,
                    Math.round(10_000 * byteScales[owners[slot]] * Math.pow(1 - random.nextDouble(), -tail)),
                    withTraffic ? requestScales[owners[slot]] * Math.pow(1 - random.nextDouble(), -tail) : 0);
        }
        return this;
    }

    public Survey survey() {
        List<SlotStats> slots = IntStream.range(0, Slots.COUNT)
                .filter(slot -> bytes[slot] > 0 || requests[slot] > 0)
                .mapToObj(slot -> new SlotStats(
                        slot,
                        "m" + owners[slot],
                        1 + bytes[slot] / 1000,
                        bytes[slot],
                        largestKeys[slot],
                        rates(requests[slot]).withCpu(cpuKnown ? cpu[slot] : null),
                        null))
                .toList();
        Map<Integer, List<Integer>> owned =
                IntStream.range(0, Slots.COUNT).boxed().collect(Collectors.groupingBy(slot -> owners[slot]));
        return new Survey(
                Instant.EPOCH,
                1,
                new Source(Source.Kind.LIVE, true, List.of()),
                scope,
                Limits.DEFAULT,
                gaps,
                List.of(),
                IntStream.range(0, masters)
                        .mapToObj(master -> shard(master, owned.getOrDefault(master, List.of())))
                        .toList(),
                new Heat(trafficKnown, windowSeconds, List.of(), List.of()),
                new Keyspace(List.of(), List.of(), List.of(), List.of(), 0, List.of(), List.of(), slots, List.of()),
                new Costs(
                        keyless.entrySet().stream()
                                .map(master -> new Cost(
                                        "m" + master.getKey(),
                                        "m" + master.getKey(),
                                        "KEYS",
                                        null,
                                        null,
                                        true,
                                        null,
                                        0,
                                        null,
                                        null,
                                        null,
                                        10,
                                        master.getValue(),
                                        master.getValue(),
                                        0))
                                .toList(),
                        null));
    }

    private ShardStats shard(int master, List<Integer> slots) {
        long held = slots.stream().mapToLong(slot -> bytes[slot]).sum();
        double commands = slots.stream().mapToDouble(slot -> cpu[slot]).sum() + keyless.getOrDefault(master, 0.0);
        double own = master == 0 ? sampling : 0;
        return new ShardStats(
                "m" + master,
                ShardStats.Status.COMPLETE,
                (long) slots.size(),
                held,
                new ShardStats.Server(null, null, held + overhead, maxMemories.get(master), "noeviction"),
                rates(slots.stream().mapToDouble(slot -> requests[slot]).sum()),
                new NodeLoad(
                        cpuKnown ? Double.valueOf(commands + own) : cpuPercent,
                        null,
                        null,
                        null,
                        null,
                        null,
                        null,
                        null,
                        null,
                        null,
                        null,
                        null,
                        List.of()),
                SlotSet.of(slots),
                ShardStats.Coverage.NONE,
                null,
                cpuKnown
                        ? new ShardStats.Accounts(
                                List.of(
                                        new CpuPart(CpuPart.Kind.COMMANDS, commands),
                                        new CpuPart(CpuPart.Kind.SAMPLING, own)),
                                List.of())
                        : ShardStats.Accounts.NONE,
                MemoryLedger.NONE,
                null);
    }

    private Rates rates(double perSec) {
        return trafficKnown ? new Rates(perSec, 0.0, perSec, 0.0, 0.0, null) : Rates.UNKNOWN;
    }

    /** Makes the moves, checking that each starts where its slot is. */
    public void apply(SlotPlan plan) {
        for (SlotPlan.Move move : plan.moves()) {
            if (!move.from().equals("m" + owners[move.slot()]) || move.from().equals(move.to())) {
                throw new AssertionError("Not a move from the slot's master: " + move);
            }
            owners[move.slot()] = Integer.parseInt(move.to().substring(1));
        }
    }

    public double[] byMaster(Balance measure) {
        double[] sums = new double[masters];
        IntStream.range(0, Slots.COUNT).forEach(slot -> sums[owners[slot]] += weight(measure, slot));
        return sums;
    }

    public double heaviest(Balance measure) {
        return Arrays.stream(byMaster(measure)).max().orElseThrow();
    }

    public double best(Balance measure) {
        return Math.max(
                Arrays.stream(byMaster(measure)).average().orElseThrow(),
                IntStream.range(0, Slots.COUNT)
                        .mapToDouble(slot -> weight(measure, slot))
                        .max()
                        .orElseThrow());
    }

    private double weight(Balance measure, int slot) {
        return measure == Balance.BYTES ? (double) bytes[slot] : measure == Balance.CPU ? cpu[slot] : requests[slot];
    }
}
