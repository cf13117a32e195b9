package dev.rkshard.scan.sample;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Cancellation;
import dev.rkshard.base.Parallel;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.survey.KeyListener;
import dev.rkshard.model.survey.KeySample;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.Keyspace;
import dev.rkshard.model.survey.LargestValue;
import dev.rkshard.model.survey.Scope;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.SlotStats;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.traffic.Heat;
import dev.rkshard.redis.Cluster;
import dev.rkshard.scan.LargestValues;
import dev.rkshard.scan.LiveScan;
import dev.rkshard.tally.KeyspaceSummary;
import dev.rkshard.tally.TallySettings;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Samples the keys of every master at once. It connects when it is made, and sends next to nothing until it is asked to
 * draw, so traffic can be sampled in between.
 */
public final class KeySampler implements AutoCloseable {
    private static final int MOST_THREADS = 256;

    /** The rest of the time is for the largest keys. */
    private static final double DRAWING_SHARE = 0.8;

    /** For a master that has given next to nothing by then, since without it no total holds. */
    private static final Duration GRACE = Duration.ofSeconds(2);

    /**
     * A sample, scaled up.
     *
     * @param namedKeys the sizes of the keys that were asked for by name
     */
    public record Result(Survey survey, List<KeyStats> namedKeys) {}

    private final Cluster cluster;
    private final SampleSettings settings;
    private final Cancellation timeUp = new Cancellation();
    private final Cancellation.Registration stopWithCluster;
    private final List<ShardSampler> shards;
    private final Map<ShardSampler, CompletableFuture<Void>> prepared = new HashMap<>();
    private final ExecutorService pool;
    private boolean drawn;

    public KeySampler(Cluster cluster, SampleSettings settings) {
        this.cluster = cluster;
        this.settings = settings;
        stopWithCluster = cluster.cancellation().onCancel(timeUp::cancel);
        List<Topology.Shard> wanted = cluster.topology().shards().stream()
                .filter(shard -> !shard.slots().intersection(settings.slots()).isEmpty())
                .toList();
        shards = wanted.stream()
                .map(shard -> new ShardSampler(cluster, settings, shard, wanted.size(), timeUp))
                .toList();
        pool = Parallel.pool(Math.max(1, Math.min(shards.size(), MOST_THREADS)), "rkshard-sample");
        shards.forEach(shard -> prepared.put(shard, CompletableFuture.runAsync(shard::prepare, pool)));
    }

    /** Whether all masters answer within this time, and have so few keys that the sample will have them all. */
    public boolean fitsWhole(Duration patience) {

        CompletableFuture.allOf(prepared.values().toArray(CompletableFuture[]::new))
                .completeOnTimeout(null, patience.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        return shards.stream()
                .allMatch(shard -> requireNonNull(prepared.get(shard)).isDone() && shard.fitsWhole());
    }

    /** Draws ahead of {@link #finish}. Gives the largest value of each shard whose every key it sized. */
    public Map<String, LargestValue> drawFirst(Duration time) {
        long deadline = System.nanoTime() + time.toNanos();
        each(shard -> {
            shard.draw(deadline);
            if (System.nanoTime() - deadline < 0) {
                shard.lookCloser();
            }
        });
        drawn = true;
        return shards.stream()
                .filter(shard -> shard.isWhole() && shard.sizesKeys())
                .collect(Collectors.toMap(shard -> shard.shard.name(), shard -> {
                    Map<KeyId, KeySample> closer = shard.named.closer();
                    return shard.drawn()
                            .map(key -> LargestValues.within(closer.getOrDefault(key.id(), key)))
                            .reduce(LargestValue.NONE, LargestValue::max);
                }));
    }

    /** Sizes these keys and draws the sample, within this time, and scales it up. The listener sees the drawn keys. */
    public Result finish(
            Instant startedAt, List<KeyId> hotKeys, TallySettings tally, KeyListener listener, Duration time) {
        long deadline = System.nanoTime() + (long) (DRAWING_SHARE * time.toNanos());
        long end = System.nanoTime() + time.toNanos();
        timeUp.cancelAfter(time.plus(GRACE));
        each(shard -> {
            shard.measure(hotKeys);
            if (!drawn) {
                shard.draw(deadline);
            }
            shard.lookCloser(end);
            shard.close();
        });
        // Only now, so that counting one shard does not take our time from another that is still being drawn.
        List<ShardSample> all = Parallel.map(shards, Runtime.getRuntime().availableProcessors(), shard -> {
            shard.drawn().forEach(key -> listener.key(shard.shard.name(), key));
            return ShardSample.of(shard, tally, shards.size());
        });
        List<ShardStats> stats = all.stream().map(ShardSample::stats).toList();
        Scope scope = new Scope(null, settings.slots());
        Survey survey = new Survey(
                startedAt.truncatedTo(ChronoUnit.SECONDS),
                Duration.between(startedAt, Instant.now()).toMillis() / 1000.0,
                settings.source(),
                scope,
                settings.limits(),
                LiveScan.gaps(cluster.topology(), scope, stats),
                notes(),
                stats,
                Heat.NOT_MEASURED,
                keyspace(all, tally));
        return new Result(
                survey,
                shards.stream()
                        .flatMap(shard -> shard.named.stats(shard.shard.name()).stream())
                        .toList());
    }

    private List<String> notes() {
        return Stream.concat(
                        shards.stream()
                                .filter(shard -> shard.answered() && !shard.sizesKeys())
                                .map(shard -> "MEMORY USAGE is not available, so bytes are unknown."),
                        shards.stream()
                                .filter(ShardSampler::mayMissSlots)
                                .map(shard -> "The slots of " + shard.shard.name()
                                        + " could not be counted, so a wide tag there may be missed."))
                .distinct()
                .toList();
    }

    private static Keyspace keyspace(List<ShardSample> samples, TallySettings settings) {
        Keyspace seen = KeyspaceSummary.of(
                samples.stream()
                        .map(ShardSample::tally)
                        .filter(Objects::nonNull)
                        .toList(),
                settings);
        return seen.withSlots(samples.stream()
                .flatMap(sample -> sample.slots() != null
                        ? sample.slots().stream()
                        : seen.slots().stream().filter(slot -> slot.shard()
                                .equals(sample.stats().shard())))
                .sorted(Comparator.comparingInt(SlotStats::slot))
                .toList());
    }

    private void each(Consumer<ShardSampler> step) {
        Parallel.map(shards, MOST_THREADS, shard -> {
            requireNonNull(prepared.get(shard)).join();
            step.accept(shard);
            return shard;
        });
    }

    @Override
    public void close() {
        timeUp.cancel();
        stopWithCluster.close();
        pool.shutdown();
    }
}
