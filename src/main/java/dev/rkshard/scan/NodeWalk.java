package dev.rkshard.scan;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.model.keys.Glob;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.survey.KeySample;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.Scope;
import dev.rkshard.redis.NameBudget;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.NodeFailure;
import dev.rkshard.redis.Pacer;
import dev.rkshard.redis.PageLimit;
import dev.rkshard.redis.PageScript;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerFacts;
import dev.rkshard.redis.ServerInfo;
import dev.rkshard.tally.Tally;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One pass over the keys of one server process. A page is counted whole or not at all, so after a lost connection the
 * pass goes on where it was.
 */
final class NodeWalk {
    /** On a shard with no more keys, all get their type and TTL read; on a larger one, about this many. */
    private static final int DETAIL_SAMPLE = 20_000;
    /** Bounds the extra commands for patterns that the sample would miss. */
    private static final int EXTRA_DETAILS = 3000;

    private static final int FIRST_PAGE = 32;
    private static final int LARGEST_PAGE = 1000;
    /** For all shards together, which bounds memory on a large cluster. */
    private static final int KEYS_IN_FLIGHT = 8000;

    private static final int PAGE_NAME_BYTES = 256 * 1024;
    /** A page with more is dropped, and asked for again in smaller ones. */
    private static final int MOST_PAGE_NAME_BYTES = 4 * PAGE_NAME_BYTES;
    /** With less free memory, one page of long names could cause evictions. */
    private static final long ROOM_FOR_NAMES = 64 * Units.MIB;
    /** A failover holds the cluster down for about this long at most. After that, keys are counted without sizes. */
    private static final Duration CLUSTER_DOWN_PATIENCE = Duration.ofSeconds(4);

    private final ScanSettings settings;
    private final ShardJob job;
    private final Tally tally;
    private final Deque<Integer> databases;
    private final long keysBefore;
    private final double detailShare;
    private final boolean withLfu;
    private final List<KeyStats> hotKeys = new ArrayList<>();
    private final Map<Integer, Long> foreignKeys = new HashMap<>();
    private final BitSet movedSlots = new BitSet();
    private final List<Measurement> wantDetail = new ArrayList<>();
    private final Estimates estimates = new Estimates();
    private final TouchBudget touches;
    /** Keys of a page with huge names, which are measured one at a time. */
    private final Deque<Measurement> backlog = new ArrayDeque<>();

    private List<Measurement> page = List.of();
    private @Nullable String cursor = "0";
    private int pageSize = 1;
    private int selected;
    private boolean prepared;
    private int extraDetails;
    private long seenKeys;
    private long unmeasuredKeys;
    private long refusedKeys;
    private @Nullable String refusal;
    private @Nullable Long clusterDownSince;
    private boolean metClusterDown;
    private long estimatedBytes;
    private long uncheckedLengths;
    private long remainder;
    private long scriptedReplyBytes;

    NodeWalk(ScanSettings settings, ShardJob job, String shard, Map<Integer, Long> keysByDatabase, Capabilities can) {
        this.settings = settings;
        this.job = job;
        this.tally = new Tally(shard, settings.tally(), job.shardCount());
        this.databases = new ArrayDeque<>(keysByDatabase.keySet());
        this.keysBefore =
                keysByDatabase.values().stream().mapToLong(Long::longValue).sum();
        this.detailShare = Math.min(1, (double) DETAIL_SAMPLE / Math.max(1, keysBefore));
        this.withLfu = job.wantsLfu() && can.lfuPolicy();
        this.touches = new TouchBudget(can.info(), keysBefore);
        job.progress().add(keysBefore, 0);
    }

    /** Goes on to the end, on a connection that has database 0 selected. */
    void run(Pacer pacer, Capabilities can, boolean onReplica) {
        selected = 0;
        KeyMeasurer measurer = new KeyMeasurer(pacer, can, settings, tally, touches, this::worthWaitingFor);
        scriptedReplyBytes =
                needsScript(can) && PageScript.isAllowed(pacer.connection()) ? PageLimit.replyBytes(can.info()) : 0;
        if (!prepared) {
            sizeHotKeys(pacer, measurer, can);
            countImported(pacer, measurer, can);
            prepared = true;
        }
        while (!databases.isEmpty()) {
            select(pacer.connection(), databases.getFirst());
            while (cursor != null || !page.isEmpty() || !wantDetail.isEmpty()) {
                step(pacer, measurer, can, onReplica);
            }
            databases.removeFirst();
            cursor = "0";
        }
        checkEstimates(pacer.connection(), measurer);
        countEstimates();
        describeListedKeys(pacer, measurer);
    }

