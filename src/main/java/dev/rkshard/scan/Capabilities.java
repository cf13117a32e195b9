package dev.rkshard.scan;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.cluster.ServerBuild;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.redis.NoTouch;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.ServerInfo;

/**
 * What a node lets this user do, found by trying wherever that is safe.
 *
 * @param noTouch whether reading a key's length leaves its LRU and LFU clocks alone
 */
record Capabilities(ServerInfo info, ServerBuild build, boolean memoryUsage, boolean noTouch, boolean lfuPolicy) {
    /** An unknown server is taken for a recent one, about whose memory use least is assumed. */
    private static final ServerBuild UNKNOWN_BUILD = new ServerBuild("redis", "8.2", true);

    /** Also switches NO-TOUCH on for the connection, where that is safe. */
    static Capabilities probe(NodeConnection connection, ServerInfo info) {
        // A command is looked up and permitted before its key is, so any key will do, on any node.
        boolean memoryUsage =
                !connection.call(ReadCommand.MEMORY_USAGE, "rkshard:probe").isCommandDenied();
        boolean noTouch = NoTouch.forReading(connection, info);
        return new Capabilities(info, buildOf(info), memoryUsage, noTouch, info.hasLfuPolicy());
    }

    static ServerBuild buildOf(ServerInfo info) {
        return requireNonNullElse(info.build(), UNKNOWN_BUILD);
    }

    /** Whether MEMORY USAGE is exact at once, whatever SAMPLES says, for all types but those of modules. */
    static boolean keepsSizes(ServerBuild build) {
        return !build.isValkey() && build.atLeast(8, 4);
    }

    /** A lower bound on the memory of one element, which bounds a key's length without touching the key. */
    int leastBytesPerElement(KeyType type, String encoding) {
        boolean classicTables =
                type.equals(KeyType.SET) ? !build.atLeast(7, 2) : !build.atLeast(8, build.isValkey() ? 1 : 2);
        return switch (encoding) {
            case "hashtable" -> classicTables ? 36 : 12;
            case "skiplist" -> classicTables ? 72 : 36;
            default ->
                type.equals(KeyType.STRING)
                        ? 1
                        : type.equals(KeyType.HASH) || type.equals(KeyType.ZSET) || type.equals(KeyType.STREAM) ? 4 : 2;
        };
    }
}
