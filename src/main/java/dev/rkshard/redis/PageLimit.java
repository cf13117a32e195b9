package dev.rkshard.redis;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import org.jspecify.annotations.Nullable;

/**
 * How a collection's elements may be asked for. A reply is built whole in the server's memory, so one page that meets a
 * giant element evicts keys, or makes the server refuse writes.
 *
 * @param script what pages go through; null if they are fetched whole
 * @param giant why values must not be read, although a hash's field names may be, as a sentence; or null
 * @param unproven why nothing may be read; or null
 * @param length the collection's; {@link Long#MAX_VALUE} if unknown
 * @param bytes the collection's size
 * @param replyBytes how large a reply the node can afford
 * @param full whether even a reply beyond the connection's fixed buffer costs it keys
 */
public record PageLimit(
        @Nullable PageScript script,
        @Nullable String giant,
        @Nullable String unproven,
        int mostPerPage,
        long length,
        long bytes,
        long replyBytes,
        boolean full) {
    /** Copying an element this large keeps other clients waiting for over 10 ms. */
    public static final long GIANT_BYTES = 4 * Units.MIB;
    /** What counts as small even on a node that has no memory to spare. */
    private static final long LEAST_REPLY_BYTES = 256 * 1024;

    public PageLimit {
        mostPerPage = Math.max(1, Math.min(Pager.MOST_PER_PAGE, mostPerPage));
    }

    /** How large a reply may be as a rule. */
    public static long replyBytes(ServerInfo info) {
        return Math.max(LEAST_REPLY_BYTES, Math.min(GIANT_BYTES, free(info) / 4));
    }

    /** How large it may be at the very worst, where no script bounds it. */
    public static long worstReplyBytes(ServerInfo info) {
        return Math.max(replyBytes(info), Math.min(32 * Units.MIB, free(info) / 12));
    }

    /** Under maxmemory, or else in the machine. */
    private static long free(ServerInfo info) {
        double limit = requireNonNullElse(info.number("maxmemory"), 0.0);
        double most = limit > 0 ? limit : requireNonNullElse(info.number("total_system_memory"), 0.0);
        return (long) (most - requireNonNullElse(info.number("used_memory"), 0.0));
    }

    /** The danger of a collection in which so many bytes may be in one element. */
    public static String hiding(double bytes) {
        return "One of its elements may take up to " + Units.bytes(bytes)
                + ", and reading that much at once would stall the server.";
    }
}
