package dev.rkshard.plan.slots;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.model.keys.Slots;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.plan.SlotLoads;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The balancing problem. Both measures are scaled so that the best possible heaviest master carries 1. */
final class RebalanceProblem {
    static final int BYTES = 0;

    /** CPU or requests. */
    static final int LOAD = 1;

    static final int MEASURES = 2;

    /** Absorbs the rounding of sums. */
    static final double EPSILON = 1e-12;

    /** A cache that evicts is meant to be full, so it may still take this many times what it holds. */
    private static final double CACHE_GROWTH = 1.05;

    /** Opening and closing a slot takes about as long as carrying this much. */
    private static final double SLOT_BYTES = 64 * Units.KIB;

    final int masters;
    final int[] homes;
    /** By measure and slot. */
    final double[][] weights;
    /** By measure and master, before any move. */
    final double[][] loads;
    /** The same for the slots that must stay. */
    final double[][] fixedLoads;
    /** By master, its slots that may move. */
    final int[][] movable;
    /** What moving a slot costs besides its bytes, which makes one large slot better than many small ones. */
    final double costPerSlot;

    /** By master, how many bytes it should hold where one of the mean size holds 1. */
    final double[] sizes;

    private final double[] room;
    private final double[] unslotted;

    /**
     * The load is CPU or requests.
     *
     * @param load by slot
     * @param staying by master, the load that belongs to no slot
     * @param best the least load that the busiest master can end with
     */
    RebalanceProblem(SlotLoads slots, double[] load, double[] staying, double best, long maxKeyBytes) {
        masters = slots.masters.size();
        homes = slots.owners;
        sizes = slots.sizes;
        double byteUnit = Math.max(1, slots.bestBytes());
        double loadUnit = Math.max(EPSILON, best);
        unslotted = Arrays.stream(staying).map(part -> part / loadUnit).toArray();
        weights = new double[][] {
            Arrays.stream(slots.bytes).map(bytes -> bytes / byteUnit).toArray(),
            Arrays.stream(load).map(rate -> rate / loadUnit).toArray()
        };
        loads = loadsAfter(homes);
        Map<Integer, List<Integer>> owned =
                IntStream.range(0, Slots.COUNT).boxed().collect(Collectors.groupingBy(slot -> homes[slot]));
        movable = new int[masters][];
        room = new double[masters];
        int[] fixedHomes = homes.clone();
        for (int master = 0; master < masters; master++) {
            // A master that loses its last slot turns into a replica, so its lightest one stays.
            movable[master] = owned.getOrDefault(master, List.of()).stream()
                    .sorted(Comparator.comparingDouble(this::size))
                    .skip(1)
                    .filter(slot ->
                            size(slot) > 0 && slots.largestKeys[slot] <= maxKeyBytes && !slots.stranded.contains(slot))
                    .mapToInt(slot -> slot)
                    .toArray();
            Arrays.stream(movable[master]).forEach(slot -> fixedHomes[slot] = SlotLoads.NO_OWNER);
            room[master] = room(slots.masters.get(master), loads[BYTES][master] * byteUnit) / byteUnit;
        }
        fixedLoads = loadsAfter(fixedHomes);
        double[] filled = Arrays.stream(weights[BYTES])
                .filter(bytes -> bytes > 0)
                .sorted()
                .toArray();
        costPerSlot = filled.length == 0
                ? 1
                : Math.max(filled[filled.length / 2] / 2, Math.min(LargeSlots.LARGE, SLOT_BYTES / byteUnit));
    }

    /** The most bytes of keys that the master may end with. */
    static double room(ShardStats master, double held) {
        ShardStats.Server server = master.server();
        if (server.maxMemory() == null) {
            return Double.POSITIVE_INFINITY;
        }
        double used = server.usedMemory() == null ? held : (double) server.usedMemory();
        boolean cache = requireNonNullElse(server.evictionPolicy(), "").startsWith("allkeys-");
        return Math.max(held * (cache ? CACHE_GROWTH : 1), held + SlotLoads.FULL * server.maxMemory() - used);
    }

    /** The heaviest master's load; in bytes, for its size. */
    double highest(double[][] carried, int measure) {
        return measure == BYTES ? SlotLoads.fullest(carried[BYTES], sizes) : SlotLoads.max(carried[measure]);
    }

    double[][] loadsAfter(int[] places) {
        double[][] carried = {new double[masters], unslotted.clone()};
        IntStream.range(0, Slots.COUNT)
                .filter(slot -> places[slot] != SlotLoads.NO_OWNER)
                .forEach(slot -> add(slot, places[slot], carried, 1));
        return carried;
    }

    int moves(int[] places) {
        return (int) IntStream.range(0, Slots.COUNT)
                .filter(slot -> places[slot] != homes[slot])
                .count();
    }

    double size(int slot) {
        return Math.max(weights[BYTES][slot], weights[LOAD][slot]);
    }

    /** By measure and master, the most that it may carry under these limits. */
    double[][] capacities(double[] limits) {
        return new double[][] {
            IntStream.range(0, masters)
                    .mapToDouble(master -> Math.min(room[master], limits[BYTES] * sizes[master]) + EPSILON)
                    .toArray(),
            Arrays.stream(room).map(unused -> limits[LOAD] + EPSILON).toArray()
        };
    }

    boolean fits(int slot, int master, double[][] carried, double[][] capacities) {
        return carried[BYTES][master] + weights[BYTES][slot] <= capacities[BYTES][master]
                && carried[LOAD][master] + weights[LOAD][slot] <= capacities[LOAD][master];
    }

    /** Adds the slot to a master's load, or with a sign of -1 takes it off. */
    void add(int slot, int master, double[][] carried, int sign) {
        carried[BYTES][master] += sign * weights[BYTES][slot];
        carried[LOAD][master] += sign * weights[LOAD][slot];
    }

    static boolean isWithin(int master, double[][] carried, double[][] capacities) {
        return carried[BYTES][master] <= capacities[BYTES][master] && carried[LOAD][master] <= capacities[LOAD][master];
    }

    Comparator<Integer> largestFirst() {
        return Comparator.<Integer>comparingDouble(slot -> -size(slot)).thenComparingInt(slot -> slot);
    }

    /** Sends back every slot for which its own master has room after all. */
    void undoNeedlessMoves(int[] places, double[][] carried, double[][] capacities) {
        List<Integer> moved = IntStream.range(0, Slots.COUNT)
                .filter(slot -> places[slot] != homes[slot])
                .boxed()
                .sorted(largestFirst())
                .toList();
        boolean changed = true;
        while (changed) {
            changed = false;
            for (int slot : moved) {
                if (places[slot] != homes[slot] && fits(slot, homes[slot], carried, capacities)) {
                    add(slot, places[slot], carried, -1);
                    add(slot, homes[slot], carried, 1);
                    places[slot] = homes[slot];
                    changed = true;
                }
            }
        }
    }

    static double[][] copy(double[][] loads) {
        return new double[][] {loads[BYTES].clone(), loads[LOAD].clone()};
    }
}
