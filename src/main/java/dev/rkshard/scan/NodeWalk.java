package dev.rkshard.scan;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.survey.KeySample;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.redis.NodeFailure;
import dev.rkshard.redis.Pacer;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerInfo;
import dev.rkshard.tally.Tally;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One pass over the keys of one server process. A page is counted whole or not at all, so after a lost connection the
 * pass goes on where it was.
 */
final class NodeWalk {
    /** A failover holds the cluster down for about this long at most. After that, keys are counted without sizes. */
    private static final Duration CLUSTER_DOWN_PATIENCE = Duration.ofSeconds(4);

    final Tally tally;
    final KeyPages pages;
    final KeyCounts counts;
    final long keysBefore;
    final boolean withLfu;
    final List<KeyStats> hotKeys = new ArrayList<>();

    private final ScanSettings settings;
    private final ShardJob job;
    private final Replicas replicas;

    private final Deque<Integer> databases;
    private final TouchBudget touches;
    private boolean prepared;
    private @Nullable Long clusterDownSince;
    private boolean metClusterDown;

    NodeWalk(
            ScanSettings settings,
            ShardJob job,
            Replicas replicas,
            String shard,
            Map<Integer, Long> keysByDatabase,
            ServerInfo info) {
        this.settings = settings;
        this.job = job;
        this.replicas = replicas;
        this.tally = new Tally(shard, settings.tally(), job.shardCount());
        this.databases = new ArrayDeque<>(keysByDatabase.keySet());
        this.keysBefore =
                keysByDatabase.values().stream().mapToLong(Long::longValue).sum();
        this.pages = new KeyPages(settings.scope(), job, keysBefore, info);
        this.counts = new KeyCounts(tally, job.listener(), info);
        this.withLfu = job.wantsLfu() && info.hasLfuPolicy();
        this.touches = new TouchBudget(info, keysBefore);
        job.progress().add(keysBefore, 0);
    }

    /** Goes on to the end, on a connection that has database 0 selected. */
    void run(Pacer pacer, ServerInfo info, boolean onReplica) {
        ScannedNode node = new ScannedNode(pacer, info, this::worthWaitingFor);
        KeyMeasurer measurer = new KeyMeasurer(
                node,
                new KeyLengths(node, settings.tally().limits(), tally::budgetsOf, touches, replicas),
                settings.exact());
        pages.fitTo(node);
        if (!prepared) {
            counts.noteLimitsOf(node);
            sizeHotKeys(node, measurer);
            countImported(node, measurer);
            prepared = true;
        }
        while (!databases.isEmpty()) {
            node.select(databases.getFirst());
            while (pages.hasMore() || !counts.wantDetail.isEmpty()) {
                step(node, measurer, onReplica);
            }
            databases.removeFirst();
            pages.rewind();
        }
        counts.estimates.check(node, measurer, tally, settings);
        counts.addEstimates();
        describeListedKeys(node, measurer);
    }

    /** One round trip measures this page and fetches the next. */
    private void step(ScannedNode node, KeyMeasurer measurer, boolean onReplica) {
        List<Measurement> page = pages.page();
        int queued = measurer.queueFirstLook(page, withLfu);
        queued += counts.wantDetail.stream().mapToInt(measurer::queueDetail).sum();
        KeyPages.Fetched fetched = pages.fetch(node, queued);
        metClusterDown = false;
        measurer.readFirstLook(page, withLfu, fetched.replies());
        counts.wantDetail.forEach(key -> measurer.readDetail(key, fetched.replies()));
        int nextPageSize = pages.pace(fetched, counts.wantDetail.size(), node);
        measurer.finish(page);
        if (!metClusterDown && !page.isEmpty()) {
            clusterDownSince = null;
        }
        if (!onReplica
                && anyMoved(page)
                && ServerInfo.read(node.connection, "replication").isReplica()) {
            throw NodeFailure.passing(node.connection.address() + " is no longer the master.");
        }
        counts.addDetails();
        counts.add(page, node.db());
        pages.turn(fetched, nextPageSize, node);
    }

    private static boolean anyMoved(List<Measurement> keys) {
        for (Measurement key : keys) {
            if (key.fate == Measurement.Fate.MOVED) {
                return true;
            }
        }
        return false;
    }

    private void sizeHotKeys(ScannedNode node, KeyMeasurer measurer) {
        hotKeys.clear();
        job.hotKeys().stream()
                .filter(key -> !key.id().key().isAbbreviation())
                .collect(Collectors.groupingBy(key -> key.id().db()))
                .forEach((db, hot) -> {
                    node.select(db);
                    List<Measurement> keys = hot.stream()
                            .map(key -> new Measurement(key.id().key(), key.slot(), 1))
                            .toList();
                    measurer.measure(keys, node.info.hasLfuPolicy());
                    measurer.describe(
                            keys.stream().filter(Measurement::isMeasurable).toList());
                    for (Measurement key : keys) {
                        if (key.fate != Measurement.Fate.MOVED && key.refusal == null) {
                            boolean exists = key.fate == Measurement.Fate.PRESENT;
                            KeySample sample =
                                    exists ? key.sample(db) : key.sample(db).with(KeySize.UNKNOWN);
                            hotKeys.add(KeyStats.of(sample, tally.shard(), null, exists));
                        }
                    }
                });
    }

    /** The keys of half-moved slots that were already here before any shard was scanned. */
    private void countImported(ScannedNode node, KeyMeasurer measurer) {
        List<Measurement> keys = job.importedNames().stream()
                .filter(key -> settings.scope().includes(key, key.slot()))
                .map(key -> new Measurement(key, key.slot(), 1))
                .toList();
        node.select(0);
        node.connection.setAsking(true);
        for (int from = 0; from < keys.size(); from += KeyPages.FIRST_PAGE) {
            List<Measurement> page = keys.subList(from, Math.min(keys.size(), from + KeyPages.FIRST_PAGE));
            measurer.measure(page, withLfu && node.info.hasLfuPolicy());
        }
        node.connection.setAsking(false);
        // They can be named only after ASKING, so they do not wait for a closer look.
        keys.forEach(key -> key.resampled = false);
        counts.add(keys, 0);
    }

    private void describeListedKeys(ScannedNode node, KeyMeasurer measurer) {
        tally.listedKeys().stream()
                .filter(sample -> !sample.key().isAbbreviation())
                .collect(Collectors.groupingBy(KeySample::db))
                .forEach((db, samples) -> {
                    node.select(db);
                    List<Measurement> keys = new ArrayList<>();
                    for (KeySample sample : samples) {
                        Measurement key = new Measurement(sample.key(), sample.slot(), 1);
                        key.size = sample.size();
                        keys.add(key);
                    }
                    measurer.describe(keys);
                    keys.forEach(key -> tally.refine(key.sample(db)));
                });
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
        job.progress().add(-keysBefore, -pages.seenKeys());
    }
}
