package dev.rkshard.heat;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.LargestValue;
import dev.rkshard.model.ServerBuild;
import dev.rkshard.model.Units;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerInfo;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a node's past and its free memory say against MONITOR. The server pays for one large write or one long script
 * before any client can react, so the time to find out is before listening. Each reason is a lower-case clause.
 */
final class MonitorHazards {
    static final long LARGE_BYTES = LineSplitter.LONGEST_KEPT;
    /** Long enough to catch a client that writes a large value about once a second. */
    static final Duration LOOK_FOR_LARGE_WRITES = Duration.ofMillis(1200);

    /** Writing this much under MONITOR stalls the node for about a quarter of a second. */
    private static final long HUGE_BYTES = 4 * Units.MIB;
    /** A bulk load of small values can leave an input buffer of up to this size. */
    private static final long BULK_LOAD_BYTES = Units.MIB;
    /** The most that ordinary commands are taken to bring in on average. */
    private static final int ORDINARY_COMMAND_BYTES = 512;
    /** Room for the lines of a burst that nobody reads. */
    private static final long BUFFER_BYTES = 4 * Units.MIB;
    /** Escaping makes a line up to four times its value, and the server holds it three times over. */
    private static final int MEMORY_PER_VALUE_BYTE = 12;

    private static final long LONG_SCRIPT_MICROS = 10_000;
    /** On a busy machine a short script can take the shorter time, just by waiting for a core. */
    private static final long LONG_SCRIPT_MICROS_WHEN_BUSY = 20_000;
    /** What has not happened for this long is unlikely to happen in the next seconds. */
    private static final Duration REACH_WHEN_BUSY = Duration.ofHours(1);

    private static final List<String> MANY_CALLS_AT_ONCE =
            List.of("eval", "evalsha", "eval_ro", "evalsha_ro", "fcall", "fcall_ro", "exec");

    private final NodeConnection connection;
    private final ServerInfo info;
    private final Demand demand;
    private final List<LoggedCommand> slowLog;
    private final long since;

    private MonitorHazards(NodeConnection connection, ServerInfo info, Demand demand) {
        this.connection = connection;
        this.info = info;
        this.demand = demand;
        this.slowLog = requireNonNullElse(LoggedCommand.slow(connection), List.of());
        this.since = demand == Demand.CALM ? 0 : epochSecond(info) - REACH_WHEN_BUSY.toSeconds();
    }

    /** By the server's own clock, where it tells. */
    static long epochSecond(ServerInfo info) {
        return (long) (requireNonNullElse(info.number("server_time_usec"), System.currentTimeMillis() * 1e3) / 1e6);
    }

    /** Why MONITOR could bring the server down, or null. No option overrides this. */
    static @Nullable String crash(ServerInfo info) {
        ServerBuild build = info.build();
        List<String> modules = info.modules().stream()
                .filter(name -> !name.equals("vectorset"))
                .toList();
        return build != null && !build.isValkey() && build.atLeast(8, 0) && !build.atLeast(8, 1) && !modules.isEmpty()
                ? "MONITOR can crash Redis 8.0 while a module is loaded (" + String.join(", ", modules) + ")"
                : null;
    }

    /**
     * Why MONITOR could stall the node or take memory that it lacks, or null.
     *
     * @param walked what a walk of its keys found, if there was one
     */
    static @Nullable String find(
            NodeConnection connection, ServerInfo info, Demand demand, @Nullable LargestValue walked) {
        if (info.fields().isEmpty()) {
            return "INFO is not available to tell whether MONITOR is safe";
        }
        MonitorHazards hazards = new MonitorHazards(connection, info, demand);
        String script = hazards.longScript();
        LargestValue held = requireNonNullElse(walked, LargestValue.NONE);
        return script != null ? script : hazards.largeValues(demand == Demand.CALM ? held.possible() : held.known());
    }

    /** The server remembers its largest input buffer for some seconds, also after a bulk load has ended. */
    static boolean hadLargeInput(ServerInfo info) {
        return recentInputBytes(info) > LARGE_BYTES;
    }

    /** The reason if large values were written in that time, up to this INFO, or null. */
    static @Nullable String largeWrites(Activity recent, ServerInfo info) {
        Double input = recent.inputBytes();
        double unexplained = input == null ? 0 : input - recent.commands() * ORDINARY_COMMAND_BYTES;
        boolean large = unexplained > LARGE_BYTES
                && (hadLargeInput(info) || unexplained / Math.max(1, recent.writes()) > LARGE_BYTES / 2.0);
        return large || (input == null && hadLargeInput(info))
                ? "INFO shows large writes and MONITOR would stall them"
                : null;
    }

    static String holds(long valueBytes) {
        return "the node may hold a value of about " + Units.bytes(valueBytes)
                + ", and writing one under MONITOR would stall it";
    }

    private static long recentInputBytes(ServerInfo info) {
        return requireNonNullElse(info.number("client_recent_max_input_buffer"), 0.0)
                .longValue();
    }

