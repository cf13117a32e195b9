package dev.rkshard.scan.streams;

import dev.rkshard.memory.LiveStreamSizer;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.StreamGroup;
import dev.rkshard.redis.Pacer;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerInfo;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Pages through the pending ids of groups. Their age tells stuck entries from work in progress, and how close together
 * they lie decides their memory, by a factor of two.
 */
final class PendingWalk {
    private static final int MOST_PER_PAGE = 1000;
    private static final int PAGE_BYTES = 128 * 1024;

    /** Half of the buffer that every connection has. */
    private static final int FULL_NODE_PAGE_BYTES = 8 * 1024;

    /** A row without its consumer's name. */
    private static final int ROW_BYTES = 56;

    private static final int UNSEEN_NAME_BYTES = 1024;

    /** For all the streams of one walker together. */
    private long nanosLeft;

    PendingWalk(Duration mostTime) {
        nanosLeft = mostTime.toNanos();
    }

    /** Hands the ids to the sizer, as far as the time allows. Returns how many were stale, or null if it saw none. */
    @Nullable
    Long walk(Pacer pacer, ServerInfo info, KeyName key, GroupScript.Row group, LiveStreamSizer sizer) {
        // No one group may use up the time of the others.
        long most = Math.min(nanosLeft, pacer.nanosLeft()) / 3;
        long began = System.nanoTime();
        long longestName =
                group.seen() == null ? UNSEEN_NAME_BYTES : group.seen().longestName();
        int pageBytes = info.isFull() ? FULL_NODE_PAGE_BYTES : PAGE_BYTES;
        String from = "-";
        long seen = 0;
        long stale = 0;
        while (seen < group.pending() && System.nanoTime() - began < most) {
            long count = Math.min(MOST_PER_PAGE, pageBytes / (ROW_BYTES + longestName));
            Reply page = pacer.call(ReadCommand.XPENDING, key, group.name(), from, "+", count);
            List<Reply> rows = page.value() == null ? List.of() : page.asList();
            longestName = seen == 0 && group.seen() == null ? 0 : longestName;
            for (Reply row : rows) {
                List<Reply> parts = row.asList();
                String id = parts.get(0).asText();
                byte[] consumer = parts.get(1).asBytes();
                int dash = id.indexOf('-');
                sizer.addPending(
                        Long.parseUnsignedLong(id, 0, dash, 10),
                        Long.parseUnsignedLong(id, dash + 1, id.length(), 10),
                        Arrays.hashCode(consumer));
                stale += parts.get(2).asLong() >= StreamGroup.STALE.toMillis() ? 1 : 0;
                longestName = Math.max(longestName, consumer.length);
                from = "(" + id;
            }
            seen += rows.size();
            if (rows.isEmpty() || rows.size() < count) {
                break;
            }
        }
        nanosLeft -= System.nanoTime() - began;
        return seen == 0 ? null : Math.min(stale, group.pending());
    }
}
