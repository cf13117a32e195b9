package dev.rkshard.heat.monitor;

import dev.rkshard.heat.source.OwnLoad;
import dev.rkshard.redis.Cluster;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Listens to one node with MONITOR for a part of each period, as far as the budget allows. */
final class MonitorBursts {
    static final double LINES_PER_SECOND = 20_000;
    static final double INPUT_BYTES_PER_SECOND = 1_000_000;

    /** Bursts overshoot a little, and the budget is to hold all the same. */
    private static final double BUDGET_USED = 0.9;
    /** Until a burst or INFO tells, the node is taken to be busy. */
    private static final double UNKNOWN_COST = 20;

    private static final double SHORTEST_SECONDS = 0.002;
    /** If traffic surges, a burst is dropped once it has used this many seconds' budget. */
    private static final double MOST_COST_PER_BURST = 0.5;
    /** A quiet server notices a timeout up to a tick late. */
    private static final Duration LATENESS = Duration.ofMillis(500);
    /** CLIENT SETNAME, INFO, MONITOR, and two to end it. */
    private static final int COMMANDS_PER_BURST = 5;

    private final Cluster cluster;
    private final Burst.Target target;
    private final RequestAssembler assembler;
    private final @Nullable BurstTimer timer;
    private final double wantedShare;
    private double secondsOwed;
    private double budgetLeft;
    private double measuredCost;
    private long bursts;
    private long broken;
    private long lines;
    private long outputBytes;
    private long unreadableLines;
    private double listenedSeconds;
    private @Nullable String stopped;

    /**
     * Without a timer, this process ends each burst.
     *
     * @param wantedShare the part of the time to listen for. It stays the same, so that a wave gets its due weight.
     */
    MonitorBursts(
            Cluster cluster,
            Burst.Target target,
            RequestAssembler assembler,
            @Nullable BurstTimer timer,
            double wantedShare) {
        this.cluster = cluster;
        this.target = target;
        this.assembler = assembler;
        this.timer = timer;
        this.wantedShare = wantedShare;
    }

    /** The seconds of budget that this much traffic uses up. */
    static double cost(double lines, double inputBytes) {
        return Math.max(lines / LINES_PER_SECOND, inputBytes / INPUT_BYTES_PER_SECOND) / BUDGET_USED;
    }

    /** Makes at most one burst, which opens a period of this length. */
    void listen(double period, Activity lately) {
        if (bursts == 0) {
            measuredCost = lately.inputBytes() == null ? UNKNOWN_COST : lately.costPerSecond();
        }
        double linesPerSecond = lately.commands() / lately.seconds();
        double costPerSecond = Math.max(measuredCost, cost(linesPerSecond, 0));
        secondsOwed += period * Math.min(wantedShare, 1 / Math.max(1, costPerSecond));
        budgetLeft = Math.min(budgetLeft, MOST_COST_PER_BURST) + period;
        if (budgetLeft <= 0 || (secondsOwed < SHORTEST_SECONDS && bursts > 0)) {
            return;
        }
        double seconds = Math.max(SHORTEST_SECONDS, Math.min(period, secondsOwed));
        long linesBefore = lines;
        double cost = burst(seconds);
        budgetLeft -= cost;
        measuredCost = Math.max(cost / seconds, (measuredCost + cost / seconds) / 2);
        // A saturated node ends a short burst late, which the next periods make up for.
        double lasted = linesPerSecond > LINES_PER_SECOND ? (lines - linesBefore) / linesPerSecond : seconds;
        secondsOwed = Math.min(0, secondsOwed - lasted);
    }

    /** Returns its cost. */
    private double burst(double seconds) {
        bursts++;
        try (Burst burst = new Burst(cluster, target, timer, Math.round(seconds * 1000), assembler::add)) {
            long start = System.nanoTime();
            double patience = seconds + (timer == null ? 0 : LATENESS.toMillis() / 1000.0);
            boolean open = true;
            while (open && secondsSince(start) < patience && burst.cost() < MOST_COST_PER_BURST) {
                open = burst.read(Duration.ofNanos((long) ((patience - secondsSince(start)) * 1e9)));
            }
            assembler.endOfBurst();
            boolean dropped = burst.cost() >= MOST_COST_PER_BURST;
            if (dropped
                    && burst.trouble() == null
                    && target.careful()
                    && burst.costOfOpenStep() > MOST_COST_PER_BURST / 2) {
                burst.giveUp("a script or transaction that overran a burst's budget, since MONITOR slows it down");
            }
            stopped = burst.gaveUp() ? burst.trouble() + MonitorGuard.OVERRIDE : burst.trouble();
            broken += dropped || stopped != null ? 1 : 0;
            lines += burst.lines();
            outputBytes += burst.outputBytes();
            unreadableLines += burst.unreadableLines();
            listenedSeconds += secondsSince(start);
            return burst.cost();
        }
    }

    private static double secondsSince(long nanos) {
        return (System.nanoTime() - nanos) / 1e9;
    }

    /** Why MONITOR must not be used on this node again, or null. */
    @Nullable
    String stopped() {
        return stopped;
    }

    /** What the bursts have added to the node's counters. */
    OwnLoad ownLoad() {
        return new OwnLoad(bursts * COMMANDS_PER_BURST, timer == null ? 0 : timer.ownReads(), outputBytes, bursts);
    }

    /** All that they have given so far. */
    MonitorCoverage.Sample sample() {
        return new MonitorCoverage.Sample(listenedSeconds, assembler.keyedLines(), lines, broken);
    }

    long unreadableLines() {
        return unreadableLines;
    }
}
