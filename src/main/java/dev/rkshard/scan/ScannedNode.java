package dev.rkshard.scan;

import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.NodeFailure;
import dev.rkshard.redis.Pacer;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerFacts;
import dev.rkshard.redis.ServerInfo;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A node while one connection to it lasts: what it lets this user do, and what its errors mean for a key. */
final class ScannedNode {
    final NodeConnection connection;
    /** As it was when the connection began. */
    final ServerInfo info;

    final Pacer pacer;
    final boolean memoryUsage;
    /** Whether reading a key's length leaves its LRU and LFU clocks alone. */
    final boolean noTouch;

    private final Predicate<Reply> worthWaitingFor;
    private final boolean leanSets;
    private final boolean leanTables;
    private ServerInfo memory;
    private int db;

    /**
     * Takes a connection that has database 0 selected, and switches NO-TOUCH on for it where that is safe. An error that
     * {@code worthWaitingFor} accepts fails the page, so that it is tried again; others are the key's.
     */
    ScannedNode(Pacer pacer, ServerInfo info, Predicate<Reply> worthWaitingFor) {
        this.connection = pacer.connection();
        this.info = info;
        this.memory = info;
        this.pacer = pacer;
        this.worthWaitingFor = worthWaitingFor;
        memoryUsage = sizesKeys(connection);
        noTouch = connection.switchOnNoTouch(info, false);
        leanSets = info.has(ServerFacts.LEAN_SETS);
        leanTables = info.has(ServerFacts.LEAN_TABLES);
    }

    /** A command is looked up and permitted before its key is, so any key will do, on any node. */
    static boolean sizesKeys(NodeConnection connection) {
        return !connection.call(ReadCommand.MEMORY_USAGE, "rkshard:probe").isCommandDenied();
    }

    /** The node's memory figures, read anew if it may have grown with a key of this size. */
    ServerInfo memoryFor(KeySize size) {
        if (!memory.fit(size).equals(size)) {
            memory = ServerInfo.read(connection, "memory");
        }
        return memory;
    }

    int db() {
        return db;
    }

    void select(int wanted) {
        if (wanted != db) {
            connection.require(ReadCommand.SELECT, wanted);
            db = wanted;
        }
    }

    @Nullable
    Long number(Measurement key, Reply reply, boolean essential) {
        return accepts(key, reply, essential) ? reply.longOrNull() : null;
    }

    /** Whether the reply holds an answer. If not, records what that says of the key. */
    boolean accepts(Measurement key, Reply reply, boolean essential) {
        if (reply.value() != null) {
            return true;
        }
        if (reply.isNil()) {
            key.fate = Measurement.Fate.GONE;
        } else if (reply.isRedirect()) {
            key.fate = Measurement.Fate.MOVED;
        } else if (worthWaitingFor.test(reply)) {
            throw NodeFailure.passing(connection.address() + " answers: " + reply.error());
        } else if (essential && !reply.isError("WRONGTYPE")) {
            key.refusal = reply;
        }
        return false;
    }

    /** A lower bound on the memory of one element, which bounds a key's length without touching the key. */
    int leastBytesPerElement(KeyType type, String encoding) {
        boolean lean = type.equals(KeyType.SET) ? leanSets : leanTables;
        return switch (encoding) {
            case "hashtable" -> lean ? 12 : 36;
            case "skiplist" -> lean ? 36 : 72;
            default ->
                type.equals(KeyType.STRING)
                        ? 1
                        : type.equals(KeyType.HASH) || type.equals(KeyType.ZSET) || type.equals(KeyType.STREAM) ? 4 : 2;
        };
    }
}
