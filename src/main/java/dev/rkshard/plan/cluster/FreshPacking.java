package dev.rkshard.plan.cluster;

import dev.rkshard.model.keys.Slots;
import dev.rkshard.plan.SlotLoads;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;

/** Deals slots out to empty masters, largest first, to see how heavy the heaviest gets. */
public final class FreshPacking {
    private static final double OVERFLOW_PENALTY = 1000;

    private final double[] first;
    private final double[] second;
    private final int[] largestFirst;

    /** Evens out one measure. */
    FreshPacking(double[] weights) {
        this(weights, new double[Slots.COUNT]);
    }

    /** Evens out two at once, each given as a share of a master's capacity. */
    FreshPacking(double[] first, double[] second) {
        this.first = first;
        this.second = second;
        largestFirst = IntStream.range(0, Slots.COUNT)
                .filter(slot -> first[slot] + second[slot] > 0)
                .boxed()
                .sorted(Comparator.comparingDouble(slot -> -Math.max(first[slot], second[slot])))
                .mapToInt(slot -> slot)
                .toArray();
    }

    /** Each slot's master. */
    int[] deal(int masters) {
        int[] places = new int[Slots.COUNT];
        double[] firstLoads = new double[masters];
        double[] secondLoads = new double[masters];
        for (int slot : largestFirst) {
            double least = Double.POSITIVE_INFINITY;
            for (int master = 0; master < masters; master++) {
                double cost = strain(firstLoads[master], first[slot]) + strain(secondLoads[master], second[slot]);
                if (cost < least) {
                    least = cost;
                    places[slot] = master;
                }
            }
            firstLoads[places[slot]] += first[slot];
            secondLoads[places[slot]] += second[slot];
        }
        return places;
    }

    /** The rise in the load's fourth power, so that the fuller measure decides; far more where it would overflow. */
    private static double strain(double load, double added) {
        double after = (load + added) * (load + added);
        double before = load * load;
        return (after * after - before * before) * (after > 1 ? OVERFLOW_PENALTY : 1);
    }

    /** The ranges that redis-cli --cluster create gives. */
    public static int[] equalRanges(int masters) {
        int[] places = new int[Slots.COUNT];
        for (int master = 1; master < masters; master++) {
            Arrays.fill(places, (int) Math.round((double) master * Slots.COUNT / masters), Slots.COUNT, master);
        }
        return places;
    }

    static double heaviest(double[] weights, int[] places, int masters) {
        return SlotLoads.max(SlotLoads.byMaster(weights, places, masters));
    }
}
