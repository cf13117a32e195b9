package dev.rkshard.heat;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayDeque;
import java.util.Deque;

/** A node's last seconds, and whether they hold anything that MONITOR should explain. */
final class RecentActivity {
    private static final double KEPT_SECONDS = 2;

    private static final double BUSY_REQUESTS = 500;
    private static final double BUSY_CPU = 0.2;
    private static final double BUSY_BYTES = 2e6;
    private static final double STRAINED_CPU = 0.5;
    private static final double STRAINED_BYTES = 10e6;

    private final Deque<Activity> stretches = new ArrayDeque<>();

    void add(Activity stretch) {
        stretches.addLast(stretch);
        while (all().seconds() - stretches.getFirst().seconds() >= KEPT_SECONDS) {
            stretches.removeFirst();
        }
    }

    void clear() {
        stretches.clear();
    }

    boolean isEmpty() {
        return stretches.isEmpty();
    }

    Activity all() {
        return stretches.stream().reduce(Activity.NONE, Activity::plus);
    }

    Activity last() {
        return stretches.isEmpty() ? Activity.NONE : stretches.getLast();
    }

    /**
     * How much there is to explain.
     *
     * @param wasBusy a busy node stays so down to half the limits, so that one at a limit is not heard in scraps
     * @param leastSeconds one slow command or large reply is spread over this long, so that it does not pass for load
     */
    Demand demand(boolean wasBusy, double leastSeconds) {
        Activity all = all();
        // Large writes would not show, so only a walk can vouch for the node.
        if (all.seconds() == 0 || all.inputBytes() == null) {
            return Demand.CALM;
        }
        double scale = wasBusy ? 2 : 1;
        double seconds = Math.max(all.seconds(), leastSeconds);
        double cpu = scale * requireNonNullElse(all.cpuSeconds(), 0.0) / seconds;
        double output = scale * requireNonNullElse(all.outputBytes(), 0.0) / seconds;
        if (cpu >= STRAINED_CPU || output >= STRAINED_BYTES) {
            return Demand.STRAINED;
        }
        boolean surge = last().requests() >= 2 * BUSY_REQUESTS * last().seconds();
        return surge
                        || scale * all.requests() >= BUSY_REQUESTS * all.seconds()
                        || cpu >= BUSY_CPU
                        || Math.max(output, scale * all.inputBytes() / seconds) >= BUSY_BYTES
                ? Demand.BUSY
                : Demand.CALM;
    }
}
