package dev.rkshard.redis;

import dev.rkshard.base.Units;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Walks a collection on one connection in paced pages, and asks for values only as far as a {@link PageLimit} allows. Like
 * the SCAN commands under it, it may repeat an element of a collection that shrinks meanwhile. A redirect or a lost
 * connection ends it with a {@link NodeFailure} that may pass; a cursor means nothing to another server, so the walk then
 * has to start again.
 */
public final class Pager {
    /** How much of each element to bring over; the rest is measured on the wire and dropped. */
    public enum Detail {
        MEMBERS,
        EVERYTHING
    }

    /**
     * One element.
     *
     * @param member a field, member or stream id; null for a list item, and for a name too large to fetch
     * @param value a field's value or a score as text; null unless {@link Detail#EVERYTHING} could be had
     * @param valueLength for a stream entry, that of all its fields and values
     */
    public record Element(
            @Nullable KeyName member,
            long memberLength,
            @Nullable KeyName value,
            long valueLength) {}

    private enum Way {
        VALUES,
        FIELD_NAMES,
        /** Before Redis 7.4 only HRANDFIELD names fields without their values. */
        RANDOM_FIELD_NAMES
    }

    static final int MOST_PER_PAGE = 500;
    private static final int PAGE_BYTES = 128 * 1024;
    /** Half of the buffer that every connection has, since SCAN's COUNT is only a hint. */
    private static final int FULL_NODE_PAGE_BYTES = 8 * 1024;
    /** What an element adds to a round trip beside its text. */
    private static final int WIRE_BYTES = 32;

    private static final int BATCH_ELEMENTS = 2000;
    private static final int BATCH_BYTES = 512 * 1024;

    /** For a caller that needs every element whole, however large it is. */
    private static final PageLimit WHOLE = new PageLimit(null, null, null, 250, 0, 0, Long.MAX_VALUE, false);

    /** More than any server spends on an element beside its text. */
    private static final int ELEMENT_OVERHEAD = 128;
    /** Bounds the memory for telling which fields were drawn before. */
    private static final int MOST_RANDOM_FIELDS = 250_000;
    /** Drawing every one of n fields takes about n ln n draws. */
    private static final int MOST_DRAWS_PER_FIELD = 40;

    private final Pacer pacer;
    private final NodeConnection connection;
    private final KeyName key;
    private final KeyType type;
    private final Detail detail;
    private final PageLimit limit;
    private final Set<KeyName> drawn = new HashSet<>();
    private Way way;
    private String cursor = "0";
    private long seen;
    private long seenBytes;
    private long draws;
    private int giants;
    private boolean done;
    private @Nullable String whyStopped;
    private int pageSize = 1;
    private double recentElementBytes;

    public Pager(Pacer pacer, KeyName key, KeyType type, Detail detail, PageLimit limit) {
        this.pacer = pacer;
        this.connection = pacer.connection();
        this.key = key;
        this.type = type;
        this.detail = detail;
        this.limit = limit;
        way = type.equals(KeyType.HASH) && (detail == Detail.MEMBERS || limit.giant() != null)
                ? Way.FIELD_NAMES
                : Way.VALUES;
    }

    /**
     * Hands over all of a collection in batches, with no limit on an element's size. When another server takes over, it
     * starts again from the beginning.
     */
    public static void inBatches(KeyClient client, KeyName key, KeyType type, Consumer<List<Element>> batches) {
        List<Element> batch = new ArrayList<>();
        Map<Pacer, Pager> current = new HashMap<>();
        for (boolean more = true; more; batch.clear()) {
            more = client.readAt(key, (pacer, unused) -> {
                current.keySet().retainAll(Set.of(pacer));
                Pager pager = current.computeIfAbsent(pacer, at -> new Pager(at, key, type, Detail.EVERYTHING, WHOLE));
                long full = pager.seenBytes + BATCH_BYTES;
                while (pager.hasNext() && batch.size() < BATCH_ELEMENTS && pager.seenBytes < full) {
                    batch.addAll(pager.next());
                }
                return pager.hasNext();
            });
            batches.accept(batch);
        }
    }

    public boolean hasNext() {
        return !done;
    }

    /** Why the walk ended before the collection did, as a sentence; null if it did not. */
    public @Nullable String whyStopped() {
        return whyStopped;
    }

