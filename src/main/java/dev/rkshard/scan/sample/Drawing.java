package dev.rkshard.scan.sample;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.survey.KeySample;
import dev.rkshard.redis.NameBudget;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.Pacer;
import dev.rkshard.redis.PageScript;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.scan.KeyPages;
import dev.rkshard.scan.KeyProbe;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Draws the keys of one plan. Each round trip measures what the last one listed and lists more, since a busy node gives
 * few turns. RANDOMKEY would be as fair, but one call deletes expired keys until it meets a live one, however many.
 */
final class Drawing {
    /** About 2 ms of the server's time. It reads 16 KiB of a batch at a turn, so a longer one stalls nobody longer. */
    private static final int PAGE_KEYS = 1000;

    private static final int SLOW_PAGE_KEYS = 3000;
    private static final long SLOW_TRIP_NANOS = 20_000_000;
    private static final int MOST_PER_SCAN = 1000;
    private static final int FIRST_PER_SLOT = 16;

    /** What a key adds to the replies beside its name, and a SCAN beside its names. */
    private static final int REPLY_BYTES = 32;

    private static final long COMMAND_NANOS = 2500;

    /** Of a collection, whose elements are visited: a tenth of a microsecond for each, up to the first look's 128. */
    private static final long MOST_KEY_NANOS = 15_000;

    /**
     * What a node can bear, and what is left to spend on it.
     *
     * @param script keeps a reply small where the node has little room; null elsewhere
     * @param detailShare of the keys, whose type and TTL are asked for
     * @param lastCommand the count of the connection's commands at which to stop
     * @param leastKeys are drawn even after the deadline
     */
    record Allowance(
            int pageBytes,
            @Nullable PageScript script,
            double detailShare,
            long lastCommand,
            long nameBytes,
            long leastKeys,
            long deadline) {}

    /** One SCAN's keys are those of a batch up to an index. */
    private record Visit(KeyTable table, KeyTable.Reach reach, int end) {}

    private final Pacer pacer;
    private final NodeConnection connection;
    private final KeyProbe probe;
    private final DrawPlan plan;
    private final Allowance allowance;
    private final int db;

    /** Names can be huge, so a page is never much larger than those that have shown their length. */
    private final int growth;

    private final Deque<KeyTable> fresh;
    private final Deque<KeyTable> begun = new ArrayDeque<>();
    private List<Visit> visits = List.of();
    private KeyProbe.Batch batch;
    private long asked;
    private long listed;
    private long nameBytes;
    private long keptNameBytes;
    private long keyNanos = MOST_KEY_NANOS;
    private long missed;

    Drawing(Pacer pacer, KeyProbe probe, int db, DrawPlan plan, Allowance allowance) {
        this.pacer = pacer;
        this.connection = pacer.connection();
        this.probe = probe;
        this.db = db;
        this.plan = plan;
        this.allowance = allowance;
        this.growth = allowance.pageBytes() < KeyPages.PAGE_BYTES ? 2 : 16;
        this.fresh = new ArrayDeque<>(plan.tables);
        this.batch = new KeyProbe.Batch(db);
    }

    /** If it is cut short, the plan's tables have what was measured. */
    void run() {
        probe.select(db);
        long page = Math.max(1, growth / 4);
        long fastest = Long.MAX_VALUE;
        do {
            long sentBefore = connection.sentCommands();
            int measured = batch.size();
            int queued = probe.queue(batch);
            List<KeyTable> scanned = queueScans(Math.min(page, keysLeft()));
            pacer.expect((connection.sentCommands() - sentBefore) * COMMAND_NANOS
                    + measured * keyNanos
                    + (scanned.isEmpty() ? 0 : page * COMMAND_NANOS / 4));
            exchange(queued, scanned);

            long trip = pacer.lastBusyNanos();
            fastest = Math.min(fastest, trip);
            // A page takes two round trips, and a slow node's grow with what they carry.
            long left = allowance.deadline() - System.nanoTime();
            long inTime = trip < 2 * fastest ? Long.MAX_VALUE : Math.max(page, measured) * left / (3 * trip);
            long most = fastest > SLOW_TRIP_NANOS ? SLOW_PAGE_KEYS : PAGE_KEYS;
            long wanted = left < 2 * fastest ? 0 : Math.max(FIRST_PER_SLOT, inTime);
            page = Math.min(Math.min(growth * page, most), Math.max(wanted, allowance.leastKeys() - asked));
        } while (!visits.isEmpty());
    }

    /** How many listed keys could not be measured, other than for being gone. */
    long missed() {
        return missed;
    }