    /** Where each slot has a table of its own, a page can run into a tag's long names all at once, with no warning. */
    private static boolean needsScript(Capabilities can) {
        ServerInfo info = can.info();
        return info.text("cluster_enabled").equals("1")
                && info.has(ServerFacts.SLOT_TABLES)
                && !info.isReplica()
                && requireNonNullElse(info.number("maxmemory"), 0.0) > 0
                && PageLimit.freeBytes(info) < ROOM_FOR_NAMES;
    }

    /** Looks closer at estimated keys if the shard's sum disagrees with the node's own figure. */
    private void checkEstimates(NodeConnection connection, KeyMeasurer measurer) {
        List<Estimates.Held> held = estimates.held();
        // The keys that a narrowed scan leaves out would all be a remainder.
        ServerInfo memory = held.isEmpty() || !settings.scope().equals(Scope.ALL)
                ? new ServerInfo(Map.of())
                : ServerInfo.read(connection, "memory");
        long counted = requireNonNullElse(tally.bytes(), 0L);
        // Under --exact they have had it already.
        if (!settings.exact() && estimates.remainder(memory, tally.keys(), counted) != 0) {
            for (Estimates.Held key : held) {
                select(connection, key.db());
                measurer.lookCloser(key.look());
            }
        }
        remainder = held.stream().anyMatch(key -> key.look().isEstimate())
                ? estimates.remainder(memory, tally.keys(), counted)
                : 0;
    }

    /** Counts the keys that were waiting, also when the pass cannot be finished. */
    void countEstimates() {
        estimates.held().forEach(key -> count(key.look(), key.db()));
        estimates.clear();
    }

    /** One round trip measures this page and fetches the next. */
    private void step(Pacer pacer, KeyMeasurer measurer, Capabilities can, boolean onReplica) {
        NodeConnection connection = pacer.connection();
        int expected = measurer.queueFirstLook(page, withLfu)
                + wantDetail.stream().mapToInt(measurer::queueDetail).sum();
        boolean scanning = cursor != null && backlog.isEmpty();
        boolean scripted = scriptedReplyBytes > 0 && pageSize > 1;
        if (scanning) {
            Glob match = settings.scope().match();
            Object[] arguments = match == null
                    ? new Object[] {cursor, "COUNT", pageSize}
                    : new Object[] {cursor, "COUNT", pageSize, "MATCH", match.bytes()};
            if (scripted) {
                PageScript.send(connection, null, scriptedReplyBytes, 1, ReadCommand.SCAN, arguments);
            } else {
                connection.send(ReadCommand.SCAN, arguments);
            }
        }
        NameBudget names = new NameBudget(pageSize == 1 ? Long.MAX_VALUE : MOST_PAGE_NAME_BYTES);
        Iterator<Reply> replies = pacer.exchange(() -> {
                    List<Reply> all = connection.read(expected);
                    if (scanning) {
                        all.add(connection.read(names));
                    }
                    return all;
                })
                .iterator();
        metClusterDown = false;
        int nextPageSize = pacer.nextBatchSize(
                pageSize, FIRST_PAGE, Math.max(FIRST_PAGE, Math.min(LARGEST_PAGE, KEYS_IN_FLIGHT / job.shardCount())));
        measurer.readFirstLook(page, withLfu, replies);
        wantDetail.forEach(look -> measurer.readDetail(look, replies));
        Reply scanned = scanning ? replies.next() : null;
        if (scanned != null && scanned.isError()) {
            throw NodeFailure.refusal(connection.address(), ReadCommand.SCAN, scanned);
        }
        measurer.finish(page);
        if (!metClusterDown && !page.isEmpty()) {
            clusterDownSince = null;
        }
        if (!onReplica
                && anyMoved(page)
                && ServerInfo.read(connection, "replication").isReplica()) {
            throw new NodeFailure(connection.address() + " is no longer the master.", true, null);
        }
        wantDetail.stream()
                .filter(look -> look.size.type() != null)
                .forEach(look -> tally.addDetail(look.key, look.size));
        wantDetail.clear();
        count(page);
        boolean dropped = names.droppedAny()
                || (scripted
                        && scanned != null
                        && scanned.asList().get(1).asList().stream().anyMatch(name -> name.longOrNull() != null));
        page = scanned == null || dropped ? List.of() : nextPage(scanned.asList(), nextPageSize, can);
        if (dropped || names.bytes() > MOST_PAGE_NAME_BYTES) {
            backlog.addAll(page);
            pageSize = 1;
        }
        if (!backlog.isEmpty()) {
            page = List.of(backlog.remove());
        }
    }

