package dev.rkshard.plan.slots;

import static dev.rkshard.plan.slots.RebalanceProblem.BYTES;
import static dev.rkshard.plan.slots.RebalanceProblem.LOAD;
import static dev.rkshard.plan.slots.RebalanceProblem.MEASURES;

import dev.rkshard.model.keys.Slots;
import java.util.Map;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * One try at getting every master under given limits with cheap moves. Masters that are over shed slots into a pool.
 * The pool is placed largest first, and a slot that fits nowhere pushes others out. A placed slot stays, so this ends.
 */
final class Packing {
    private static final int POOLED = -2;

    /** Bounds the time spent on limits that cannot be met. */
    private static final int MOST_SLOTS_WEIGHED = 500_000;

    /** A master that has to make room makes up to this much more, for the slots that still wait. */
    private static final double SPARE_ROOM = 0.01;

    /** The last slot that a master sheds may overshoot by this part of its whole excess, to save many small moves. */
    private static final double LEEWAY = 0.05;

    private record Offer(int slot, double value) {}

    private final RebalanceProblem problem;
    private final double[][] capacities;
    private final int[] places;
    private final boolean[] settled = new boolean[Slots.COUNT];
    private final double[][] loads;
    private final double[][] settledLoads;
    private final PriorityQueue<Integer> pool;
    private final double[] pooled = new double[MEASURES];
    private int slotsWeighed;

    private Packing(RebalanceProblem problem, double[] limits) {
        this.problem = problem;
        capacities = problem.capacities(limits);
        places = problem.homes.clone();
        loads = RebalanceProblem.copy(problem.loads);
        settledLoads = RebalanceProblem.copy(problem.fixedLoads);
        pool = new PriorityQueue<>(problem.largestFirst());
    }

    /** Each slot's master, or null if no way was found. The {@code given} slots go to the given masters. */
    static int @Nullable [] within(RebalanceProblem problem, double[] limits, Map<Integer, Integer> given) {
        return new Packing(problem, limits).pack(given);
    }

    private int @Nullable [] pack(Map<Integer, Integer> given) {
        given.forEach((slot, master) -> {
            problem.add(slot, places[slot], loads, -1);
            settle(slot, master);
        });
        for (int master = 0; master < problem.masters; master++) {
            if (!shed(master, 0)) {
                return null;
            }
        }
        while (!pool.isEmpty()) {
            int slot = pool.remove();
            pooled[BYTES] -= problem.weights[BYTES][slot];
            pooled[LOAD] -= problem.weights[LOAD][slot];
            int master = masterWithRoom(slot);
            master = master >= 0 ? master : cheapestToClear(slot);
            if (master < 0 || slotsWeighed > MOST_SLOTS_WEIGHED) {
                return null;
            }
            settle(slot, master);
            if (!shed(master, SPARE_ROOM)) {
                return null;
            }
        }
        problem.undoNeedlessMoves(places, loads, capacities);
        return places;
    }

    private void settle(int slot, int master) {
        places[slot] = master;
        settled[slot] = true;
        problem.add(slot, master, loads, 1);
        problem.add(slot, master, settledLoads, 1);
    }

    /** Pools the slots that remove most excess for their cost. Returns whether the master is then within its limits. */
    private boolean shed(int master, double spare) {
        if (RebalanceProblem.isWithin(master, loads, capacities)) {
            return true;
        }
        double[] excess = new double[MEASURES];
        for (int measure = 0; measure < MEASURES; measure++) {
            double over = loads[measure][master] - capacities[measure][master];
            excess[measure] = over > 0 ? over + Math.min(spare, Math.max(0, pooled[measure])) : 0;
        }
        double leeway = LEEWAY * excess[BYTES];
        PriorityQueue<Offer> offers = new PriorityQueue<>((a, b) -> Double.compare(b.value(), a.value()));
        for (int slot : problem.movable[master]) {
            if (places[slot] == master && !settled[slot]) {
                offers.add(new Offer(slot, value(slot, excess, leeway)));
            }
        }
        slotsWeighed += problem.movable[master].length;
        while ((excess[BYTES] > 0 || excess[LOAD] > 0) && !offers.isEmpty()) {
            Offer offer = offers.remove();
            int slot = offer.slot();
            // Values only fall as the excess does, so one that still holds at the head of the queue is the best.
            double value = value(slot, excess, leeway);
            if (value > 0
                    && value < offer.value()
                    && !offers.isEmpty()
                    && value < 0.99 * offers.element().value()) {
                offers.add(new Offer(slot, value));
            } else if (value > 0) {
                places[slot] = POOLED;
                pool.add(slot);
                problem.add(slot, master, loads, -1);
                for (int measure = 0; measure < MEASURES; measure++) {
                    pooled[measure] += problem.weights[measure][slot];
                    excess[measure] = Math.max(0, excess[measure] - problem.weights[measure][slot]);
                }
            }
        }
        return RebalanceProblem.isWithin(master, loads, capacities);
    }

    /** Load that need not move counts as a cost, since it takes up room elsewhere. */
    private double value(int slot, double[] excess, double leeway) {
        double bytes = problem.weights[BYTES][slot];
        double load = problem.weights[LOAD][slot];
        double usefulBytes = Math.min(bytes, excess[BYTES]);
        return (usefulBytes + Math.min(load, excess[LOAD]))
                / (Math.max(usefulBytes, bytes - leeway) + problem.costPerSlot + (excess[LOAD] > 0 ? 0 : load));
    }

    /** Its own master if it fits there again, else the one that is lightest where the slot is heavy; or -1. */
    private int masterWithRoom(int slot) {
        if (problem.fits(slot, problem.homes[slot], loads, capacities)) {
            return problem.homes[slot];
        }
        int chosen = -1;
        double least = Double.POSITIVE_INFINITY;
        for (int master = 0; master < problem.masters; master++) {
            double crowding = loads[BYTES][master] / problem.sizes[master] * problem.weights[BYTES][slot]
                    + loads[LOAD][master] * problem.weights[LOAD][slot];
            if (crowding < least && problem.fits(slot, master, loads, capacities)) {
                chosen = master;
                least = crowding;
            }
        }
        return chosen;
    }

    /** The master where least has to move for the slot to fit, the slot itself included; or -1. */
    private int cheapestToClear(int slot) {
        int chosen = -1;
        double least = Double.POSITIVE_INFINITY;
        for (int master = 0; master < problem.masters; master++) {
            // Sending a small slot back would only push out another like it, so that is the last resort.
            double staying = problem.size(slot) > LargeSlots.LARGE ? 0 : MEASURES;
            double cost = master == problem.homes[slot] ? staying : problem.weights[BYTES][slot];
            for (int measure = 0; measure < MEASURES; measure++) {
                cost += Math.max(
                        0, loads[measure][master] + problem.weights[measure][slot] - capacities[measure][master]);
            }
            if (cost < least && problem.fits(slot, master, settledLoads, capacities)) {
                chosen = master;
                least = cost;
            }
        }
        return chosen;
    }
}
