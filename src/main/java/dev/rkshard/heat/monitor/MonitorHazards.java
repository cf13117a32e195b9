package dev.rkshard.heat.monitor;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.heat.source.LoggedCommand;
import dev.rkshard.model.survey.LargestValue;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.ServerFacts;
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
    /** The same for a job that runs a heavy script or transaction every few seconds. */
    static final Duration LOOK_FOR_HEAVY_STEPS = Duration.ofMillis(3300);

    /** Writing this much under MONITOR stalls the node for about a quarter of a second. */
    static final long HUGE_BYTES = 4 * Units.MIB;
    /** A bulk load of small values can leave an input buffer of up to this size. */
    private static final long BULK_LOAD_BYTES = Units.MIB;
    /** Room for the lines of a burst that nobody reads. */
    private static final long BUFFER_BYTES = 4 * Units.MIB;
    /** Escaping makes a line up to four times its value, and the server holds it three times over. */
    private static final int MEMORY_PER_VALUE_BYTE = 12;

    /** What has not happened for this long is unlikely to happen in the next seconds. */
    private static final Duration REACH_WHEN_BUSY = Duration.ofHours(1);

    private final NodeConnection connection;
    private final ServerInfo info;
    private final LoadLevel load;
    private final List<LoggedCommand> slowLog;
    private final long since;

    private MonitorHazards(NodeConnection connection, ServerInfo info, LoadLevel load) {
        this.connection = connection;
        this.info = info;
        this.load = load;
        this.slowLog = requireNonNullElse(LoggedCommand.slow(connection), List.of());
        this.since = load == LoadLevel.CALM ? 0 : LoggedCommand.now(info) - REACH_WHEN_BUSY.toSeconds();
    }

    /** Why MONITOR could bring the server down, or null. No option overrides this. */
    static @Nullable String crash(ServerInfo info) {
        List<String> modules = info.modules().stream()
                .filter(name -> !name.equals("vectorset"))
                .toList();
        return info.has(ServerFacts.MONITOR_CRASHES_WITH_MODULES) && !modules.isEmpty()
                ? "MONITOR can crash Redis 8.0 while a module is loaded (" + String.join(", ", modules) + ")"
                : null;
    }

    /**
     * Why MONITOR could stall the node or take memory that it lacks, or null.
     *
     * @param walked what a walk of its keys found, if there was one
     * @param watched what it did while INFO was being read; null once MONITOR may itself have slowed its scripts
     */
    static @Nullable String find(
            NodeConnection connection,
            ServerInfo info,
            LoadLevel load,
            @Nullable LargestValue walked,
            @Nullable Activity watched) {
        if (info.fields().isEmpty()) {
            return "INFO is not available to tell whether MONITOR is safe";
        }
        MonitorHazards hazards = new MonitorHazards(connection, info, load);
        String script =
                watched == null ? null : new LongScripts(connection, info, load, hazards.slowLog, watched).hazard();
        LargestValue held = requireNonNullElse(walked, LargestValue.NONE);
        return script != null ? script : hazards.largeValues(load.isUrgent() ? held.known() : held.possible());
    }

    /** The server remembers its largest input buffer for some seconds, also after a bulk load has ended. */
    static boolean hadLargeInput(ServerInfo info) {
        return recentInputBytes(info) > LARGE_BYTES;
    }

    static String holds(long valueBytes) {
        return "the node may hold a value of about " + Units.bytes(valueBytes)
                + ", and writing one under MONITOR would stall it";
    }

    private static long recentInputBytes(ServerInfo info) {
        return requireNonNullElse(info.number("client_recent_max_input_buffer"), 0.0)
                .longValue();
    }

    private @Nullable String largeValues(long heldBytes) {
        List<LoggedCommand> largeRequests = info.has(ServerFacts.COMMANDLOG)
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
        long buffered = recentInputBytes(info) > BULK_LOAD_BYTES ? recentInputBytes(info) : 0;
        long written = writes.stream().mapToLong(LoggedCommand::leastBytes).reduce(buffered, Math::max);
        if (load == LoadLevel.STRAINED) {
            // Reading a large value may be what strains it, so only writing one counts, and not the first time.
            boolean again = requireNonNullElse(info.number("total_net_input_bytes"), 0.0) > 1.5 * written;
            return again && buffered >= HUGE_BYTES
                    ? "a value of about " + Units.bytes(buffered)
                            + " was just written, and MONITOR would stall the next"
                    : lackOfMemory(again ? written : 0);
        }
        long largest = Math.max(written, Math.max(heldBytes, largestString()));
        return largest >= (load == LoadLevel.CALM ? LARGE_BYTES : HUGE_BYTES) ? holds(largest) : lackOfMemory(largest);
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

    /** A cache that lives at its limit makes room for every client's buffer, and ours is no larger than theirs. */
    static boolean evictsAnyway(ServerInfo info) {
        return !info.text("maxmemory_policy").equals("noeviction")
                && requireNonNullElse(info.number("evicted_keys"), 0.0) > 0;
    }

    /** Whether the node could hold the lines of this much input without evicting or refusing. */
    static boolean hasRoomFor(double inputBytes, ServerInfo info) {
        return info.freeMemory() >= inputBytes * MEMORY_PER_VALUE_BYTE;
    }

    private @Nullable String lackOfMemory(long largestValue) {
        double free = info.freeMemory();
        long needed = evictsAnyway(info)
                ? (largestValue < HUGE_BYTES ? 0 : largestValue * MEMORY_PER_VALUE_BYTE)
                : (largestValue < LARGE_BYTES ? 0 : largestValue * MEMORY_PER_VALUE_BYTE) + BUFFER_BYTES;
        return needed > 0 && free < needed
                ? "the node has " + Units.bytes(Math.max(0, free)) + " of memory free, and MONITOR could need "
                        + Units.bytes(needed)
                : null;
    }

    private Stream<LoggedCommand> recent(List<LoggedCommand> log) {
        return log.stream().filter(entry -> !entry.own() && entry.epochSecond() >= since);
    }
}
