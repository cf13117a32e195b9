package dev.rkshard.heat.monitor;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.heat.source.AtomicRuns;
import dev.rkshard.heat.source.CommandTable;
import dev.rkshard.heat.source.LoggedCommand;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerInfo;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Whether a node's long scripts or transactions are likely to come again while MONITOR listens.
 *
 * @param watched what the node has done while INFO was being read. With no such time, a one-off counts too.
 */
record LongScripts(
        NodeConnection connection, ServerInfo info, LoadLevel load, List<LoggedCommand> slowLog, Activity watched) {
    private static final long LONG_MICROS = 10_000;
    /** On a busy machine a short script can take the shorter time, just by waiting for a core. */
    private static final long LONG_MICROS_WHEN_BUSY = 20_000;
    /** MONITOR adds little to a script of fewer calls. */
    private static final int MANY_CALLS = 5000;
    /** After this many runs, INFO has shown what they are like. */
    private static final int ENOUGH_RUNS = 10;
    /** What comes more seldom is unlikely to meet a window. */
    private static final int SELDOM_SECONDS = 600;
    /** A job that ran this lately may not have ended. */
    private static final int JUST_NOW_SECONDS = 60;

    /** Whether there have been several steps, so heavy on average that the next should be waited for. */
    static boolean areWorthWaitingFor(ServerInfo info, Activity watched) {
        return Stream.of(AtomicRuns.Kind.values())
                .filter(kind -> watched.runsOf(kind).runs() < ENOUGH_RUNS)
                .flatMap(kind -> kind.commands().stream())
                .anyMatch(name -> info.part("cmdstat_" + name, "calls") > 1
                        && info.part("cmdstat_" + name, "usec_per_call")
                                >= (name.endsWith("_ro") ? LONG_MICROS : AtomicRuns.NOTABLE_MICROS));
    }

    /** The reason against MONITOR, or null. */
    @Nullable
    String hazard() {
        long micros = Math.max(likely(AtomicRuns.Kind.SCRIPT), likely(AtomicRuns.Kind.TRANSACTION));
        boolean monitored = info.part("cmdstat_monitor", "calls") > 0;
        return micros == 0
                ? null
                : "the node has run a script or transaction of " + micros / 1000
                        + (monitored
                                ? " ms, perhaps under an earlier MONITOR, which slows them"
                                : " ms, which MONITOR could make many times slower");
    }

    /** How long a step of this kind took that may come again; 0 if there is none. */
    private long likely(AtomicRuns.Kind kind) {
        if (!info.namesAfter("cmdstat_").isEmpty() && callsEver() < MANY_CALLS) {
            return 0;
        }
        List<LoggedCommand> logged = slowLog.stream()
                .filter(entry -> kind.commands().contains(entry.name()) && entry.amount() >= LONG_MICROS)
                .toList();
        // The statistics have neither dates nor senders, so they count only where the log does not account for them.
        return logged.isEmpty() ? inStatistics(kind) : inLog(logged);
    }

    /** The most calls that all steps together can have made. */
    private double callsEver() {
        return info.namesAfter("cmdstat_").stream()
                .filter(name -> !name.equals("info") && !CommandTable.runsScript(name))
                .mapToDouble(name -> info.part("cmdstat_" + name, "calls"))
                .sum();
    }

    private long limit() {
        return load == LoadLevel.CALM ? LONG_MICROS : LONG_MICROS_WHEN_BUSY;
    }

    private long inLog(List<LoggedCommand> logged) {
        long now = LoggedCommand.now(info);
        List<LoggedCommand> telling = logged.stream()
                .filter(entry -> !entry.own() && entry.amount() >= limit())
                .filter(entry -> load == LoadLevel.CALM || entry.epochSecond() >= now - SELDOM_SECONDS)
                .toList();
        LongSummaryStatistics times =
                telling.stream().mapToLong(LoggedCommand::epochSecond).summaryStatistics();
        // A series has ended once it has been silent for longer than it lasted.
        boolean recurs = telling.size() > 1
                && now - times.getMax() <= Math.max(JUST_NOW_SECONDS, times.getMax() - times.getMin());
        return load == LoadLevel.CALM || recurs || watched.seconds() == 0
                ? telling.stream().mapToLong(LoggedCommand::amount).max().orElse(0)
                : 0;
    }

    private long inStatistics(AtomicRuns.Kind kind) {
        if (load != LoadLevel.CALM
                && watched.seconds() > 0
                && watched.runsOf(kind).runs() == 0) {
            return 0;
        }
        long longest = 0;
        double longRuns = 0;
        for (String name : kind.commands()) {
            double calls = info.part("cmdstat_" + name, "calls");
            long mean = (long) info.part("cmdstat_" + name, "usec_per_call");
            if (calls == 0) {
                continue;
            }
            List<Long> buckets = histogram(name);
            longest = Math.max(longest, Math.max(mean, (long) info.part("latency_percentiles_usec_" + name, "p99.9")));
            longRuns += buckets.isEmpty() && mean >= limit() ? calls : 0;
            // Pairs of a bucket's upper end, which is twice its lower one, and the calls up to there.
            for (int i = 0; i + 1 < buckets.size(); i += 2) {
                longest = Math.max(longest, buckets.get(i) / 2);
                longRuns += buckets.get(i) < limit() ? 0 : buckets.get(i + 1) - (i == 0 ? 0 : buckets.get(i - 1));
            }
        }
        double uptime = requireNonNullElse(info.number("uptime_in_seconds"), 0.0);
        boolean recurs = longRuns > Math.max(1, uptime / SELDOM_SECONDS)
                || watched.runsOf(kind).microsEach() >= limit();
        boolean mayBeRecent = watched.seconds() == 0 && slowLog.isEmpty();
        return longest >= limit() && (load == LoadLevel.CALM || recurs || mayBeRecent) ? longest : 0;
    }

    private List<Long> histogram(String command) {
        return items(connection.call(ReadCommand.LATENCY_HISTOGRAM, command))
                .flatMap(LongScripts::items)
                .flatMap(LongScripts::items)
                .map(number -> requireNonNullElse(number.longOrNull(), 0L))
                .toList();
    }

    private static Stream<Reply> items(Reply reply) {
        return reply.value() instanceof List ? reply.asList().stream() : Stream.empty();
    }
}
