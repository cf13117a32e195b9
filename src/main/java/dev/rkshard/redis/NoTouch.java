package dev.rkshard.redis;

/**
 * Switches CLIENT NO-TOUCH on only where it cannot crash the server. A migration can begin at any time, so this goes by
 * version rather than by trying.
 */
public final class NoTouch {
    private NoTouch() {}

    /** For a connection that only reads. Returns whether it is on. */
    public static boolean forReading(NodeConnection connection, ServerInfo info) {
        return (info.has(ServerFacts.NO_TOUCH_IS_SAFE)
                        || info.text("cluster_enabled").equals("0"))
                && switchOn(connection);
    }

    /** For a connection that also writes. Returns whether it is on. */
    public static boolean forWriting(NodeConnection connection, ServerInfo info) {
        return info.has(ServerFacts.NO_TOUCH_IS_SAFE) && switchOn(connection);
    }

    private static boolean switchOn(NodeConnection connection) {
        return !connection.call(ReadCommand.CLIENT_NO_TOUCH, "ON").isError();
    }
}