    private static boolean anyMoved(List<Measurement> looks) {
        for (Measurement look : looks) {
            if (look.fate == Measurement.Fate.MOVED) {
                return true;
            }
        }
        return false;
    }

    private List<Measurement> nextPage(List<Reply> scanned, int wantedSize, Capabilities can) {
        String next = scanned.get(0).asText();
        cursor = next.equals("0") ? null : next;
        List<Reply> names = scanned.get(1).asList();
        List<Measurement> looks = new ArrayList<>(names.size());
        long nameBytes = 1;
        for (Reply name : names) {
            KeyName key = KeyName.of(name.asBytes());
            int slot = key.slot();
            nameBytes += key.length();
            if (!settings.scope().slots().contains(slot)) {
                continue;
            }
            if (job.shard().slots().contains(slot)) {
                looks.add(new Measurement(key, slot, can.memoryUsage() ? detailWeight(key) : 1));
            } else {
                foreignKeys.merge(slot, 1L, Long::sum);
            }
        }
        pageSize = (int) Math.max(
                1, Math.min(Math.min(wantedSize, 2 * pageSize), (long) PAGE_NAME_BYTES * pageSize / nameBytes));
        seenKeys += names.size();
        job.progress().add(0, settings.scope().match() == null ? names.size() : pageSize);
        return looks;
    }

    /** Chosen by name, so that the same data gives the same sample. */
    private double detailWeight(KeyName key) {
        return (key.mixedHash() >>> 8) < detailShare * (1 << 24) ? 1 / detailShare : 0;
    }

    private void count(List<Measurement> looks) {
        for (Measurement look : looks) {
            if (look.fate == Measurement.Fate.MOVED) {
                movedSlots.set(look.slot);
            } else if (look.fate == Measurement.Fate.PRESENT
                    && !(look.resampled && look.isEstimate() && estimates.hold(selected, look))) {
                count(look, selected);
            }
        }
    }

    private void count(Measurement look, int db) {
        KeySample sample = look.sample(db);
        if (tally.add(sample, look.detailWeight) && look.refusal == null && extraDetails++ < EXTRA_DETAILS) {
            wantDetail.add(look);
        }
        if (Boolean.FALSE.equals(look.mayTouch) && !KeyType.STRING.equals(look.size.type())) {
            tally.addUnknownLength(look.key);
        }
        job.listener().key(tally.shard(), sample);
        unmeasuredKeys += look.size.bytes() == null || look.refusal != null ? 1 : 0;
        uncheckedLengths += look.lengthDecides && Boolean.FALSE.equals(look.mayTouch) ? 1 : 0;
        estimatedBytes += look.size.exact() ? 0 : look.size.weight();
        if (look.refusal != null) {
            refusedKeys++;
            refusal = look.refusal.isKeyDenied()
                    ? "this user's ACL hides them; allow it ~* or %R~*"
                    : look.refusal.error();
        }
    }

    private void sizeHotKeys(Pacer pacer, KeyMeasurer measurer, Capabilities can) {
        hotKeys.clear();
        job.hotKeys().stream()
                .filter(key -> !key.id().key().isAbbreviation())
                .collect(Collectors.groupingBy(key -> key.id().db()))
                .forEach((db, keys) -> {
                    select(pacer.connection(), db);
                    List<Measurement> looks = keys.stream()
                            .map(key -> new Measurement(key.id().key(), key.slot(), 1))
                            .toList();
                    measurer.takeFirstLook(looks, can.lfuPolicy());
                    measurer.finish(looks);
                    measurer.describe(
                            looks.stream().filter(Measurement::isMeasurable).toList());
                    for (Measurement look : looks) {
                        if (look.fate != Measurement.Fate.MOVED && look.refusal == null) {
                            boolean exists = look.fate == Measurement.Fate.PRESENT;
                            hotKeys.add(KeyStats.of(
                                    look.sample(db).with(exists ? look.size : KeySize.UNKNOWN),
                                    tally.shard(),
                                    null,
                                    exists));
                        }
                    }
                });
    }

