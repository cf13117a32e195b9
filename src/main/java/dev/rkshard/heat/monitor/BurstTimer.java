package dev.rkshard.heat.monitor;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.redis.Cluster;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.NodeFailure;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerInfo;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Has the server itself end a MONITOR burst, so that its buffer stops growing whatever becomes of this process.
 *
 * <p>A replica refuses WAIT, so there a second connection kills the first by its id. An id names somebody else on any
 * other server, so both connections must first have shown the same run_id. A process never gives an id twice, and the
 * second connection does not outlive the process.
 */
final class BurstTimer implements AutoCloseable {
    static final String NONE =
            "the server cannot be made to end it; allow this user +monitor +wait, or on a replica +xread +client|id +client|kill";

    private static final int MORE_REPLICAS_THAN_EXIST = 9999;
    private static final Pattern CLIENT_ADDRESS = Pattern.compile(" addr=(\\S+)");

    /** Null where WAIT does the timing. */
    private final @Nullable NodeConnection killer;

    private final String absentKey;
    private boolean armed;
    private long reads;

    private BurstTimer(@Nullable NodeConnection killer, String absentKey) {
        this.killer = killer;
        this.absentKey = absentKey;
    }

    /** Tries each way without MONITOR. Null if the node allows neither. */
    static @Nullable BurstTimer arrange(Cluster cluster, Burst.Target target, ServerInfo info, SlotSet slots) {
        if (!info.isReplica()) {
            try (NodeConnection trial = target.open(cluster)) {
                if (!trial.call(ReadCommand.WAIT, 0, 1).isError()
                        && !trial.call(ReadCommand.QUIT).isError()) {
                    return new BurstTimer(null, "");
                }
            }
        }
        if (slots.isEmpty() || target.runId().isEmpty()) {
            return null;
        }
        String absentKey = IntStream.iterate(0, n -> n + 1)
                .mapToObj(n -> RequestAssembler.OWN_KEY_PREFIX + n)
                .filter(key -> slots.contains(KeyName.utf8(key).slot()))
                .findFirst()
                .orElseThrow();
        NodeConnection killer = target.open(cluster);
        killer.call(ReadCommand.READONLY);
        if (killer.call(ReadCommand.CLIENT_ID).isError()
                || killer.call(ReadCommand.CLIENT_KILL, "ID", Long.MAX_VALUE).isError()
                || killer.call(ReadCommand.XREAD, "STREAMS", absentKey, "$").isError()) {
            killer.close();
            return null;
        }
        return new BurstTimer(killer, absentKey);
    }

    /** A timer that can run while this one does. */
    BurstTimer another(Cluster cluster, Burst.Target target) {
        if (killer == null) {
            return this;
        }
        NodeConnection second = target.open(cluster);
        second.call(ReadCommand.READONLY);
        return new BurstTimer(second, absentKey);
    }

    /** Starts MONITOR, with its end already arranged, on a connection from {@link Burst.Target#open}. */
    void start(NodeConnection monitor, long millis) {
        if (killer == null) {
            monitor.send(ReadCommand.MONITOR);
            monitor.send(ReadCommand.WAIT, MORE_REPLICAS_THAN_EXIST, millis);
            monitor.send(ReadCommand.QUIT);
        } else {
            if (armed) {
                checkLastTiming(killer);
            }
            Object[] onlyThatConnection = filterFor(monitor);
            killer.send(ReadCommand.XREAD, "BLOCK", millis, "STREAMS", absentKey, "$");
            killer.send(ReadCommand.CLIENT_KILL, onlyThatConnection);
            killer.flush();
            armed = true;
            reads++;
            monitor.send(ReadCommand.MONITOR);
        }
        monitor.flush();
    }

    private static void checkLastTiming(NodeConnection killer) {
        for (ReadCommand command : new ReadCommand[] {ReadCommand.XREAD, ReadCommand.CLIENT_KILL}) {
            Reply reply = killer.read();
            if (reply.isError()) {
                throw NodeFailure.refusal(killer.address(), command, reply);
            }
        }
    }

    /** The address guards against a proxy that gives one run_id for several servers. */
    private static Object[] filterFor(NodeConnection monitor) {
        long id = monitor.require(ReadCommand.CLIENT_ID).asLong();
        Reply self = monitor.call(ReadCommand.CLIENT_INFO);
        Matcher address = CLIENT_ADDRESS.matcher(self.isError() ? "" : self.asText());
        return address.find() ? new Object[] {"ID", id, "ADDR", address.group(1)} : new Object[] {"ID", id};
    }

    /** How many commands with a key the timing has added to the node's counters. */
    long ownReads() {
        return reads + (killer == null ? 0 : 1);
    }

    @Override
    public void close() {
        if (killer != null) {
            killer.close();
        }
    }
}