    private @Nullable String longScript() {
        long limit = demand == Demand.CALM ? LONG_SCRIPT_MICROS : LONG_SCRIPT_MICROS_WHEN_BUSY;
        List<LoggedCommand> logged = slowLog.stream()
                .filter(entry -> CommandTable.runsScript(entry.name()) && entry.amount() >= LONG_SCRIPT_MICROS)
                .toList();
        // The statistics have neither dates nor senders, so they count only where the log does not account for them.
        long micros = logged.isEmpty()
                ? longestInStatistics()
                : recent(logged).mapToLong(LoggedCommand::amount).max().orElse(0);
        return micros < limit
                ? null
                : "the node has run a script or transaction of " + micros / 1000
                        + " ms, which MONITOR could make many times slower";
    }

    private long longestInStatistics() {
        double usual = MANY_CALLS_AT_ONCE.stream()
                .mapToDouble(name -> Math.max(
                        info.part("latency_percentiles_usec_" + name, "p99.9"),
                        info.part("cmdstat_" + name, "usec_per_call")))
                .max()
                .orElseThrow();
        // In months, some call was slow. On a busy node that counts only if SLOWLOG cannot say that it was long ago.
        return Math.max((long) usual, usual > 0 && (demand == Demand.CALM || slowLog.isEmpty()) ? longestEver() : 0);
    }

    /** The lower end of the highest bucket that LATENCY HISTOGRAM has. */
    private long longestEver() {
        Reply reply = connection.call(ReadCommand.LATENCY_HISTOGRAM, MANY_CALLS_AT_ONCE.toArray());
        return items(reply)
                        .flatMap(MonitorHazards::items)
                        .map(part -> items(part).toList())
                        .filter(buckets -> buckets.size() >= 2)
                        .mapToLong(buckets -> requireNonNullElse(
                                buckets.get(buckets.size() - 2).longOrNull(), 0L))
                        .max()
                        .orElse(0)
                / 2;
    }

    private static Stream<Reply> items(Reply reply) {
        return reply.value() instanceof List ? reply.asList().stream() : Stream.empty();
    }

    private @Nullable String largeValues(long heldBytes) {
        ServerBuild build = info.build();
        List<LoggedCommand> largeRequests = build != null && build.isValkey() && build.atLeast(8, 1)
                ? requireNonNullElse(LoggedCommand.largeRequests(connection), List.of())
                : List.of();
        List<LoggedCommand> writes = Stream.concat(
                        recent(largeRequests).filter(entry -> entry.amount() >= LARGE_BYTES),
                        recent(slowLog).filter(entry -> entry.leastBytes() >= LARGE_BYTES))
                .toList();
        LongSummaryStatistics times =
                writes.stream().mapToLong(LoggedCommand::epochSecond).summaryStatistics();
        if (!writes.isEmpty() && times.getMax() - times.getMin() > 1) {
            return "the node's log shows large writes and MONITOR would stall them";
        }
        long largest = Math.max(
                writes.stream().mapToLong(LoggedCommand::leastBytes).reduce(heldBytes, Math::max),
                Math.max(largestString(), recentInputBytes(info) > BULK_LOAD_BYTES ? recentInputBytes(info) : 0));
        if ((demand == Demand.CALM && largest >= LARGE_BYTES) || (demand == Demand.BUSY && largest >= HUGE_BYTES)) {
            return holds(largest);
        }
        return lackOfMemory(largest < LARGE_BYTES ? 0 : largest);
    }

    /** The lower end of the highest bucket in histograms such as {@code db0_distrib_strings_sizes:4=1,2K=1}. */
    private long largestString() {
        return info.databases().stream()
                .flatMap(db -> Arrays.stream(
                        info.text("db" + db + "_distrib_strings_sizes").split(",", -1)))
                .filter(bucket -> bucket.matches("\\d{1,3}[KMG]=[1-9]\\d*"))
                .map(bucket -> bucket.substring(0, bucket.indexOf('=')))
                .mapToLong(label -> Long.parseLong(label.substring(0, label.length() - 1))
                        << (10 * (1 + "KMG".indexOf(label.charAt(label.length() - 1)))))
                .max()
                .orElse(0);
    }

    private @Nullable String lackOfMemory(long largestValue) {
        Double max = info.number("maxmemory");
        Double used = info.number("used_memory");
        // A replica leaves eviction to its master.
        if (max == null || max == 0 || used == null || info.isReplica()) {
            return null;
        }
        double free = max - used + requireNonNullElse(info.number("mem_not_counted_for_evict"), 0.0);
        // A cache that lives at its limit makes room for every client's buffer, and ours is no larger than theirs.
        boolean evictsAnyway = !info.text("maxmemory_policy").equals("noeviction")
                && requireNonNullElse(info.number("evicted_keys"), 0.0) > 0;
        long needed = largestValue * MEMORY_PER_VALUE_BYTE + (evictsAnyway ? 0 : BUFFER_BYTES);
        return needed > 0 && free < needed
                ? "the node has " + Units.bytes(Math.max(0, free)) + " of memory free, and MONITOR could need "
                        + Units.bytes(needed)
                : null;
    }

    private Stream<LoggedCommand> recent(List<LoggedCommand> log) {
        return log.stream().filter(entry -> !entry.own() && entry.epochSecond() >= since);
    }
}
