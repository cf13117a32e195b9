package dev.rkshard.plan.slots;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Places the large slots by backtracking, each on its own master if it can be. Small slots fill any gaps, so when a
 * greedy packing fails, it is these that were put badly.
 */
final class LargeSlots {
    /** A slot below the tolerance always fits on the lightest master. */
    static final double LARGE = 0.04;

    private static final int MOST_SLOTS = 1000;
    private static final int MOST_STEPS = 500_000;

    private final RebalanceProblem problem;
    private final double[][] capacities;
    private final double[][] loads;
    private final List<Integer> slots;
    private final Map<Integer, Integer> places = new TreeMap<>();
    private int steps;

    private LargeSlots(RebalanceProblem problem, double[] limits) {
        this.problem = problem;
        capacities = problem.capacities(limits);
        loads = RebalanceProblem.copy(problem.fixedLoads);
        slots = Arrays.stream(problem.movable)
                .flatMapToInt(Arrays::stream)
                .filter(slot -> problem.size(slot) > LARGE)
                .boxed()
                .sorted(problem.largestFirst())
                .limit(MOST_SLOTS)
                .toList();
    }

    /** The master of each large slot; empty if there are none, or no way was found. */
    static Map<Integer, Integer> place(RebalanceProblem problem, double[] limits) {
        LargeSlots search = new LargeSlots(problem, limits);
        return search.placeFrom(0) ? search.places : Map.of();
    }

    private boolean placeFrom(int index) {
        if (index == slots.size()) {
            return true;
        }
        int slot = slots.get(index);
        for (int offset = 0; offset < problem.masters && steps++ < MOST_STEPS; offset++) {
            int master = (problem.homes[slot] + offset) % problem.masters;
            if (problem.fits(slot, master, loads, capacities)) {
                problem.add(slot, master, loads, 1);
                if (placeFrom(index + 1)) {
                    places.put(slot, master);
                    return true;
                }
                problem.add(slot, master, loads, -1);
            }
        }
        return false;
    }
}
