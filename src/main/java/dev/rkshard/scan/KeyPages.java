package dev.rkshard.scan;

import dev.rkshard.base.Units;
import dev.rkshard.model.keys.Glob;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.survey.Scope;
import dev.rkshard.redis.NameBudget;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.PageScript;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerFacts;
import dev.rkshard.redis.ServerInfo;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists a node's keys with SCAN, in pages whose names fit both its memory and ours. */
public final class KeyPages {
    static final int FIRST_PAGE = 32;
    private static final int DEFAULT_DATABASES = 16;
    private static final int LARGEST_PAGE = 1000;
    /** For all shards together, which bounds memory on a large cluster. */
    private static final int KEYS_IN_FLIGHT = 8000;
    /** On a shard with no more keys, all get their type and TTL read; on a larger one, about this many. */
    private static final int DETAIL_SAMPLE = 20_000;

    public static final int PAGE_BYTES = 256 * 1024;
    /** On a full node, a round trip's replies fit the 16 KiB buffer that every connection has. */
    private static final int FULL_NODE_PAGE_BYTES = 12 * 1024;
    /** What a key adds to the replies beside its name. */
    private static final int REPLY_BYTES = 32;
    /** A page with more is dropped, and asked for again in smaller ones. */
    private static final int MOST_PAGE_NAME_BYTES = 4 * PAGE_BYTES;
    /** With less free memory, one page of long names could cause evictions. */
    private static final long ROOM_FOR_NAMES = 64 * Units.MIB;

    private static final int MOST_TRIED_SLOTS = 64;

    /** Bounds on the server's time, about four times what was measured. A larger key may be a stream or a module's. */
    private static final long QUICKLY_SIZED_BYTES = 64 * Units.KIB;

    private static final long TRIP_NANOS = 50_000;
    private static final long LISTING_NANOS = 4000;
    private static final long SIZING_NANOS = 5000;
    private static final long NANOS_PER_BYTE = 8;
    private static final long MOST_VISITING_NANOS = 60_000;

    /** Keys per slot that the shard did not own when the scan began. */
    final Map<Integer, Long> foreignKeys = new HashMap<>();

    private final Scope scope;
    private final ShardJob job;
    private final double detailShare;
    private final WalkOrder order;
    /** Keys of a page with huge names, which are measured one at a time. */
    private final Deque<Measurement> backlog = new ArrayDeque<>();

    private List<Measurement> page = List.of();
    private int pageSize = 1;
    private int pageBytes;
    private @Nullable PageScript script;
    private long seenKeys;

    /**
     * One round trip.
     *
     * @param replies to the commands that the caller had queued
     * @param scanned SCAN's cursor and names; null if it was not sent, or its page was too large
     * @param oversized whether the names were too long for one page
     */
    record Fetched(Iterator<Reply> replies, @Nullable List<Reply> scanned, boolean oversized) {}

    KeyPages(Scope scope, ShardJob job, long keys, ServerInfo info) {
        this.scope = scope;
        this.job = job;
        this.detailShare = Math.min(1, (double) DETAIL_SAMPLE / Math.max(1, keys));
        SlotSet wanted = scope.slots().intersection(job.shard().slots());
        // A narrow scope is chosen slot by slot, until a jump has shown that the rest can be left out.
        Stream<Integer> inScope = wanted.equals(job.shard().slots())
                ? Stream.empty()
                : wanted.stream().boxed().limit(MOST_TRIED_SLOTS);
        boolean slotTables = info.text("cluster_enabled").equals("1") && info.has(ServerFacts.SLOT_TABLES);
        order = new WalkOrder(
                slotTables
                        ? Stream.concat(job.firstSlots().stream(), inScope)
                                .filter(wanted::contains)
                                .distinct()
                                .toList()
                        : List.of(),
                scope.slots());
    }

    /** Comes first on each connection. */
    void fitTo(ScannedNode node) {
        pageBytes = pageBytes(node.info);
        script = scriptFor(node.connection, node.info);
    }

    /** What the replies of one round trip may take. */
    public static int pageBytes(ServerInfo info) {
        return info.isFull() ? FULL_NODE_PAGE_BYTES : PAGE_BYTES;
    }

    /** Null unless SCAN has to be sent through it. */
    public static @Nullable PageScript scriptFor(NodeConnection connection, ServerInfo info) {
        // Where each slot has a table of its own, a page can run into a tag's long names all at once, with no warning.
        boolean needsScript = info.text("cluster_enabled").equals("1")
                && info.has(ServerFacts.SLOT_TABLES)
                && info.freeMemory() < ROOM_FOR_NAMES;
        return needsScript ? PageScript.ifAllowed(connection, info) : null;
    }

    /** Database 0 is always there, since keys may arrive during the scan. Leaves it selected. */
    public static Map<Integer, Long> keysByDatabase(NodeConnection connection, ServerInfo info) {
        Map<Integer, Long> keys = new TreeMap<>(Map.of(0, 0L));
        info.databases().forEach(db -> keys.put(db, (long) info.part("db" + db, "keys")));
        if (info.fields().isEmpty()) {
            for (int db = DEFAULT_DATABASES - 1; db >= 0; db--) {
                if (!connection.call(ReadCommand.SELECT, db).isError() || db == 0) {
                    keys.put(db, connection.require(ReadCommand.DBSIZE).asLong());
                }
            }
        }
        return keys;
    }

