package dev.rkshard.inspect;

import dev.rkshard.model.KeyName;
import dev.rkshard.redis.ElementPager;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.NodeFailure;
import dev.rkshard.redis.Pacer;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import java.util.ArrayList;
import java.util.List;

/** Walks a stream in paced pages. Fields and values are measured on the wire and dropped. */
final class StreamPager {
    private static final int PAGE_BYTES = 128 * 1024;
    private static final int MOST_PER_PAGE = 200;

    private final Pacer pacer;
    private final KeyName key;
    private String start = "-";
    private int pageSize = 2;
    private boolean done;

    StreamPager(Pacer pacer, KeyName key) {
        this.pacer = pacer;
        this.key = key;
    }

    boolean hasNext() {
        return !done;
    }

    /** Each entry as its id and, as the value's length, that of all its fields and values. */
    List<ElementPager.Element> next() {
        NodeConnection connection = pacer.connection();
        connection.send(ReadCommand.XRANGE, key, start, "+", "COUNT", pageSize);
        Reply reply = pacer.exchange(() -> connection.read(index -> false));
        if (reply.isRedirect()) {
            throw new NodeFailure(
                    key.abbreviated() + " left " + connection.address() + " while it was being read.", true, null);
        }
        if (reply.isError()) {
            throw NodeFailure.refusal(connection.address(), ReadCommand.XRANGE, reply);
        }
        List<ElementPager.Element> page = new ArrayList<>();
        long largest = 1;
        for (Reply entry : reply.asList()) {
            List<Reply> parts = entry.asList();
            long bytes = parts.get(1).asList().stream().mapToLong(Reply::asLong).sum();
            page.add(new ElementPager.Element(KeyName.of(parts.get(0).asBytes()), 0, null, bytes));
            largest = Math.max(largest, bytes);
            start = after(parts.get(0).asText());
        }
        done = page.size() < pageSize || start.equals("0-0");
        pageSize = (int) Math.max(1, Math.min(Math.min(MOST_PER_PAGE, 2 * pageSize), PAGE_BYTES / largest));
        return page;
    }

    /** The next possible id, since servers before 6.2 have no exclusive ranges. After the very last comes 0-0. */
    private static String after(String id) {
        int dash = id.indexOf('-');
        long sequence = Long.parseUnsignedLong(id.substring(dash + 1)) + 1;
        long millis = Long.parseUnsignedLong(id.substring(0, dash)) + (sequence == 0 ? 1 : 0);
        return Long.toUnsignedString(millis) + "-" + Long.toUnsignedString(sequence);
    }
}
