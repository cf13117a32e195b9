package dev.rkshard.rules.draft;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Units;
import dev.rkshard.model.findings.Measure;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.Keyspace;
import dev.rkshard.model.survey.SampleStats;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.SlotStats;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.survey.TagStats;
import dev.rkshard.model.traffic.Rates;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The two things that a cluster should spread evenly. Even memory is not even load, so each is judged by itself. */
public enum Load {
    BYTES,
    REQUESTS;

    private double pick(long bytes, Rates rates) {
        return this == BYTES ? (double) bytes : rates.weight();
    }

    public double of(ShardStats shard) {
        // What a sample leaves unexplained is most likely keys, and would make the other shards look heavy.
        SampleStats sample =
                shard.status() == ShardStats.Status.SAMPLED ? shard.coverage().sample() : null;
        return pick(shard.weight() + (sample == null ? 0 : sample.roomForBigKeys()), shard.rates());
    }

    public double of(SlotStats slot) {
        return pick(slot.weight(), slot.rates());
    }

    public double of(TagStats tag) {
        return pick(tag.weight(), tag.rates());
    }

    public double of(KeyStats key) {
        return pick(key.size().weight(), key.rates());
    }

    public List<KeyStats> topKeys(Keyspace keyspace) {
        return this == BYTES ? keyspace.bigKeys() : keyspace.hotKeys();
    }

    /** The shards that have slots, all in scope, and whose load is known in full. */
    public List<ShardStats> comparableShards(Survey survey) {
        return survey.shards().stream()
                .filter(shard -> !shard.slotRanges().isEmpty()
                        && shard.slotRanges().minus(survey.scope().slots()).isEmpty())
                .filter(shard -> this == BYTES
                        ? shard.bytes() != null && shard.status().isCovered()
                        : shard.rates().opsPerSec() != null)
                .toList();
    }

    public double leastExcess(Limits limits) {
        return limits.get(this == BYTES ? Limit.MIN_SKEW_BYTES : Limit.MIN_SKEW_OPS);
    }

    public boolean isCritical(@Nullable ShardStats shard, Limits limits) {
        Double used = shard == null ? null : this == BYTES ? shard.memoryShare() : shard.cpuShare();
        // A cache is meant to be full.
        return used != null
                && !(this == BYTES && requireNonNull(shard).server().mayEvict(false))
                && used > limits.share(this == BYTES ? Limit.CRITICAL_MEMORY : Limit.CRITICAL_CPU);
    }

    /** Whether traffic at these rates is a notable part of what has brought a shard to its limit, or may be. */
    public static boolean isCritical(@Nullable ShardStats shard, Rates rates, Limits limits) {
        return REQUESTS.isCritical(shard, limits)
                && (rates.cpuPercent() == null || rates.cpuPercent() >= limits.get(Limit.MIN_CAUSE_CPU));
    }

    /** How close the shard is to its capacity, as a sentence; empty if unknown. */
    public String pressure(@Nullable ShardStats shard) {
        Double used = shard == null ? null : this == BYTES ? shard.memoryShare() : shard.cpuShare();
        return used == null ? "" : " It is at " + Units.percent(used) + (this == BYTES ? " of maxmemory." : " CPU.");
    }

    public Measure.Unit unit() {
        return this == BYTES ? Measure.Unit.BYTES : Measure.Unit.OPS_PER_SEC;
    }

    /** For example "holds 3.0 MiB" or "takes about 500 requests a second". */
    public String carries(Survey survey, double amount) {
        Long estimated = survey.totals().estimatedBytes();
        return this == BYTES
                ? (estimated != null && estimated == 0 ? "holds " : "holds about ") + Units.bytes(amount)
                : "takes about " + Units.rate(amount) + " requests a second";
    }

    public String noun() {
        return this == BYTES ? "bytes" : "requests";
    }
}