    private long keysLeft() {
        double commandsPerKey =
                (probe.sizesKeys() ? 1 + 2 * allowance.detailShare() : 2) + (plan.tables.size() > 1 ? 1 : 0);
        long byCommands = (long) ((allowance.lastCommand() - connection.sentCommands()) / commandsPerKey);
        // A node that is read whole may have gained a few keys since they were counted.
        long byPlan = plan.target + (plan.isWhole() ? plan.target / 10 + MOST_PER_SCAN : 0) - listed;
        return keptNameBytes > allowance.nameBytes() ? 0 : Math.min(byCommands, byPlan);
    }

    /** Half of a page is for the tables that want more, so that a wide slot neither starves others nor waits for them. */
    private List<KeyTable> queueScans(long page) {
        List<KeyTable> scanned = new ArrayList<>();
        double room = 1;
        while (page > 0 && room * page > 0.5 && !(begun.isEmpty() && fresh.isEmpty())) {
            boolean goOn = !begun.isEmpty() && (room > 0.5 || fresh.isEmpty());
            KeyTable table = goOn ? begun.remove() : fresh.remove();
            double name = Math.max(
                    (double) nameBytes / Math.max(1, listed), (double) table.nameBytes / Math.max(1, table.listed));
            double perKey = Math.max(1.0 / page, (name + REPLY_BYTES) / allowance.pageBytes());
            double part = goOn && !fresh.isEmpty() ? Math.min(room, 0.25) : room;
            long known = Math.min(MOST_PER_SCAN, Math.max(FIRST_PER_SLOT, growth * table.asked));
            long count = Math.max(1, Math.min(Math.min(table.wanted(), known), Math.round(part / perKey)));
            table.asked += count;
            asked += count;
            room -= count * perKey + (double) REPLY_BYTES / allowance.pageBytes();
            Object[] arguments = {Long.toUnsignedString(table.cursor), "COUNT", count};
            if (allowance.script() != null) {
                allowance.script().send(connection, null, 1, ReadCommand.SCAN, arguments);
            } else {
                connection.send(ReadCommand.SCAN, arguments);
            }
            scanned.add(table);
        }
        return scanned;
    }

    private void exchange(int queued, List<KeyTable> scanned) {
        NameBudget names = new NameBudget(4L * KeyPages.PAGE_BYTES);
        List<Reply> replies = pacer.exchange(() -> {
            List<Reply> all = connection.read(queued);
            scanned.forEach(unused -> all.add(
                    connection.read((index, length) -> names.test(index, length) && length <= allowance.pageBytes())));
            return all;
        });
        probe.read(batch, replies.iterator());
        keepMeasured();
        batch = new KeyProbe.Batch(db);
        visits = new ArrayList<>();
        for (int i = 0; i < scanned.size(); i++) {
            list(
                    scanned.get(i),
                    connection
                            .checked(ReadCommand.SCAN, replies.get(queued + i))
                            .asList());
        }
    }

    private void keepMeasured() {
        int index = 0;
        long nanos = 0;
        for (Visit visit : visits) {
            KeyTable table = visit.table();
            for (; index < visit.end(); index++) {
                KeySample key = batch.found(index);
                if (key != null) {
                    table.keys.add(key.abbreviated());
                    keptNameBytes += Math.min(KeyName.MAX_STORED, key.key().length());
                    nanos += Math.min(MOST_KEY_NANOS, 2 * key.size().weight());
                } else if (!batch.isGone(index)) {
                    missed++;
                }
            }
            table.reach = visit.reach();
        }
        keyNanos = index == 0 ? keyNanos : nanos / index;
    }

    private void list(KeyTable table, List<Reply> scanned) {
        for (Reply name : scanned.get(1).asList()) {
            // A name that is too long for a page has come as its length.
            KeyName key = name.value() instanceof byte[] bytes ? KeyName.of(bytes) : null;
            long length = key == null ? name.asLong() : key.length();
            int slot = key == null ? table.slot : key.slot();
            // SCAN runs on into the next slot, whose keys have their own chance.
            if (table.slot == KeyTable.ALL_SLOTS || slot == table.slot) {
                listed++;
                nameBytes += length;
                table.listed++;
                table.nameBytes += length;
                if (key == null) {
                    missed++;
                } else {
                    batch.add(key, slot, ThreadLocalRandom.current().nextDouble() < allowance.detailShare());
                }
            }
        }
        KeyTable.Reach reach =
                table.advance(Long.parseUnsignedLong(scanned.get(0).asText()));
        visits.add(new Visit(table, reach, batch.size()));
        if (table.count == KeyTable.UNKNOWN && reach.covered() > 0) {
            table.quota = plan.quota(table, reach.listed() / reach.covered());
        }
        if (table.wanted() > 0) {
            begun.add(table);
        }
    }
}
