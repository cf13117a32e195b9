package dev.rkshard.redis;

import dev.rkshard.model.cluster.ServerBuild;

/**
 * Switches CLIENT NO-TOUCH on only where it cannot crash the server. Redis 8.0 dies when such a client names a key of a
 * migrating slot, or unblocks another client by writing, and some other releases share the fault (redis#14415,
 * valkey#2347). A migration can begin at any time, so this goes by version rather than by trying.
 */
public final class NoTouch {
    private NoTouch() {}

    /** For a connection that only reads. Returns whether it is on. */
    public static boolean forReading(NodeConnection connection) {
        return forReading(connection, ServerInfo.read(connection));
    }

    /** For a caller that has just read this node's INFO. */
    public static boolean forReading(NodeConnection connection, ServerInfo info) {
        return (isSafe(info) || info.text("cluster_enabled").equals("0")) && switchOn(connection);
    }

    /** For a connection that also writes. Returns whether it is on. */
    public static boolean forWriting(NodeConnection connection) {
        return isSafe(ServerInfo.read(connection)) && switchOn(connection);
    }

    /** The releases from before the fault, and those with its fix. */
    static boolean isSafe(ServerInfo info) {
        ServerBuild build = info.build();
        if (build == null) {
            return false;
        }
        return build.isValkey()
                ? build.atLeast(9, 0) || build.version().matches("8\\.0\\.[01]|8\\.1\\.([4-9]|\\d\\d+)")
                : build.atLeast(8, 4) || build.version().matches("7\\.2\\.\\d+|7\\.4\\.[01]|8\\.2\\.([7-9]|\\d\\d+)");
    }

    private static boolean switchOn(NodeConnection connection) {
        return !connection.call(ReadCommand.CLIENT_NO_TOUCH, "ON").isError();
    }
}
