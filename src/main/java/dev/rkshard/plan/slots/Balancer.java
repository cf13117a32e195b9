package dev.rkshard.plan.slots;

import static dev.rkshard.plan.slots.RebalanceProblem.BYTES;
import static dev.rkshard.plan.slots.RebalanceProblem.LOAD;
import static dev.rkshard.plan.slots.RebalanceProblem.MEASURES;

import dev.rkshard.model.keys.Slots;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the lowest limits that some placement of the slots meets, down to the tolerance and no further. */
final class Balancer {
    static final double TOLERANCE = 0.05;

    /** Plans aim at this part of the tolerance, so that the next scan does not ask for a few more moves. */
    private static final double AIM = 0.8;

    /** A smaller gain, as a part of the load, is not worth any move. */
    private static final double LEAST_GAIN = 0.01;

    /** So many moves are made whatever they gain. */
    private static final int FEW_MOVES = 1000;

    /** To save moves, the heaviest master is left at most this far above the best possible. */
    static final double MOST_LEFT = 0.25;

    /** The number of looser limits that are tried in the search for a shorter plan. */
    private static final int STEPS = 12;

    private final RebalanceProblem problem;
    private final double[] now = new double[MEASURES];
    private final double[] aims = new double[MEASURES];
    private final double[] goals = new double[MEASURES];
    /** The measures that are to be evened out and are not even yet. */
    private final List<Integer> uneven = new ArrayList<>();

    private final Balance by;

    /** {@code loadTolerance} is wider than {@link #TOLERANCE} where traffic was thinly sampled. */
    Balancer(RebalanceProblem problem, Balance by, double loadTolerance) {
        this.problem = problem;
        this.by = by;
        for (int measure = 0; measure < MEASURES; measure++) {
            double tolerance = measure == BYTES ? TOLERANCE : loadTolerance;
            double fixed = problem.highest(problem.fixedLoads, measure);
            double floor = fixed > 1 + tolerance ? fixed : 1;
            now[measure] = problem.highest(problem.loads, measure);
            aims[measure] = floor * (1 + AIM * tolerance);
            goals[measure] = floor * (1 + tolerance);
            boolean wanted = by == Balance.BOTH || (by == Balance.BYTES) == (measure == BYTES);
            if (wanted && now[measure] > goals[measure] + RebalanceProblem.EPSILON) {
                uneven.add(measure);
            }
        }
    }

    /** Each slot's master. */
    int[] solve() {
        if (uneven.isEmpty()) {
            return problem.homes;
        }
        double[] ceilings = {Math.max(now[BYTES], goals[BYTES]), Math.max(now[LOAD], goals[LOAD])};
        int[] places = reachGoals(ceilings);
        if (places == null && by != Balance.BOTH) {
            // The measure that was not asked for gives way, but only now that it has to.
            ceilings[by == Balance.BYTES ? LOAD : BYTES] = Double.POSITIVE_INFINITY;
            places = reachGoals(ceilings);
        }
        return places != null ? places : comeClose(ceilings);
    }

    /**
     * Gives up the end of a long plan where it gains little: a move must remove one part in 16,384 of the imbalance. Filling a
     * new master with equal slots passes that, and evening out the crumbs after a few heavy slots does not.
     */
    int[] withoutSmallGains(int[] thorough) {
        if (problem.moves(thorough) <= FEW_MOVES) {
            return thorough;
        }
        double imbalance = excess(problem.homes);
        return looser(thorough, (1 + MOST_LEFT) / (1 + TOLERANCE))
                .min(Comparator.comparingDouble(
                        places -> excess(places) / imbalance + (double) problem.moves(places) / Slots.COUNT))
                .orElseThrow();
    }

    /** The most even placement that was found within this many moves. */
    int[] withinMoves(int[] thorough, long most) {
        if (problem.moves(thorough) <= most) {
            return thorough;
        }
        double widest = uneven.stream()
                .mapToDouble(measure -> now[measure] / goals[measure])
                .max()
                .orElseThrow();
        Stream<int[]> shorter = Stream.concat(looser(thorough, 1 + MOST_LEFT), looser(thorough, widest));
        return Stream.concat(Stream.of(problem.homes), shorter)
                .filter(places -> problem.moves(places) <= most)
                .min(Comparator.comparingDouble(this::excess).thenComparingInt(problem::moves))
                .orElseThrow();
    }

    /** The thorough placement, and those for limits up to {@code widest} times the goals. */
    private Stream<int[]> looser(int[] thorough, double widest) {
        double[][] reached = problem.loadsAfter(thorough);
        Stream<int[]> others = IntStream.rangeClosed(1, STEPS).boxed().flatMap(step -> {
            double factor = Math.pow(widest, (double) step / STEPS);
            double[] limits = new double[MEASURES];
            for (int measure = 0; measure < MEASURES; measure++) {
                double ceiling = Math.max(now[measure], goals[measure]);
                double wanted = uneven.contains(measure) ? Math.min(ceiling, factor * goals[measure]) : ceiling;
                limits[measure] = Math.max(problem.highest(reached, measure), wanted);
            }
            return Stream.ofNullable(within(limits));
        });
        return Stream.concat(Stream.of(thorough), others);
    }

    /** How far the heaviest masters are above the aims. */
    private double excess(int[] places) {
        double[][] loads = problem.loadsAfter(places);
        return uneven.stream()
                .mapToDouble(measure -> Math.max(0, problem.highest(loads, measure) - aims[measure]))
                .sum();
    }

    /** Tries the ways that move least first. */
    private int @Nullable [] within(double[] limits) {
        int[] places = Packing.within(problem, limits, Map.of());
        if (places == null) {
            Map<Integer, Integer> large = LargeSlots.place(problem, limits);
            places = large.isEmpty() ? null : Packing.within(problem, limits, large);
        }
        // SlotTrading moves much, which is worth it only where both measures were asked for.
        return places == null && by == Balance.BOTH ? SlotTrading.within(problem, limits) : places;
    }

    private int @Nullable [] reachGoals(double[] ceilings) {
        int[] places = within(with(ceilings, uneven, measure -> aims[measure]));
        return places != null ? places : within(with(ceilings, uneven, measure -> goals[measure]));
    }

    /** Lowers the worse measure first, and then each as far as it goes by itself. */
    private int[] comeClose(double[] ceilings) {
        Found found = lower(new Found(ceilings, problem.homes), uneven);
        if (uneven.size() > 1) {
            for (int measure : uneven) {
                found = lower(found, List.of(measure));
            }
        }
        return found.places;
    }

    private Found lower(Found start, List<Integer> measures) {
        Found found = start;
        double failed = 1;
        double met = measures.stream()
                .mapToDouble(measure -> start.limits[measure] / goals[measure])
                .max()
                .orElseThrow();
        double next = measures.size() < uneven.size() ? failed : Math.sqrt(failed * met);
        while (met > failed * (1 + 2 * LEAST_GAIN)) {
            double factor = next;
            double[] limits =
                    with(start.limits, measures, measure -> Math.min(start.limits[measure], factor * goals[measure]));
            int[] places = within(limits);
            if (places == null) {
                failed = factor;
            } else {
                met = factor;
                found = new Found(limits, places);
            }
            next = Math.sqrt(failed * met);
        }
        return found;
    }

    private static double[] with(double[] limits, List<Integer> measures, IntToDoubleFunction limit) {
        double[] changed = limits.clone();
        measures.forEach(measure -> changed[measure] = limit.applyAsDouble(measure));
        return changed;
    }

    /** Limits, and a placement that meets them. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Found(double[] limits, int[] places) {}
}
