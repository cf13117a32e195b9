package dev.rkshard.heat;

import dev.rkshard.redis.Cluster;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Listens to one node with MONITOR for one window, as much of the time as the budget allows. */
final class MonitorBursts {
    static final double LINES_PER_SECOND = 20_000;
    static final double INPUT_BYTES_PER_SECOND = 1_000_000;

    /** Bursts overshoot a little, and the budget is to hold all the same. */
    private static final double BUDGET_USED = 0.9;
    /** A busy node gets a burst about this often, and a quiet one bursts of this length back to back. */
    private static final double PERIOD_SECONDS = 0.15;

    private static final double SHORTEST_SECONDS = 0.002;
    /** If traffic surges, a burst is dropped once it has used this many seconds' budget. */
    private static final double MOST_COST_PER_BURST = 0.5;
    /** A quiet server notices a timeout up to a tick late. */
    private static final Duration LATENESS = Duration.ofMillis(500);

    private final Cluster cluster;
    private final Burst.Target target;
    private final RequestAssembler assembler;
    private final @Nullable BurstTimer timer;
    private long lines;
    private long inputBytes;
    private long unreadableLines;
    private double listenedSeconds;
    private @Nullable String stopped;

    /** Without a timer, this process ends each burst. */
    MonitorBursts(Cluster cluster, Burst.Target target, RequestAssembler assembler, @Nullable BurstTimer timer) {
        this.cluster = cluster;
        this.target = target;
        this.assembler = assembler;
        this.timer = timer;
    }

    /** The seconds of budget that this much traffic uses up. */
    static double cost(double lines, double inputBytes) {
        return Math.max(lines / LINES_PER_SECOND, inputBytes / INPUT_BYTES_PER_SECOND) / BUDGET_USED;
    }

    /**
     * Returns at the end of the time, or early once it has {@link #stopped}.
     *
     * @param expectedCost the cost of listening for one second, as far as it is known
     */
    void listen(double seconds, double expectedCost) {
        long start = System.nanoTime();
        double costPerSecond = expectedCost;
        while (stopped == null) {
            double spent = cost((double) lines, (double) inputBytes);
            if (!cluster.cancellation()
                    .sleep(Duration.ofNanos((long) ((Math.min(spent, seconds) - secondsSince(start)) * 1e9)))) {
                return;
            }
            double left = seconds - secondsSince(start);
            if (left < 10 * SHORTEST_SECONDS) {
                return;
            }
            // Varying the length also varies the gaps, so that bursts do not fall in step with periodic work.
            double period =
                    Math.min(left, PERIOD_SECONDS * ThreadLocalRandom.current().nextDouble(0.5, 1.5));
            double listened = burst(Math.max(SHORTEST_SECONDS, period / Math.max(1, costPerSecond)));
            double measured = (cost((double) lines, (double) inputBytes) - spent) / listened;
            costPerSecond = Math.max(measured, (costPerSecond + measured) / 2);
        }
    }

    private double burst(double seconds) {
        try (Burst burst = new Burst(cluster, target, timer, Math.round(seconds * 1000), assembler::add)) {
            long start = System.nanoTime();
            double patience = seconds + (timer == null ? 0 : LATENESS.toMillis() / 1000.0);
            boolean open = true;
            while (open
                    && secondsSince(start) < patience
                    && cost((double) burst.lines(), (double) burst.inputBytes()) < MOST_COST_PER_BURST) {
                open = burst.read(Duration.ofNanos((long) ((patience - secondsSince(start)) * 1e9)));
            }
            assembler.endOfBurst();
            stopped = burst.trouble();
            lines += burst.lines();
            inputBytes += burst.inputBytes();
            unreadableLines += burst.unreadableLines();
            listenedSeconds += secondsSince(start);
            return Math.max(SHORTEST_SECONDS, Math.min(secondsSince(start), seconds));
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

    long unreadableLines() {
        return unreadableLines;
    }

    double listenedSeconds() {
        return listenedSeconds;
    }
}