    /** The keys of half-moved slots that were already here before any shard was scanned. */
    private void countImported(Pacer pacer, KeyMeasurer measurer, Capabilities can) {
        List<Measurement> looks = job.importedNames().stream()
                .filter(key -> settings.scope().includes(key, key.slot()))
                .map(key -> new Measurement(key, key.slot(), 1))
                .toList();
        select(pacer.connection(), 0);
        pacer.connection().setAsking(true);
        for (int from = 0; from < looks.size(); from += FIRST_PAGE) {
            List<Measurement> some = looks.subList(from, Math.min(looks.size(), from + FIRST_PAGE));
            measurer.takeFirstLook(some, withLfu && can.lfuPolicy());
            measurer.finish(some);
        }
        pacer.connection().setAsking(false);
        // They can be named only after ASKING, so they do not wait for a closer look.
        looks.forEach(look -> look.resampled = false);
        count(looks);
    }

    private void describeListedKeys(Pacer pacer, KeyMeasurer measurer) {
        tally.listedKeys().stream()
                .filter(sample -> !sample.key().isAbbreviation())
                .collect(Collectors.groupingBy(KeySample::db))
                .forEach((db, samples) -> {
                    select(pacer.connection(), db);
                    List<Measurement> looks = new ArrayList<>();
                    for (KeySample sample : samples) {
                        Measurement look = new Measurement(sample.key(), sample.slot(), 1);
                        look.size = sample.size();
                        looks.add(look);
                    }
                    measurer.describe(looks);
                    looks.forEach(look -> tally.refine(look.sample(db)));
                });
    }

    private void select(NodeConnection connection, int db) {
        if (db != selected) {
            connection.require(ReadCommand.SELECT, db);
            selected = db;
        }
    }

    private boolean worthWaitingFor(Reply error) {
        if (!error.isError("CLUSTERDOWN")) {
            return error.isUnavailable();
        }
        metClusterDown = true;
        clusterDownSince = requireNonNullElse(clusterDownSince, System.nanoTime());
        return System.nanoTime() - clusterDownSince
                < Math.min(CLUSTER_DOWN_PATIENCE.toNanos(), settings.retryFor().toNanos() / 2);
    }

    /** Takes back what this pass has told others. */
    void discard() {
        job.listener().discard(tally.shard());
        job.progress().add(-keysBefore, -seenKeys);
    }

    Tally tally() {
        return tally;
    }

    List<KeyStats> hotKeys() {
        return hotKeys;
    }

    /** Keys per slot that the shard did not own when the scan began. */
    Map<Integer, Long> foreignKeys() {
        return foreignKeys;
    }

    SlotSet movedSlots() {
        return SlotSet.of(movedSlots);
    }

    long keysBefore() {
        return keysBefore;
    }

    long seenKeys() {
        return seenKeys;
    }

    long unmeasuredKeys() {
        return unmeasuredKeys;
    }

    long uncheckedLengths() {
        return uncheckedLengths;
    }

    long estimatedBytes() {
        return estimatedBytes;
    }

    /** What the report has to say of how the sizes were come by. */
    List<String> notes() {
        String disagreement = remainder == 0
                ? null
                : "The keys of " + tally.shard() + " add up to " + Units.bytes(Math.abs(remainder))
                        + (remainder > 0 ? " less" : " more")
                        + " than it reports for its data, so the sizes marked ~ may be off by as much. A dump (--rdb) shows every element.";
        return Stream.of(touches.note(tally.shard()), disagreement)
                .filter(Objects::nonNull)
                .toList();
    }

    boolean withLfu() {
        return withLfu;
    }

    /** Why some keys could not be measured, or null. */
    @Nullable
    String refusals() {
        return refusal == null ? null : Units.count(refusedKeys, "key") + " could not be measured: " + refusal;
    }
}
