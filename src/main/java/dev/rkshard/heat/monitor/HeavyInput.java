package dev.rkshard.heat.monitor;

import dev.rkshard.base.Units;
import dev.rkshard.heat.source.AtomicRuns;
import dev.rkshard.redis.ServerInfo;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** What the last readings of INFO show of commands that are too heavy for MONITOR. Each reason is a lower-case clause. */
final class HeavyInput {
    /** The most that ordinary commands are taken to bring in on average. */
    private static final int ORDINARY_COMMAND_BYTES = 512;
    /** No write that a client sends is shorter. */
    private static final int SHORTEST_WRITE_BYTES = 24;

    private static final long HEAVY_TRANSACTION_BYTES = 2 * Units.MIB;
    private static final int MANY_WRITES = 900;
    /** INFO cannot show what a script makes up, so a node with a limit needs this much room for each of its writes. */
    private static final long ROOM_PER_WRITE = 16 * Units.KIB;

    private HeavyInput() {}

    /** The reason if large values were written in these stretches, up to this INFO, or null. */
    static @Nullable String largeWrites(List<Activity> stretches, ServerInfo info) {
        boolean buffered = MonitorHazards.hadLargeInput(info);
        // The node's own small commands set the measure, or many of them would hide a large one.
        double ordinary = stretches.stream()
                .filter(stretch -> stretch.commands() > 0 && stretches.size() > 1)
                .mapToDouble(stretch -> 1.5 * stretch.input() / stretch.commands())
                .reduce(ORDINARY_COMMAND_BYTES, Math::min);
        boolean large = stretches.stream().anyMatch(stretch -> {
            double unexplained = stretch.input() - stretch.commands() * ordinary;
            double carriers = buffered ? 1 : stretch.writes() + stretch.wideReads();
            return stretch.inputBytes() == null
                    ? buffered
                    : stretch.writes() > 0 && unexplained / carriers > MonitorHazards.LARGE_BYTES;
        });
        return large ? "INFO shows large writes and MONITOR would stall them" : null;
    }

    /** The reason if a script or transaction in these stretches carried many bytes, however short it was, or null. */
    static @Nullable String heavyStep(List<Activity> stretches, ServerInfo info) {
        List<Activity> plain = stretches.stream()
                .filter(stretch -> stretch.scripts().runs() == 0)
                .toList();
        Activity before = Activity.NONE;
        for (Activity stretch : stretches) {
            // A transaction's commands may have come in before the stretch in which it ran.
            Activity both = before.plus(stretch);
            double queued = excess(both, stretches, Activity::input)
                    / Math.max(1, both.transactions().runs());
            if (stretch.transactions().microsEach() >= AtomicRuns.NOTABLE_MICROS && queued >= HEAVY_TRANSACTION_BYTES) {
                return "INFO shows a transaction of about " + Units.bytes(queued) + ", which MONITOR would stall";
            }
            String script = stretch.scripts().runs() == 0 ? null : heavyScript(stretch, plain, info);
            if (script != null) {
                return script;
            }
            before = stretch;
        }
        return null;
    }

    private static @Nullable String heavyScript(Activity stretch, List<Activity> plain, ServerInfo info) {
        AtomicRuns scripts = stretch.scripts();
        double writes = Math.min(excess(stretch, plain, Activity::writes), scripts.mostCalls()) / scripts.runs();
        double input = excess(stretch, plain, Activity::input) / scripts.runs();
        // Writes that came with too few bytes are the script's, and each may repeat all of its arguments.
        boolean heavy = input < writes * SHORTEST_WRITE_BYTES
                && (writes * input >= MonitorHazards.HUGE_BYTES
                        || (writes >= MANY_WRITES
                                && !MonitorHazards.evictsAnyway(info)
                                && info.freeMemory() < writes * ROOM_PER_WRITE));
        return heavy
                ? "INFO shows a script of about " + Units.count(writes)
                        + " writes, whose values MONITOR would have to hold all at once"
                : null;
    }

    /** How much more of a figure a stretch has than the median of the others would give it. */
    private static double excess(Activity stretch, List<Activity> others, ToDoubleFunction<Activity> figure) {
        double[] rates = others.stream()
                .mapToDouble(other -> figure.applyAsDouble(other) / other.seconds())
                .sorted()
                .toArray();
        double usual = rates.length == 0 ? 0 : rates[(rates.length - 1) / 2];
        return Math.max(0, figure.applyAsDouble(stretch) - usual * stretch.seconds());
    }
}
