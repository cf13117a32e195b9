package dev.rkshard.plan;

import static dev.rkshard.plan.Board.BYTES;
import static dev.rkshard.plan.Board.MEASURES;
import static dev.rkshard.plan.Board.REQUESTS;

import dev.rkshard.model.Slots;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One try at getting every master under given limits with cheap moves. Masters that are over shed slots into a pool.
 * The pool is placed largest first, and a slot that fits nowhere pushes others out. A placed slot stays, so this ends.
 */
final class Packing {
    private static final int POOLED = -2;

    /** Bounds the time spent on limits that cannot be met. */
    private static final int MOST_SLOTS_WEIGHED = 1_000_000;

    /** A master that has to make room makes up to this much more, for the slots that still wait. */
    private static final double SPARE_ROOM = 0.01;

    private record Offer(int slot, double value) {}

    private final Board board;
    private final double[][] capacities;
    private final int[] places;
    private final boolean[] settled = new boolean[Slots.COUNT];
    private final double[][] loads;
    private final double[][] settledLoads;
    private final PriorityQueue<Integer> pool;
    private final double[] pooled = new double[MEASURES];
    private int slotsWeighed;

    private Packing(Board board, double[] limits) {
        this.board = board;
        capacities = board.capacities(limits);
        places = board.homes.clone();
        loads = Board.copy(board.loads);
        settledLoads = Board.copy(board.fixedLoads);
        pool = new PriorityQueue<>(largestFirst());
    }

    /** Each slot's master, or null if no way was found. */
    static int @Nullable [] within(Board board, double[] limits) {
        int[] places = new Packing(board, limits).pack(Map.of());
        if (places != null) {
            return places;
        }
        Map<Integer, Integer> large = LargeSlots.place(board, limits);
        return large.isEmpty() ? null : new Packing(board, limits).pack(large);
    }

    private Comparator<Integer> largestFirst() {
        return Comparator.<Integer>comparingDouble(slot -> -board.size(slot)).thenComparingInt(slot -> slot);
    }

    private int @Nullable [] pack(Map<Integer, Integer> given) {
        given.forEach((slot, master) -> {
            board.add(slot, places[slot], loads, -1);
            settle(slot, master);
        });
        for (int master = 0; master < board.masters; master++) {
            if (!shed(master, 0)) {
                return null;
            }
        }
        while (!pool.isEmpty()) {
            int slot = pool.remove();
            pooled[BYTES] -= board.weights[BYTES][slot];
            pooled[REQUESTS] -= board.weights[REQUESTS][slot];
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
        undoNeedlessMoves();
        return places;
    }

    private void settle(int slot, int master) {
        places[slot] = master;
        settled[slot] = true;
        board.add(slot, master, loads, 1);
        board.add(slot, master, settledLoads, 1);
    }

    /** Pools the slots that remove most excess for their cost. Returns whether the master is then within its limits. */
    private boolean shed(int master, double spare) {
        if (isWithinLimits(master)) {
            return true;
        }
        double[] excess = new double[MEASURES];
        for (int measure = 0; measure < MEASURES; measure++) {
            double over = loads[measure][master] - capacities[measure][master];
            excess[measure] = over > 0 ? over + Math.min(spare, Math.max(0, pooled[measure])) : 0;
        }
        PriorityQueue<Offer> offers = new PriorityQueue<>((a, b) -> Double.compare(b.value(), a.value()));
        for (int slot : board.movable[master]) {
            if (places[slot] == master && !settled[slot]) {
                offers.add(new Offer(slot, value(slot, excess)));
            }
        }
        slotsWeighed += board.movable[master].length;
        while ((excess[BYTES] > 0 || excess[REQUESTS] > 0) && !offers.isEmpty()) {
            Offer offer = offers.remove();
            int slot = offer.slot();
            // Values only fall as the excess does, so one that still holds at the head of the queue is the best.
            double value = value(slot, excess);
            if (value > 0
                    && value < offer.value()
                    && !offers.isEmpty()
                    && value < 0.99 * offers.element().value()) {
                offers.add(new Offer(slot, value));
            } else if (value > 0) {
                places[slot] = POOLED;
                pool.add(slot);
                board.add(slot, master, loads, -1);
                for (int measure = 0; measure < MEASURES; measure++) {
                    pooled[measure] += board.weights[measure][slot];
                    excess[measure] = Math.max(0, excess[measure] - board.weights[measure][slot]);
                }
            }
        }
        return isWithinLimits(master);
    }

    private boolean isWithinLimits(int master) {
        return loads[BYTES][master] <= capacities[BYTES][master]
                && loads[REQUESTS][master] <= capacities[REQUESTS][master];
    }

    /** Requests that need not move count as a cost, since they take up room elsewhere. */
    private double value(int slot, double[] excess) {
        double bytes = board.weights[BYTES][slot];
        double requests = board.weights[REQUESTS][slot];
        return (Math.min(bytes, excess[BYTES]) + Math.min(requests, excess[REQUESTS]))
                / (bytes + board.costPerSlot + (excess[REQUESTS] > 0 ? 0 : requests));
    }

    /** Its own master if it fits there again, else the one that is lightest where the slot is heavy; or -1. */
    private int masterWithRoom(int slot) {
        if (board.fits(slot, board.homes[slot], loads, capacities)) {
            return board.homes[slot];
        }
        int chosen = -1;
        double least = Double.POSITIVE_INFINITY;
        for (int master = 0; master < board.masters; master++) {
            double crowding = loads[BYTES][master] * board.weights[BYTES][slot]
                    + loads[REQUESTS][master] * board.weights[REQUESTS][slot];
            if (crowding < least && board.fits(slot, master, loads, capacities)) {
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
        for (int master = 0; master < board.masters; master++) {
            double cost = master == board.homes[slot] ? 0 : board.weights[BYTES][slot];
            for (int measure = 0; measure < MEASURES; measure++) {
                cost += Math.max(
                        0, loads[measure][master] + board.weights[measure][slot] - capacities[measure][master]);
            }
            if (cost < least && board.fits(slot, master, settledLoads, capacities)) {
                chosen = master;
                least = cost;
            }
        }
        return chosen;
    }

    private void undoNeedlessMoves() {
        List<Integer> moved = IntStream.range(0, Slots.COUNT)
                .filter(slot -> places[slot] != board.homes[slot])
                .boxed()
                .sorted(largestFirst())
                .toList();
        boolean changed = true;
        while (changed) {
            changed = false;
            for (int slot : moved) {
                int home = board.homes[slot];
                if (places[slot] != home && board.fits(slot, home, loads, capacities)) {
                    board.add(slot, places[slot], loads, -1);
                    board.add(slot, home, loads, 1);
                    places[slot] = home;
                    changed = true;
                }
            }
        }
    }
}
