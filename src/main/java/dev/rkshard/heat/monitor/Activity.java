package dev.rkshard.heat.monitor;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.heat.source.AtomicRuns;
import dev.rkshard.heat.source.CommandTable;
import dev.rkshard.heat.source.InfoDelta;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a node did in a stretch of time, in the few figures that decide whether to listen. Null is "INFO does not say".
 *
 * @param requests what its clients sent; on a replica, their reads
 * @param commands all that MONITOR would have shown
 * @param writes the commands that bring a value: writes, scripts and messages
 * @param wideReads the reads that name any number of keys or members
 */
record Activity(
        double seconds,
        double requests,
        double commands,
        double writes,
        double wideReads,
        AtomicRuns scripts,
        AtomicRuns transactions,
        @Nullable Double inputBytes,
        @Nullable Double outputBytes,
        @Nullable Double cpuSeconds) {
    static final Activity NONE = new Activity(0, 0, 0, 0, 0, AtomicRuns.NONE, AtomicRuns.NONE, 0.0, 0.0, 0.0);

    private static final Pattern WIDE_READ =
            Pattern.compile("(.*m(get|ismember|score|exists))|exists|touch|s(union|inter|diff)");

    static Activity of(InfoDelta delta, CommandTable table, boolean replica) {
        double commands = delta.growth("total_commands_processed");
        return new Activity(
                delta.seconds(),
                replica && delta.countsEachCommand()
                        ? delta.keyedCalls(table, command -> !command.writes())
                        : delta.clientCalls(),
                commands,
                delta.keyedCalls(table, command -> command.writes() || command.isScript())
                        + delta.sum(List.of("publish", "spublish"), "calls"),
                delta.keyedCalls(
                        table, command -> WIDE_READ.matcher(command.name()).matches()),
                AtomicRuns.Kind.SCRIPT.in(delta),
                AtomicRuns.Kind.TRANSACTION.in(delta),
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
                wideReads + other.wideReads,
                scripts.plus(other.scripts),
                transactions.plus(other.transactions),
                sum(inputBytes, other.inputBytes),
                sum(outputBytes, other.outputBytes),
                sum(cpuSeconds, other.cpuSeconds));
    }

    AtomicRuns runsOf(AtomicRuns.Kind kind) {
        return kind == AtomicRuns.Kind.SCRIPT ? scripts : transactions;
    }

    /** The input bytes, or 0 where they are unknown. */
    double input() {
        return requireNonNullElse(inputBytes, 0.0);
    }

    private static @Nullable Double sum(@Nullable Double a, @Nullable Double b) {
        return a == null || b == null ? null : Double.valueOf(a + b);
    }

    /** The seconds of MONITOR's budget that hearing all of one such second would use. */
    double costPerSecond() {
        return MonitorBursts.cost(commands, input()) / seconds;
    }
}