    List<Measurement> page() {
        return page;
    }

    boolean hasMore() {
        return order.cursor() != null || !page.isEmpty();
    }

    /** For the next database. */
    void rewind() {
        order.rewind();
    }

    /** Whether it went by every key of the node, so that their number can be held against the node's own. */
    boolean sawEveryKey() {
        return scope.match() == null
                && (!order.jumps() || scope.covers(job.shard().slots()));
    }

    long seenKeys() {
        return seenKeys;
    }

    /** Fetches the next page in one round trip with so many queued commands. No key is passed until {@link #turn}. */
    Fetched fetch(ScannedNode node, int queued) {
        NodeConnection connection = node.connection;
        String cursor = order.cursor();
        boolean listing = cursor != null && backlog.isEmpty();
        if (cursor != null && listing) {
            Glob match = scope.match();
            Object[] arguments = match == null
                    ? new Object[] {cursor, "COUNT", pageSize}
                    : new Object[] {cursor, "COUNT", pageSize, "MATCH", match.bytes()};
            if (script != null && pageSize > 1) {
                script.send(connection, null, 1, ReadCommand.SCAN, arguments);
            } else {
                connection.send(ReadCommand.SCAN, arguments);
            }
        }
        NameBudget names = new NameBudget(pageSize == 1 ? Long.MAX_VALUE : MOST_PAGE_NAME_BYTES);
        List<Reply> replies = node.pacer.exchange(() -> {
            List<Reply> all = connection.read(queued);
            if (listing) {
                all.add(connection.read(names));
            }
            return all;
        });

        boolean refused = listing && order.isTrying() && replies.get(queued).isError();
        if (refused) {
            order.giveUp();
        }
        List<Reply> scanned = listing && !refused
                ? connection.checked(ReadCommand.SCAN, replies.get(queued)).asList()
                : null;
        // The script gives the length of a name that does not fit.
        boolean dropped = names.droppedAny()
                || (script != null
                        && scanned != null
                        && scanned.get(1).asList().stream().anyMatch(name -> name.longOrNull() != null));
        boolean oversized = dropped || names.bytes() > MOST_PAGE_NAME_BYTES;
        return new Fetched(replies.iterator(), dropped ? null : scanned, oversized);
    }

    /** Comes once the present page has had its first look, and before any other round trip. Gives the next page's size. */
    int pace(Fetched fetched, int details, ScannedNode node) {
        long nanos = TRIP_NANOS + (long) (pageSize + details) * LISTING_NANOS;
        boolean bounded = !fetched.oversized();
        for (Measurement key : page) {
            long bytes = key.size.weight();
            bounded &= bytes < QUICKLY_SIZED_BYTES;
            nanos += SIZING_NANOS + Math.min(MOST_VISITING_NANOS, NANOS_PER_BYTE * bytes);
        }
        if (bounded) {
            node.pacer.costAtMost(nanos);
        }
        return node.pacer.nextBatchSize(
                pageSize, FIRST_PAGE, Math.max(FIRST_PAGE, Math.min(LARGEST_PAGE, KEYS_IN_FLIGHT / job.shardCount())));
    }

    /** Goes on to what was fetched, once the present page has been counted. */
    void turn(Fetched fetched, int nextPageSize, ScannedNode node) {
        page = fetched.scanned() == null ? List.of() : take(fetched.scanned(), nextPageSize, node);
        if (fetched.oversized()) {
            backlog.addAll(page);
            pageSize = 1;
        }
        if (!backlog.isEmpty()) {
            page = List.of(backlog.remove());
        }
    }

    private List<Measurement> take(List<Reply> scanned, int wantedSize, ScannedNode node) {
        List<Reply> names = scanned.get(1).asList();
        IntPredicate isNew = order.turn(
                scanned.get(0).asText(),
                names.isEmpty() ? null : KeyName.of(names.get(0).asBytes()).slot());
        int seen = 0;
        List<Measurement> keys = new ArrayList<>(names.size());
        long bytes = 1;
        for (Reply name : names) {
            KeyName key = KeyName.of(name.asBytes());
            int slot = key.slot();
            bytes += key.length() + REPLY_BYTES;
            if (!isNew.test(slot)) {
                continue;
            }
            seen++;
            if (!scope.slots().contains(slot)) {
                continue;
            }
            if (job.shard().slots().contains(slot)) {
                keys.add(new Measurement(key, slot, node.memoryUsage ? detailWeight(key) : 1));
            } else {
                foreignKeys.merge(slot, 1L, Long::sum);
            }
        }
        pageSize = (int) Math.max(1, Math.min(Math.min(wantedSize, 2 * pageSize), (long) pageBytes * pageSize / bytes));
        // What a page has beyond a chosen slot is listed in vain.
        pageSize = seen < names.size() ? Math.min(pageSize, FIRST_PAGE) : pageSize;
        seenKeys += seen;
        job.progress().add(0, scope.match() == null ? seen : pageSize);
        return keys;
    }

    /** Chosen by name, so that the same data gives the same sample. */
    private double detailWeight(KeyName key) {
        return (key.mixedHash() >>> 8) < detailShare * (1 << 24) ? 1 / detailShare : 0;
    }
}