    /** The next page, which may be empty. */
    public List<Element> next() {
        if (limit.unproven() != null) {
            return stop(limit.giant() != null ? limit.giant() : limit.unproven());
        }
        String from = cursor;
        List<Element> page =
                switch (way) {
                    case VALUES -> values();
                    case FIELD_NAMES -> fieldNames();
                    case RANDOM_FIELD_NAMES -> randomFieldNames();
                };
        long bytes = 0;
        long largest = 0;
        boolean crowdedOut = false;
        for (Element element : page) {
            long copied = element.memberLength() + (way == Way.VALUES ? element.valueLength() : 0);
            bytes += copied;
            largest = Math.max(largest, copied);
            crowdedOut |= type.isSplittable() && element.member() == null && copied <= limit.replyBytes();
        }
        if (crowdedOut && pageSize > 1 && largest <= PageLimit.GIANT_BYTES && way != Way.RANDOM_FIELD_NAMES) {
            cursor = from;
            done = false;
            pageSize = 1;
            recentElementBytes = (double) largest;
            return List.of();
        }
        // An unforeseen giant has cost its copy. More may follow a second, and a random draw would repeat it.
        giants += largest > Math.max(PageLimit.GIANT_BYTES, limit.replyBytes()) ? 1 : 0;
        if (!done && giants > (way == Way.RANDOM_FIELD_NAMES ? 0 : 1)) {
            done = true;
            whyStopped = PageLimit.hiding((double) largest);
        }
        seen += page.size();
        seenBytes += bytes;
        // Large elements are remembered for some pages, since more of them are likely to come.
        recentElementBytes = Math.max(recentElementBytes * 0.9, (double) bytes / Math.max(1, page.size()));
        double expected = Math.max(recentElementBytes, way == Way.VALUES ? meanBytesAhead() : 0);
        int most = way == Way.VALUES || limit.script() == null ? limit.mostPerPage() : MOST_PER_PAGE;
        double fitting = (limit.full() ? FULL_NODE_PAGE_BYTES : PAGE_BYTES) / (WIRE_BYTES + expected);
        pageSize = (int) Math.max(1, Math.min(Math.min(most, pageSize * 2), fitting));
        return page;
    }

    /** What the elements so far leave unexplained of the key's size lies in those to come. */
    private double meanBytesAhead() {
        long ahead = limit.length() - seen;
        return ahead <= 0 ? 0 : (double) (limit.bytes() - seenBytes - seen * ELEMENT_OVERHEAD) / ahead;
    }

    private List<Element> values() {
        if (limit.giant() != null) {
            return stop(limit.giant());
        }
        if (type.equals(KeyType.STREAM)) {
            return entries();
        }
        if (type.equals(KeyType.LIST)) {
            List<Element> page = elements(fetch(0, ReadCommand.LRANGE, key, seen, seen + pageSize - 1), false);
            done = page.size() < pageSize;
            return page;
        }
        boolean pairs = !type.equals(KeyType.SET);
        ReadCommand scan =
                type.equals(KeyType.HASH) ? ReadCommand.HSCAN : pairs ? ReadCommand.ZSCAN : ReadCommand.SSCAN;
        int stride = pairs && detail == Detail.MEMBERS ? 2 : 1;
        return elements(advance(fetch(stride, scan, key, cursor, "COUNT", pageSize)), pairs);
    }

    private Reply advance(Reply scanned) {
        List<Reply> parts = scanned.asList();
        cursor = parts.get(0).asText();
        done = cursor.equals("0");
        return parts.get(1);
    }

    private List<Element> entries() {
        List<Element> page = new ArrayList<>();
        for (Reply entry : fetch(0, ReadCommand.XRANGE, key, cursor, "+", "COUNT", pageSize)
                .asList()) {
            List<Reply> parts = entry.asList();
            long bytes = parts.get(1).asList().stream().mapToLong(Reply::asLong).sum();
            page.add(new Element(KeyName.of(parts.get(0).asBytes()), 0, null, bytes));
            cursor = after(parts.get(0).asText());
        }
        done = page.size() < pageSize || cursor.equals("0-0");
        return page;
    }

