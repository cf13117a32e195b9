package dev.rkshard.rules;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.findings.Measure;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.keys.Figure;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.rules.draft.Draft;
import dev.rkshard.rules.draft.Load;
import dev.rkshard.rules.draft.Topic;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keys that take too many requests, or too much bandwidth. */
final class HotKeyRule {
    static final FindingCode CODE = new FindingCode("hot-key");
    /** Below this, a value costs its request rather than its bytes. */
    private static final long BANDWIDTH_FROM_BYTES = 32 * Units.KIB;
    /** With default settings, some hundreds of hits. */
    private static final int NOTABLE_LFU = 12;

    private static final int MOST_BY_LFU = 3;
    private static final int MOST_PARTNERS = 3;
    /** A peak this many times the mean is worth a word. */
    private static final double WAVE = 2;

    private HotKeyRule() {}

    static Stream<Draft> findings(Survey survey) {
        List<KeyStats> keys = survey.keyspace().hotKeys();
        Map<KeyId, Cause> causes = new LinkedHashMap<>();
        Causes.notable(survey).stream()
                .filter(cause -> cause.key() != null)
                .forEach(cause -> causes.putIfAbsent(requireNonNull(cause.key()).id(), cause));
        Stream<KeyStats> byCost =
                causes.values().stream().filter(cause -> !cause.isCostly()).map(cause -> requireNonNull(cause.key()));
        return Stream.concat(
                Stream.concat(
                                byCost,
                                keys.stream().filter(key -> isHot(survey, key)).map(key -> KeyGroups.lead(survey, key)))
                        .map(key -> finding(survey, key, causes.get(key.id()))),
                keys.stream()
                        .filter(key -> key.rates().weight() == 0 && key.lfu() != null && key.lfu() >= NOTABLE_LFU)
                        .limit(MOST_BY_LFU)
                        .map(HotKeyRule::byRank));
    }

    static boolean isHot(Survey survey, KeyStats key) {
        return peak(key) >= survey.limits().get(Limit.MAX_KEY_OPS)
                || hasLargeShare(survey, key)
                || takesBandwidth(survey, key);
    }

    private static double peak(KeyStats key) {
        return Math.max(key.rates().weight(), requireNonNullElse(key.figures().get(Figure.PEAK_OPS_PER_SEC), 0.0));
    }

    private static boolean hasLargeShare(Survey survey, KeyStats key) {
        return key.rates().weight() >= survey.limits().get(Limit.MIN_HOT_OPS)
                && shareOfShard(survey, key) >= survey.limits().share(Limit.MAX_KEY_SHARE);
    }

    /** Whether it is hot by no more than its share of a shard that is known to be calm and in line with the others. */
    static boolean isHarmless(Survey survey, KeyStats key) {
        ShardStats shard = survey.shard(key.shard());
        return shard != null
                && shard.cpuShare() != null
                && shard.cpuShare() < survey.limits().share(Limit.BUSY_CPU)
                && peak(key) < survey.limits().get(Limit.MAX_KEY_OPS)
                && !takesBandwidth(survey, key)
                && !SkewedShardRule.hasSkewedTraffic(survey, shard);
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

    /** The cause is null unless the key is notable for its CPU. */
    private static Draft finding(Survey survey, KeyStats key, @Nullable Cause cause) {
        Limits limits = survey.limits();
        double rate = key.rates().weight();
        double mostOps = limits.get(Limit.MAX_KEY_OPS);
        boolean bandwidth = takesBandwidth(survey, key);
        boolean inWaves = peak(key) >= mostOps && peak(key) >= WAVE * rate;
        Measure measure = bandwidth
                ? new Measure(key.readBandwidth(), limits.get(Limit.MAX_KEY_BANDWIDTH), Measure.Unit.BYTES_PER_SEC, 1L)
                : cause != null && !isHot(survey, key)
                        ? cause.measure(limits)
                        : new Measure(
                                rate >= mostOps || peak(key) < mostOps ? rate : peak(key),
                                peak(key) >= mostOps ? mostOps : limits.get(Limit.MIN_HOT_OPS),
                                Measure.Unit.OPS_PER_SEC,
                                1L);
        HotKeyAdvice advice = HotKeyAdvice.of(survey, key);
        List<KeyName> partners = KeyGroups.of(survey, key).stream()
                .filter(other -> !other.id().equals(key.id()) && Boolean.TRUE.equals(other.exists()))
                .map(KeyStats::key)
                .toList();
        Text message = rate == 0 && cause != null
                ? cause.message(survey)
                : Text.of(
                                key.key(),
                                " takes about " + Units.rate(rate) + " requests a second ("
                                        + Units.percent(
                                                requireNonNullElse(key.rates().readsPerSec(), 0.0) / rate) + " reads), "
                                        + Units.percent(shareOfShard(survey, key)) + " of the requests on "
                                        + key.shard() + ".")
                        .plusIf(
                                inWaves || (rate < mostOps && peak(key) >= mostOps),
                                " At its peak it takes about " + Units.rate(peak(key)) + " a second.")
                        .plusIf(
                                !partners.isEmpty(),
                                " It is used together with ",
                                Text.join(", ", partners.stream().limit(MOST_PARTNERS)),
                                ".")
                        .plus(advice.remark());
        Severity severity = cause != null
                ? cause.severity(limits)
                : isHarmless(survey, key)
                        ? Severity.INFO
                        : Load.isCritical(survey.shard(key.shard()), key.rates(), limits)
                                ? Severity.CRITICAL
                                : Severity.WARNING;
        return new Draft(Topic.of(CODE, key), severity, measure, message, Text.of(advice.text()))
                .command(advice.command())
                .causedBy(
                        Topic.of(CostlyCommandRule.CODE, key),
                        bandwidth ? BigKeyRule.topic(survey, key) : null,
                        KeyGroups.busierPartner(survey, key)
                                .map(partner -> Topic.of(CODE, partner))
                                .orElse(null));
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
