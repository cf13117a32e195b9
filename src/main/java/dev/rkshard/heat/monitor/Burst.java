package dev.rkshard.heat.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rkshard.heat.source.CommandTable;
import dev.rkshard.model.cluster.Address;
import dev.rkshard.redis.Cluster;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.NodeFailure;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerInfo;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One MONITOR connection, from its start until the server ends it, something goes wrong, or it is closed. */
final class Burst implements AutoCloseable {
    /** About as many calls as a script makes in 10 ms. */
    private static final int MOST_CALLS_IN_A_SCRIPT = 10_000;

    /**
     * One server process.
     *
     * @param runId empty if it does not tell
     * @param careful whether to give up at the first large write or long script
     */
    record Target(Address node, String runId, boolean careful) {
        /** Fails unless the connection has reached that very process. */
        NodeConnection open(Cluster cluster) {
            NodeConnection connection = cluster.open(node);
            try {
                if (!ServerInfo.read(connection, "server").runId().equals(runId)) {
                    throw new NodeFailure(
                            node + " leads to more than one server, or has restarted; give one node's own address.",
                            false,
                            null);
                }
                return connection;
            } catch (RuntimeException e) {
                connection.close();
                throw e;
            }
        }
    }

    private final NodeConnection monitor;
    private final boolean careful;
    private final Consumer<MonitorLine> listener;
    private final LineSplitter splitter = new LineSplitter(this::line);
    private final byte[] chunk = new byte[16 * 1024];
    private boolean begun;
    private boolean gaveUp;
    private long lines;
    private long inputBytes;
    private long outputBytes;
    private long unreadableLines;
    private final Set<String> inTransaction = new HashSet<>();
    private int callsInScript;
    private long stepLines;
    private long stepBytes;
    private @Nullable String trouble;

    /** Without a timer, it lasts until it is closed. */
    Burst(Cluster cluster, Target target, @Nullable BurstTimer timer, long millis, Consumer<MonitorLine> listener) {
        this.monitor = target.open(cluster);
        this.careful = target.careful();
        this.listener = listener;
        try {
            if (timer != null) {
                timer.start(monitor, millis);
            } else {
                monitor.send(ReadCommand.MONITOR);
            }
        } catch (RuntimeException e) {
            monitor.close();
            throw e;
        }
    }

    /** Hands the listener what comes next, if that is soon enough. Returns false once the burst is over. */
    boolean read(Duration patience) {
        int count = monitor.readRaw(chunk, patience);
        outputBytes += Math.max(0, count);
        splitter.feed(chunk, count);
        checkLength(splitter.openLineLength());
        return count >= 0 && trouble == null;
    }

    private void line(byte[] bytes, int length, long fullLength) {
        checkLength(fullLength);
        if (trouble != null) {
            return;
        }
        if (bytes[0] == '-') {
            Reply error = Reply.ofError(new String(bytes, 1, length - 1, UTF_8));
            trouble = begun
                    ? "the node broke off MONITOR: " + error.error()
                    : error.isCommandDenied() ? "MONITOR is not available to this user" : "the node refused MONITOR";
        } else if (!begun) {
            begun = true;
        } else if (length > 8) {
            // The short lines are the replies to WAIT and QUIT.
            command(MonitorLine.parse(bytes, length, fullLength), fullLength);
        }
    }

    private void command(@Nullable MonitorLine line, long fullLength) {
        lines++;
        if (line == null) {
            unreadableLines++;
            inputBytes += fullLength;
            return;
        }
        inputBytes += line.inputBytes();
        listener.accept(line);
        trackStep(line);
        callsInScript = line.isInScript() ? callsInScript + 1 : 0;
        if (careful && callsInScript > MOST_CALLS_IN_A_SCRIPT) {
            giveUp("a script of over 10,000 calls, since MONITOR slows it down");
        }
    }

    private void trackStep(MonitorLine line) {
        String name = CommandTable.lowerCase(line.arguments().get(0));
        if (name.equals("multi")) {
            inTransaction.add(line.client());
        } else if (name.equals("exec") || name.equals("discard")) {
            inTransaction.remove(line.client());
        }
        boolean inStep = line.isInScript() || inTransaction.contains(line.client());
        stepLines = inStep ? stepLines + 1 : 0;
        stepBytes = inStep ? stepBytes + line.inputBytes() : 0;
    }

    /** The budget that it has used. */
    double cost() {
        return MonitorBursts.cost((double) lines, (double) inputBytes);
    }

    /** The budget used by the script or transaction that the last line was part of. */
    double costOfOpenStep() {
        return MonitorBursts.cost((double) stepLines, (double) stepBytes);
    }

    private void checkLength(long lineLength) {
        if (careful && lineLength > LineSplitter.LONGEST_KEPT) {
            giveUp("a line over 256 KiB, since MONITOR stalls large writes");
        }
    }

    /** Ends it at something that only a careful listener minds. */
    void giveUp(String what) {
        trouble = "stopped at " + what;
        gaveUp = true;
    }

    boolean gaveUp() {
        return gaveUp;
    }

    /** Whether the server has confirmed that it sends every command from now on. */
    boolean hasBegun() {
        return begun;
    }

    /** Why MONITOR must not go on, as a lower-case clause, or null. */
    @Nullable
    String trouble() {
        return trouble;
    }

    long lines() {
        return lines;
    }

    long outputBytes() {
        return outputBytes;
    }

    long unreadableLines() {
        return unreadableLines;
    }

    @Override
    public void close() {
        monitor.close();
    }
}
