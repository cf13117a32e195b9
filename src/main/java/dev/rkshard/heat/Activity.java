package dev.rkshard.heat;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/**
 * What a node did in a stretch of time, in the few figures that decide whether to listen. Null is "INFO does not say".
 *
 * @param requests what its clients sent; on a replica, their reads
 * @param commands all that MONITOR would have shown
 */
record Activity(
        double seconds,
        double requests,
        double commands,
        double writes,
        @Nullable Double inputBytes,
        @Nullable Double outputBytes,
        @Nullable Double cpuSeconds) {
    static final Activity NONE = new Activity(0, 0, 0, 0, 0.0, 0.0, 0.0);

    static Activity of(InfoDelta delta, CommandTable table, boolean replica) {
        double commands = delta.growth("total_commands_processed");
        return new Activity(
                delta.seconds(),
                replica && delta.countsEachCommand()
                        ? delta.keyedCalls(table, command -> !command.writes())
                        : delta.clientCalls(),
                commands,
                delta.keyedCalls(table, command -> command.writes() || command.isScript()),
                delta.inputBytes(),
                delta.outputBytes(),
                delta.cpuSeconds());
    }

    Activity plus(Activity other) {
        return new Activity(
                seconds + other.seconds,
                requests + other.requests,
                commands + other.commands,
                writes + other.writes,
                sum(inputBytes, other.inputBytes),
                sum(outputBytes, other.outputBytes),
                sum(cpuSeconds, other.cpuSeconds));
    }

    private static @Nullable Double sum(@Nullable Double a, @Nullable Double b) {
        return a == null || b == null ? null : Double.valueOf(a + b);
    }

    /** The seconds of MONITOR's budget that hearing all of one such second would use. */
    double costPerSecond() {
        return MonitorBursts.cost(commands, requireNonNullElse(inputBytes, 0.0)) / seconds;
    }
}
