package dev.rkshard.scan;

import dev.rkshard.model.keys.KeyType;
import dev.rkshard.redis.NoTouch;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.ServerFacts;
import dev.rkshard.redis.ServerInfo;

/**
 * What a node lets this user do, found by trying wherever that is safe.
 *
 * @param noTouch whether reading a key's length leaves its LRU and LFU clocks alone
 */
record Capabilities(ServerInfo info, boolean memoryUsage, boolean noTouch, boolean lfuPolicy) {
    /** Also switches NO-TOUCH on for the connection, where that is safe. */
    static Capabilities probe(NodeConnection connection, ServerInfo info) {
        // A command is looked up and permitted before its key is, so any key will do, on any node.
        boolean memoryUsage =
                !connection.call(ReadCommand.MEMORY_USAGE, "rkshard:probe").isCommandDenied();
        boolean noTouch = NoTouch.forReading(connection, info);
        return new Capabilities(info, memoryUsage, noTouch, info.hasLfuPolicy());
    }

    /** A lower bound on the memory of one element, which bounds a key's length without touching the key. */
    int leastBytesPerElement(KeyType type, String encoding) {
        boolean classicTables = !info.has(type.equals(KeyType.SET) ? ServerFacts.LEAN_SETS : ServerFacts.LEAN_TABLES);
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
