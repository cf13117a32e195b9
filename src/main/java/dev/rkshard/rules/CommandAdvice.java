package dev.rkshard.rules;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.cost.Cost;
import org.jspecify.annotations.Nullable;

/** What to do about a command that costs too much. */
final class CommandAdvice {
    private CommandAdvice() {}

    /** For a cause whose time goes into its commands. */
    static String of(Cause cause) {
        Cost row = cause.first();
        String own = of(requireNonNullElse(row.scriptRuns(), requireNonNullElse(row.command(), "")));
        if (row.script() != null || requireNonNullElse(row.command(), "").matches("EVAL.*|FCALL.*")) {
            return "Nothing else runs while a script does. Have it do less in each run, or run it less often."
                    + (own == null ? "" : " " + own);
        }
        return own != null
                ? own
                : row.keyless()
                        ? "Have its client send it less often, and keep the answer for a while."
                        : "Have each call handle fewer elements, or send it less often.";
    }

    /** Null where there is nothing particular to say. */
    static @Nullable String of(String command) {
        return switch (command) {
            case "KEYS" ->
                "KEYS reads every key of the node. Keep the names that it looks for in a set, or walk them with SCAN, seldom and with pauses.";
            case "SCAN" ->
                "A SCAN loop reads every key of the node, whatever it matches. Keep the names that it looks for in a set, or pause between its pages and start it less often.";
            case "CLUSTER SLOTS", "CLUSTER NODES", "CLUSTER SHARDS" ->
                "A client keeps fetching the map of slots. Share one client in each process, and have it refresh the map only when it is redirected, and then at most once a second.";
            case "INFO", "CLIENT LIST", "COMMAND", "COMMAND DOCS", "MEMORY STATS", "DBSIZE" ->
                "Ask at most every few seconds, and only for the section that is needed. If each new connection asks, keep the connections.";
            case "PING" -> "Check a connection's health on a timer, rather than each time that it is borrowed.";
            case "SCRIPT LOAD", "FUNCTION LOAD" ->
                "Load it once at start, and again only when the server answers NOSCRIPT.";
            case "AUTH", "HELLO", "SELECT", "CLIENT SETNAME", "CLIENT SETINFO" ->
                "It is needed once for each connection, so keep the connections.";
            case "LREM", "LPOS", "LINSERT", "LINDEX", "LSET" ->
                command
                        + " walks the list. Keep the list short, or keep its items in a sorted set or stream, which find one by its id.";
            case "HGETALL", "HKEYS", "HVALS" -> command + " reads every field. Fetch those that are needed with HMGET.";
            case "SMEMBERS" ->
                "SMEMBERS reads every member. Test one with SISMEMBER, count them with SCARD, or page with SSCAN.";
            case "LRANGE",
                    "ZRANGE",
                    "ZREVRANGE",
                    "XRANGE",
                    "XREVRANGE",
                    "ZRANGEBYSCORE",
                    "ZREVRANGEBYSCORE",
                    "ZRANGEBYLEX" ->
                command
                        + " walks all that it returns, and all that an offset skips. Ask for a short range, and page from the last score or id rather than by offset.";
            case "SINTER",
                    "SUNION",
                    "SDIFF",
                    "SINTERCARD",
                    "SINTERSTORE",
                    "SUNIONSTORE",
                    "SDIFFSTORE",
                    "ZINTER",
                    "ZUNION",
                    "ZDIFF",
                    "ZINTERSTORE",
                    "ZUNIONSTORE",
                    "ZDIFFSTORE",
                    "SORT",
                    "SORT_RO",
                    "BITOP",
                    "BITCOUNT",
                    "PFMERGE",
                    "PFCOUNT" ->
                command
                        + " works through its whole input each time. Keep the result up to date as the input changes, or compute it once for many readers.";
            case "DEL" -> "DEL frees a large value while everybody waits. Use UNLINK.";
            case "MGET", "MSET", "HMGET" -> "Ask for fewer keys or fields in each call.";
            case "GEORADIUS", "GEORADIUS_RO", "GEORADIUSBYMEMBER", "GEOSEARCH" ->
                command + " reads every point in the area, whatever its COUNT. Search a smaller area, or add ANY.";
            default -> null;
        };
    }
}
