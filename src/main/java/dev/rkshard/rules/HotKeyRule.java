package dev.rkshard.rules;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.findings.Measure;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.limits.PieceCount;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.Survey;
import java.util.List;
import java.util.stream.Stream;

/** Keys that take too many requests, or too much bandwidth. */
final class HotKeyRule implements Rule {
    static final FindingCode CODE = new FindingCode("hot-key");
    /** Below this, a value costs its request rather than its bytes. */
    private static final long BANDWIDTH_FROM_BYTES = 32 * Units.KIB;
    /** With default settings, some hundreds of hits. */
    private static final int NOTABLE_LFU = 12;

    private static final int MOST_BY_LFU = 3;

    @Override
    public FindingCode code() {
        return CODE;
    }

    @Override
    public boolean needsSampledKeys() {
        return true;
    }

    @Override
    public Stream<Draft> apply(Survey survey) {
        List<KeyStats> keys = survey.keyspace().hotKeys();
        return Stream.concat(
                keys.stream().filter(key -> isHot(survey, key)).map(key -> byRate(survey, key)),
                keys.stream()
                        .filter(key -> key.rates().weight() == 0 && key.lfu() != null && key.lfu() >= NOTABLE_LFU)
                        .limit(MOST_BY_LFU)
                        .map(HotKeyRule::byRank));
    }

    static boolean isHot(Survey survey, KeyStats key) {
        return takesManyRequests(survey, key) || takesBandwidth(survey, key);
    }

    private static boolean takesManyRequests(Survey survey, KeyStats key) {
        Limits limits = survey.limits();
        double rate = key.rates().weight();
        return rate >= limits.get(Limit.MAX_KEY_OPS)
                || (rate >= limits.get(Limit.MIN_HOT_OPS)
                        && shareOfShard(survey, key) >= limits.share(Limit.MAX_KEY_SHARE));
    }

    static boolean takesBandwidth(Survey survey, KeyStats key) {
        return key.size().weight() >= BANDWIDTH_FROM_BYTES
                && key.readBandwidth() >= survey.limits().get(Limit.MAX_KEY_BANDWIDTH);
    }

    /** In a narrowed scan the shard's sampled rate is of the scope only, so its own counter has to stand in. */
    private static double shareOfShard(Survey survey, KeyStats key) {
        ShardStats shard = survey.shard(key.shard());
        if (shard == null) {
            return 0;
        }
        boolean narrowed = survey.scope().match() != null
                || !shard.slotRanges().minus(survey.scope().slots()).isEmpty();
        double all = narrowed && shard.load() != null
                ? requireNonNullElse(shard.load().commandsPerSec(), 0.0)
                : shard.rates().weight();
        return all == 0 ? 0 : Math.min(1, key.rates().weight() / all);
    }

    private static Draft byRate(Survey survey, KeyStats key) {
        Limits limits = survey.limits();
        double rate = key.rates().weight();
        double readShare = requireNonNullElse(key.rates().readsPerSec(), 0.0) / rate;
        boolean bandwidth = takesBandwidth(survey, key);
        boolean missing = Boolean.FALSE.equals(key.exists()) && readShare >= 0.5;
        Measure measure = bandwidth
                ? new Measure(key.readBandwidth(), limits.get(Limit.MAX_KEY_BANDWIDTH), Measure.Unit.BYTES_PER_SEC, 1L)
                : new Measure(
                        rate,
                        limits.get(rate >= limits.get(Limit.MAX_KEY_OPS) ? Limit.MAX_KEY_OPS : Limit.MIN_HOT_OPS),
                        Measure.Unit.OPS_PER_SEC,
                        1L);
        Text message = Text.of(
                key.key(),
                " takes about " + Units.rate(rate) + " requests a second ("
                        + Units.percent(readShare) + " reads), "
                        + Units.percent(shareOfShard(survey, key)) + " of the requests on " + key.shard() + "."
                        + (bandwidth
                                ? " It is read whole, which at "
                                        + Units.bytes(key.size().bytes()) + " costs about "
                                        + Units.bytes(key.readBandwidth())
                                        + " a second."
                                : "")
                        + (missing ? " The key does not exist: this is a cache miss storm." : ""));
        Text command = null;
        Topic cause = null;
        String advice;
        if (missing) {
            advice = "Cache the absence for a short time, and let one caller load the value while the others wait.";
        } else if (bandwidth) {
            advice =
                    "Read only the part that is needed (HMGET, SISMEMBER, a range), or keep a local copy for a short time.";
            command = key.size().type() != null && key.size().type().isSplittable()
                    ? NextCommand.planSplit(survey, key)
                    : null;
            cause = BigKeyRule.topic(survey, key);
        } else if (readShare >= 0.5) {
            advice =
                    "Keep a local cache of it for a second or so, coalesce concurrent requests for it, and send its reads to replicas.";
        } else {
            PieceCount count = PieceCount.of(key.size(), rate, limits);
            boolean queue = KeyType.LIST.equals(key.size().type())
                    || KeyType.STREAM.equals(key.size().type());
            advice = "Spread its writes over " + count.pieces()
                    + " buckets with distinct first tags, chosen by a stable id (" + count.arithmetic() + "). "
                    + (queue
                            ? "Order then holds within each bucket, and consumers read them all."
                            : "Readers add up the buckets of a counter, and a lock or queue becomes one for each group of ids.");
            command = NextCommand.planSplit(survey, key);
        }
        Severity severity =
                Load.REQUESTS.isCritical(survey.shard(key.shard()), limits) ? Severity.CRITICAL : Severity.WARNING;
        return new Draft(Topic.of(CODE, key), severity, measure, message, Text.of(advice))
                .command(command)
                .causedBy(cause);
    }

    private static Draft byRank(KeyStats key) {
        int lfu = requireNonNull(key.lfu());
        return new Draft(
                Topic.of(CODE, key),
                Severity.INFO,
                new Measure(lfu, null, Measure.Unit.LFU, 1L),
                Text.of(
                        key.key(),
                        " on " + key.shard() + " is among the most used keys, with an LFU counter of " + lfu
                                + ". That is a rank, not a rate."),
                Text.of(
                        "To get its rate, scan while the traffic runs. The report's traffic sources say if anything kept MONITOR from listening."));
    }
}
