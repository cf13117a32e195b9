package dev.rkshard.heat;

import dev.rkshard.model.Address;
import dev.rkshard.model.KeyName;
import dev.rkshard.model.SlotSet;
import dev.rkshard.redis.Cluster;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.ReadCommand;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Has the server itself end a MONITOR burst, so that its buffer stops growing whatever becomes of this process. */
final class BurstTimer implements AutoCloseable {
    private static final int MORE_REPLICAS_THAN_EXIST = 9999;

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
    static @Nullable BurstTimer arrange(Cluster cluster, Address node, SlotSet slots, boolean replica) {
        if (!replica) {
            try (NodeConnection trial = cluster.open(node)) {
                if (!trial.call(ReadCommand.WAIT, 0, 1).isError()
                        && !trial.call(ReadCommand.QUIT).isError()) {
                    return new BurstTimer(null, "");
                }
            }
        }
        if (slots.isEmpty()) {
            return null;
        }
        String absentKey = IntStream.iterate(0, n -> n + 1)
                .mapToObj(n -> RequestAssembler.OWN_KEY_PREFIX + n)
                .filter(key -> slots.contains(KeyName.utf8(key).slot()))
                .findFirst()
                .orElseThrow();
        NodeConnection killer = cluster.open(node);
        killer.call(ReadCommand.READONLY);
        if (killer.call(ReadCommand.CLIENT_ID).isError()
                || killer.call(ReadCommand.CLIENT_KILL, "ID", Long.MAX_VALUE).isError()
                || killer.call(ReadCommand.XREAD, "STREAMS", absentKey, "$").isError()) {
            killer.close();
            return null;
        }
        return new BurstTimer(killer, absentKey);
    }

    /** Starts MONITOR on the connection, with its end already arranged. */
    void start(NodeConnection monitor, long millis) {
        if (killer == null) {
            monitor.send(ReadCommand.MONITOR);
            monitor.send(ReadCommand.WAIT, MORE_REPLICAS_THAN_EXIST, millis);
            monitor.send(ReadCommand.QUIT);
        } else {
            if (armed) {
                killer.read(2);
            }
            long id = monitor.require(ReadCommand.CLIENT_ID).asLong();
            killer.send(ReadCommand.XREAD, "BLOCK", millis, "STREAMS", absentKey, "$");
            killer.send(ReadCommand.CLIENT_KILL, "ID", id);
            killer.flush();
            armed = true;
            reads++;
            monitor.send(ReadCommand.MONITOR);
        }
        monitor.flush();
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
