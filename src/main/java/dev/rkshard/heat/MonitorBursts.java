package dev.rkshard.heat;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rkshard.model.Address;
import dev.rkshard.redis.Cluster;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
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
    private final Address node;
    private final RequestAssembler assembler;
    private final @Nullable BurstTimer timer;
    private final boolean stopAtLargeLine;
    private final byte[] chunk = new byte[16 * 1024];
    private long lines;
    private long inputBytes;
    private long unreadableLines;
    private double listenedSeconds;
    private boolean acknowledged;
    private @Nullable String stopped;

    /** Without a timer, this process ends each burst. */
    MonitorBursts(
            Cluster cluster,
            Address node,
            RequestAssembler assembler,
            @Nullable BurstTimer timer,
            boolean stopAtLargeLine) {
        this.cluster = cluster;
        this.node = node;
        this.assembler = assembler;
        this.timer = timer;
        this.stopAtLargeLine = stopAtLargeLine;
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
        try (NodeConnection monitor = cluster.open(node)) {
            long millis = Math.round(seconds * 1000);
            if (timer != null) {
                timer.start(monitor, millis);
            } else {
                monitor.send(ReadCommand.MONITOR);
            }
            long start = System.nanoTime();
            double patience = seconds + (timer == null ? 0 : LATENESS.toMillis() / 1000.0);
            double mostCost = cost((double) lines, (double) inputBytes) + MOST_COST_PER_BURST;
            LineSplitter splitter = new LineSplitter(this::line);
            acknowledged = false;
            while (stopped == null
                    && secondsSince(start) < patience
                    && cost((double) lines, (double) inputBytes) < mostCost) {
                int count = monitor.readRaw(chunk, Duration.ofNanos((long) ((patience - secondsSince(start)) * 1e9)));
                if (count < 0) {
                    break;
                }
                splitter.feed(chunk, count);
                checkLength(splitter.openLineLength());
            }
            assembler.endOfBurst();
            listenedSeconds += secondsSince(start);
            return Math.max(SHORTEST_SECONDS, Math.min(secondsSince(start), seconds));
        }
    }

    private void line(byte[] bytes, int length, long fullLength) {
        if (!acknowledged) {
            acknowledged = true;
            if (bytes[0] == '-') {
                boolean denied =
                        Reply.ofError(new String(bytes, 1, length - 1, UTF_8)).isCommandDenied();
                stopped = denied ? "MONITOR is not available to this user" : "the node refused MONITOR";
            }
            return;
        }
        checkLength(fullLength);
        // The short lines are the replies to WAIT and QUIT.
        if (stopped == null && length > 8) {
            MonitorLine line = MonitorLine.parse(bytes, length, fullLength);
            lines++;
            if (line == null) {
                unreadableLines++;
                inputBytes += fullLength;
            } else {
                inputBytes += line.inputBytes();
                assembler.add(line);
            }
        }
    }

    private void checkLength(long lineLength) {
        if (stopAtLargeLine && lineLength > LineSplitter.LONGEST_KEPT) {
            stopped = "stopped at a line over 256 KiB, since MONITOR stalls large writes";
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
