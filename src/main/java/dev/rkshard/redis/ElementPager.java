package dev.rkshard.redis;

import dev.rkshard.model.KeyName;
import dev.rkshard.model.KeyType;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Walks a hash, set, sorted set or list on one connection, in paced pages of bounded bytes. Like the SCAN commands under
 * it, it may repeat an element of a collection that shrinks meanwhile. A redirect or a lost connection ends it with a
 * {@link NodeFailure} that may pass; a cursor means nothing to another server, so the walk then has to start again.
 */
public final class ElementPager {
    /** How much of each element to bring over; the rest is measured on the wire and dropped. */
    public enum Detail {
        LENGTHS,
        MEMBERS,
        EVERYTHING
    }

    /**
     * One element.
     *
     * @param member a field, member or list item; null below {@link Detail#MEMBERS}, and for a list below EVERYTHING
     * @param value a field's value or a score as text; null for other types, and below {@link Detail#EVERYTHING}
     */
    public record Element(
            @Nullable KeyName member,
            long memberLength,
            @Nullable KeyName value,
            long valueLength) {}

    private static final int PAGE_BYTES = 128 * 1024;
    private static final int MOST_PER_PAGE = 500;

    private final Pacer pacer;
    private final KeyName key;
    private final KeyType type;
    private final Detail detail;
    private String cursor = "0";
    private long position;
    private boolean done;
    private int pageSize = 4;
    private double recentElementBytes;

    public ElementPager(Pacer pacer, KeyName key, KeyType type, Detail detail) {
        this.pacer = pacer;
        this.key = key;
        this.type = type;
        this.detail = detail;
    }

    public boolean hasNext() {
        return !done;
    }

    /** The next page, which may be empty. */
    public List<Element> next() {
        if (type.equals(KeyType.LIST)) {
            int asked = pageSize;
            List<Element> page = range(position, asked);
            position += page.size();
            done = page.size() < asked;
            return page;
        }
        ReadCommand scan = type.equals(KeyType.HASH)
                ? ReadCommand.HSCAN
                : type.equals(KeyType.SET) ? ReadCommand.SSCAN : ReadCommand.ZSCAN;
        boolean pairs = scan != ReadCommand.SSCAN;
        List<Reply> reply = fetch(pairs, scan, key, cursor, "COUNT", pageSize).asList();
        cursor = reply.get(0).asText();
        done = cursor.equals("0");
        return elements(reply.get(1), pairs);
    }

    /** Up to {@code most} elements of a list or sorted set from this rank, without scores; fewer if they are large. */
    public List<Element> range(long first, int most) {
        ReadCommand range = type.equals(KeyType.LIST) ? ReadCommand.LRANGE : ReadCommand.ZRANGE;
        return elements(fetch(false, range, key, first, first + Math.min(most, pageSize) - 1), false);
    }

    /** Goes back to the smallest page, for a part of the collection of which the pages so far say nothing. */
    public void forgetSizes() {
        pageSize = 1;
    }

    private Reply fetch(boolean pairs, ReadCommand command, Object... arguments) {
        NodeConnection connection = pacer.connection();
        connection.send(command, arguments);
        boolean members = detail == Detail.MEMBERS && !type.equals(KeyType.LIST);
        Reply reply = pacer.exchange(() -> detail == Detail.EVERYTHING
                ? connection.read()
                : connection.read(index -> members && (!pairs || index % 2 == 0)));
        if (reply.isRedirect()) {
            throw new NodeFailure(
                    key.abbreviated() + " left " + connection.address() + " while it was being read.", true, null);
        }
        if (reply.isError()) {
            throw NodeFailure.refusal(connection.address(), command, reply);
        }
        return reply;
    }

    private List<Element> elements(Reply list, boolean pairs) {
        List<Reply> items = list.asList();
        List<Element> page = new ArrayList<>(items.size());
        long bytes = 0;
        for (int i = 0; i < items.size(); i += pairs ? 2 : 1) {
            Element element = new Element(
                    content(items.get(i)),
                    length(items.get(i)),
                    pairs ? content(items.get(i + 1)) : null,
                    pairs ? length(items.get(i + 1)) : 0);
            bytes += element.memberLength() + element.valueLength();
            page.add(element);
        }
        // Large elements are remembered for some pages, since more of them are likely to come.
        recentElementBytes = Math.max(recentElementBytes * 0.9, (double) bytes / Math.max(1, page.size()));
        pageSize = (int) Math.max(
                1, Math.min(Math.min(MOST_PER_PAGE, pageSize * 2), PAGE_BYTES / Math.max(1, recentElementBytes)));
        return page;
    }

    private static @Nullable KeyName content(Reply item) {
        return item.value() instanceof byte[] bytes ? KeyName.of(bytes) : null;
    }

    private static long length(Reply item) {
        return item.value() instanceof byte[] bytes ? bytes.length : item.asLong();
    }
}
