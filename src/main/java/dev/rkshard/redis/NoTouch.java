package dev.rkshard.redis;

import dev.rkshard.model.ServerBuild;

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
        return (hasTheFix(info) || info.text("cluster_enabled").equals("0")) && switchOn(connection);
    }

    /** For a connection that also writes. Returns whether it is on. */
    public static boolean forWriting(NodeConnection connection) {
        return hasTheFix(ServerInfo.read(connection)) && switchOn(connection);
    }

    private static boolean hasTheFix(ServerInfo info) {
        ServerBuild build = info.build();
        return build != null && (build.isValkey() ? build.atLeast(9, 0) : build.atLeast(8, 4));
    }

    private static boolean switchOn(NodeConnection connection) {
        return !connection.call(ReadCommand.CLIENT_NO_TOUCH, "ON").isError();
    }
}
