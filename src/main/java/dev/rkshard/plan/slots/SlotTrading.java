package dev.rkshard.plan.slots;

import static dev.rkshard.plan.slots.RebalanceProblem.BYTES;
import static dev.rkshard.plan.slots.RebalanceProblem.LOAD;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Evens out both measures where masters have to trade many slots, as when one has only large, idle slots and another only
 * small, busy ones. It lowers the sum of the squares of all excesses, by the moves that gain most for their bytes first.
 * That sum is convex, so with small slots the descent has nowhere to get stuck; for larger ones there are swaps.
 */
final class SlotTrading {
    /** Excess counts from this far below a limit, or the descent would only creep up to it. */
    private static final double MARGIN = 0.03;

    private static final double LEAST_GAIN = 1e-13;
    private static final int MOST_STEPS = 10_000_000;

    private final RebalanceProblem problem;
    private final double[][] capacities;
    private final double[][] loads;
    private final int[] places;
    private final int[] slots;
    private int steps;

    private SlotTrading(RebalanceProblem problem, double[] limits) {
        this.problem = problem;
        capacities = problem.capacities(limits);
        loads = RebalanceProblem.copy(problem.loads);
        places = problem.homes.clone();
        slots = Arrays.stream(problem.movable).flatMapToInt(Arrays::stream).toArray();
    }

    /** Each slot's master, or null if no way was found. */
    static int @Nullable [] within(RebalanceProblem problem, double[] limits) {
        return new SlotTrading(problem, limits).descend();
    }

    private int @Nullable [] descend() {
        double least = Double.POSITIVE_INFINITY;
        for (int over = masterOverLimit(); over >= 0; over = masterOverLimit()) {
            double best = sweep(least);
            if (steps > MOST_STEPS || (best == 0 && !swapFrom(over))) {
                return null;
            }
            least = best / 2;
        }
        problem.undoNeedlessMoves(places, loads, capacities);
        return places;
    }

    private int masterOverLimit() {
        for (int master = 0; master < problem.masters; master++) {
            if (!RebalanceProblem.isWithin(master, loads, capacities)) {
                return master;
            }
        }
        return -1;
    }

    /** Makes each move that gains at least this much for its cost. Returns the best such ratio that it saw. */
    private double sweep(double least) {
        double best = 0;
        steps += slots.length;
        for (int slot : slots) {
            double bytes = problem.weights[BYTES][slot];
            double load = problem.weights[LOAD][slot];
            double cost = bytes + problem.costPerSlot;
            double relief = -change(places[slot], -bytes, -load);
            if (relief / cost <= Math.min(least, best)) {
                continue;
            }
            int target = -1;
            double gain = LEAST_GAIN;
            steps += problem.masters;
            for (int master = 0; master < problem.masters; master++) {
                double net = relief - change(master, bytes, load);
                if (net > gain && master != places[slot]) {
                    target = master;
                    gain = net;
                }
            }
            if (target >= 0) {
                best = Math.max(best, gain / cost);
                if (gain / cost >= least) {
                    move(slot, target);
                }
            }
        }
        return best;
    }

    private boolean swapFrom(int master) {
        for (int slot : slots) {
            if (places[slot] != master || steps > MOST_STEPS) {
                continue;
            }
            int partner = -1;
            double gain = LEAST_GAIN;
            steps += slots.length;
            for (int other : slots) {
                double bytes = problem.weights[BYTES][slot] - problem.weights[BYTES][other];
                double load = problem.weights[LOAD][slot] - problem.weights[LOAD][other];
                double net = -change(master, -bytes, -load) - change(places[other], bytes, load);
                if (net > gain && places[other] != master) {
                    partner = other;
                    gain = net;
                }
            }
            if (partner >= 0) {
                move(slot, places[partner]);
                move(partner, master);
                return true;
            }
        }
        return false;
    }

    private void move(int slot, int master) {
        problem.add(slot, places[slot], loads, -1);
        problem.add(slot, master, loads, 1);
        places[slot] = master;
    }

    /** What adding this load to a master does to the sum. */
    private double change(int master, double bytes, double load) {
        return squareChange(loads[BYTES][master] - capacities[BYTES][master] + MARGIN, bytes)
                + squareChange(loads[LOAD][master] - capacities[LOAD][master] + MARGIN, load);
    }

    private static double squareChange(double excess, double added) {
        double before = excess > 0 ? excess : 0;
        double after = excess + added > 0 ? excess + added : 0;
        return after * after - before * before;
    }
}
