package dev.rkshard.heat.monitor;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;

/** A node's last seconds, and whether they hold anything that MONITOR should explain. */
final class RecentActivity {
    private static final double KEPT_SECONDS = 2;

    private static final double BUSY_REQUESTS = 500;
    private static final double BUSY_CPU = 0.2;
    private static final double BUSY_BYTES = 2e6;
    static final double STRAINED_CPU = 0.5;
    private static final double STRAINED_BYTES = 10e6;

    private final Deque<Activity> stretches = new ArrayDeque<>();
    private Activity watched = Activity.NONE;
    private boolean everHeard;

    void add(Activity stretch) {
        watched = watched.plus(stretch);
        stretches.addLast(stretch);
        while (all().seconds() - stretches.getFirst().seconds() >= KEPT_SECONDS) {
            stretches.removeFirst();
        }
    }

    void clear() {
        stretches.clear();
        watched = Activity.NONE;
    }

    /** One stretch cannot tell load from one pipeline. */
    boolean isTooShort() {
        return stretches.size() < 2;
    }

    List<Activity> stretches() {
        return List.copyOf(stretches);
    }

    /** All that it has seen without a break, not only the last seconds. */
    Activity watched() {
        return watched;
    }

    void markHeard() {
        everHeard = true;
    }

    /** If so, what was slow on the node may have been slow because of MONITOR. */
    boolean wasEverHeard() {
        return everHeard;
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
    LoadLevel loadLevel(boolean wasBusy, double leastSeconds) {
        Activity all = all();
        // Large writes would not show, so only a walk can vouch for the node.
        if (all.seconds() == 0 || all.inputBytes() == null) {
            return LoadLevel.CALM;
        }
        double scale = wasBusy ? 2 : 1;
        double seconds = Math.max(all.seconds(), leastSeconds);
        double cpu = scale * requireNonNullElse(all.cpuSeconds(), 0.0) / seconds;
        double output = scale * requireNonNullElse(all.outputBytes(), 0.0) / seconds;
        if (cpu >= STRAINED_CPU || output >= STRAINED_BYTES) {
            return LoadLevel.STRAINED;
        }
        double load = Math.max(
                scale * lastingRequestRate() / BUSY_REQUESTS,
                Math.max(cpu / BUSY_CPU, Math.max(output, scale * all.inputBytes() / seconds) / BUSY_BYTES));
        return load >= 2 * scale ? LoadLevel.BUSY : load >= 1 ? LoadLevel.BARELY_BUSY : LoadLevel.CALM;
    }

    /** Without the fullest stretch, which may be one pipeline; or that of a wave that has filled the last two. */
    private double lastingRequestRate() {
        if (isTooShort()) {
            return 0;
        }
        List<Activity> each = stretches();
        Activity rest = each.stream()
                .sorted(Comparator.comparingDouble(stretch -> -rate(stretch)))
                .skip(1)
                .reduce(Activity.NONE, Activity::plus);
        return Math.max(rate(rest), Math.min(rate(last()), rate(each.get(each.size() - 2))) / 2);
    }

    private static double rate(Activity stretch) {
        return stretch.requests() / stretch.seconds();
    }
}