    /** The next possible id, since servers before 6.2 have no exclusive ranges. After the very last comes 0-0. */
    private static String after(String id) {
        int dash = id.indexOf('-');
        long sequence = Long.parseUnsignedLong(id.substring(dash + 1)) + 1;
        long millis = Long.parseUnsignedLong(id.substring(0, dash)) + (sequence == 0 ? 1 : 0);
        return Long.toUnsignedString(millis) + "-" + Long.toUnsignedString(sequence);
    }

    private List<Element> fieldNames() {
        Reply reply = ask(1, ReadCommand.HSCAN, key, cursor, "COUNT", pageSize, "NOVALUES");
        if (reply.isError("ERR")) {
            way = limit.giant() == null ? Way.VALUES : Way.RANDOM_FIELD_NAMES;
            return List.of();
        }
        return withValueLengths(
                advance(connection.checked(key, ReadCommand.HSCAN, reply)).asList());
    }

    private List<Element> randomFieldNames() {
        long length = limit.length();
        if (length > MOST_RANDOM_FIELDS) {
            return stop(limit.giant() + " This server cannot list over " + Units.count(MOST_RANDOM_FIELDS)
                    + " fields without their values.");
        }
        Reply reply = ask(1, ReadCommand.HRANDFIELD, key, pageSize);
        if (reply.isCommandDenied() || reply.isError("ERR")) {
            return lacking(ReadCommand.HRANDFIELD);
        }
        List<Reply> names =
                connection.checked(key, ReadCommand.HRANDFIELD, reply).asList();
        draws += names.size();
        List<Element> page = withValueLengths(names.stream()
                .filter(name -> drawn.add(nameOrStandIn(name).abbreviated()))
                .toList());
        done |= drawn.size() >= length || names.size() < pageSize || draws > MOST_DRAWS_PER_FIELD * length;
        return page;
    }

    private List<Element> withValueLengths(List<Reply> names) {
        names.forEach(name -> connection.send(ReadCommand.HSTRLEN, key, nameOrStandIn(name)));
        Iterator<Reply> lengths = pacer.exchange(names.size()).iterator();
        List<Element> page = new ArrayList<>(names.size());
        for (Reply name : names) {
            Reply length = lengths.next();
            if (length.isCommandDenied()) {
                return lacking(ReadCommand.HSTRLEN);
            }
            long valueLength =
                    connection.checked(key, ReadCommand.HSTRLEN, length).asLong();
            page.add(new Element(content(name), length(name), null, valueLength));
        }
        return page;
    }

    /** A name that was too large to fetch is told from others by its length, and its value goes uncounted. */
    private static KeyName nameOrStandIn(Reply name) {
        KeyName content = content(name);
        return content != null ? content : KeyName.utf8("rkshard:unfetched:" + length(name));
    }

    /** A command is denied from the first page on, so going back to the start repeats nothing. */
    private List<Element> lacking(ReadCommand command) {
        if (limit.giant() != null) {
            return stop(limit.giant() + " To measure its fields without their values, allow " + command + ".");
        }
        way = Way.VALUES;
        cursor = "0";
        done = false;
        return List.of();
    }

    private List<Element> stop(String why) {
        done = true;
        whyStopped = why;
        return List.of();
    }

    private Reply fetch(int stride, ReadCommand command, Object... arguments) {
        return connection.checked(key, command, ask(stride, command, arguments));
    }

    /** {@code stride} is as for {@link PageScript#send}. */
    private Reply ask(int stride, ReadCommand command, Object... arguments) {
        if (limit.script() != null) {
            limit.script().send(connection, key, stride, command, arguments);
        } else {
            connection.send(command, arguments);
        }
        return pacer.exchange(() -> connection.read((index, length) -> stride > 0 && index % stride == 0));
    }

    private List<Element> elements(Reply list, boolean pairs) {
        List<Reply> items = list.asList();
        List<Element> page = new ArrayList<>(items.size());
        for (int i = 0; i < items.size(); i += pairs ? 2 : 1) {
            Reply member = items.get(i);
            KeyName value = pairs ? content(items.get(i + 1)) : null;
            page.add(new Element(content(member), length(member), value, pairs ? length(items.get(i + 1)) : 0));
        }
        return page;
    }

    private static @Nullable KeyName content(Reply item) {
        return item.value() instanceof byte[] bytes ? KeyName.of(bytes) : null;
    }

    private static long length(Reply item) {
        return item.value() instanceof byte[] bytes ? bytes.length : item.asLong();
    }
}
