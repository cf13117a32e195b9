package dev.rkshard.report;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.model.cost.MemoryPart;
import dev.rkshard.model.cost.NodeMemory;
import dev.rkshard.model.findings.Finding;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.findings.Subject;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.Keyspace;
import dev.rkshard.model.survey.PatternStats;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.traffic.Rates;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What in a report is worth a reader's time. Every cluster has a largest key, even if that has 400 bytes. */
public final class Notable {
    private static final long KEY_BYTES = 64 << 10;
    private static final double SHARE_OF_A_LIMIT = 0.5;
    private static final long GROUP_BYTES = 1 << 20;
    private static final long GROUP_KEYS = 1000;
    private static final double REQUESTS = 10;
    private static final double SHARE_OF_ALL = 0.01;

    static final String NO_BIG_KEY =
            "No key that was measured has " + Units.bytes(KEY_BYTES) + ", or half the length that is its limit.";
    static final String NO_HOT_KEY = "No key that was sampled takes " + Units.count(REQUESTS) + " requests a second.";

    private Notable() {}

    /** The keys, tags and slots to list: those that say something, or all if a number of them was asked for. */
    public static Keyspace rows(Report report, Detail detail) {
        Survey survey = report.survey();
        Keyspace all = survey.keyspace();
        if (detail.top() != null) {
            return all;
        }
        Set<String> tags = subjects(report, Subject.Kind.TAG, finding -> true);
        Set<String> slots = subjects(report, Subject.Kind.SLOT, finding -> true);
        Set<String> big =
                subjects(report, Subject.Kind.KEY, finding -> !finding.measure().isTraffic());
        Set<String> hot =
                subjects(report, Subject.Kind.KEY, finding -> finding.measure().isTraffic());
        return new Keyspace(
                only(
                        all.bigKeys(),
                        key -> isBig(survey, key) || big.contains(key.key().toString())),
                only(all.hotKeys(), key -> isHot(key) || hot.contains(key.key().toString())),
                only(
                        all.tags(),
                        tag -> isHeavy(tag.bytes(), tag.keys())
                                || isBusy(tag.rates())
                                || tags.contains(tag.tag().toString())),
                all.patterns(),
                all.unlistedPatterns(),
                all.tagFamilies(),
                all.budgets(),
                only(
                        all.slots(),
                        slot -> isHeavy(slot.bytes(), slot.keys())
                                || isBusy(slot.rates())
                                || slots.contains(String.valueOf(slot.slot()))),
                all.shardPatterns());
    }

    /** The patterns with a part of the bytes, CPU, requests or keys, in an order that can be cut anywhere. */
    static List<PatternStats> patterns(Keyspace keyspace) {
        List<PatternStats> all = keyspace.patterns();
        List<PatternStats> busy = only(all, pattern -> isBusy(pattern.rates()));
        return Ranking.inTurns(List.of(
                withAShare(all, PatternStats::weight),
                Ranking.costly(all, PatternStats::rates),
                withAShare(busy, pattern -> pattern.rates().weight()),
                withAShare(
                        all, pattern -> requireNonNullElse(pattern.keys(), 0L).doubleValue())));
    }

    /** How many masters are needed, if all of them together are short of CPU or memory; else null. */
    public static @Nullable String sizing(Report report) {
        Survey survey = report.survey();
        double cpu = survey.shards().stream()
                .map(ShardStats::cpuShare)
                .filter(Objects::nonNull)
                .collect(Collectors.averagingDouble(share -> share));
        boolean memoryIsAProblem = !subjects(
                        report,
                        Subject.Kind.SHARD,
                        finding -> finding.severity() != Severity.INFO
                                && !finding.measure().isTraffic())
                .isEmpty();
        // A cache is meant to be full.
        double memory = survey.shards().stream()
                .filter(shard -> !shard.server().mayEvict(!memoryIsAProblem))
                .map(shard -> isMostlyKeys(shard) ? shard.memoryShare() : Double.valueOf(0))
                .filter(Objects::nonNull)
                .collect(Collectors.averagingDouble(share -> share));
        return cpu >= survey.limits().share(Limit.CRITICAL_CPU)
                        || memory >= survey.limits().share(Limit.CRITICAL_MEMORY)
                ? report.sizing()
                : null;
    }

    /** More masters do not help with memory that is no key's. */
    private static boolean isMostlyKeys(ShardStats shard) {
        NodeMemory node = shard.masterMemory();
        return node == null || 2 * node.bytes(MemoryPart.Kind::isData) >= node.used();
    }

    private static boolean isBig(Survey survey, KeyStats key) {
        return key.size().weight() >= KEY_BYTES || survey.limits().excess(key.size()) >= SHARE_OF_A_LIMIT;
    }

    /** An LFU counter is all that is known where there are no rates. */
    private static boolean isHot(KeyStats key) {
        return isBusy(key.rates())
                || requireNonNullElse(Ranking.peak(key.rates(), key.figures()), 0.0) >= REQUESTS
                || (key.rates().weight() == 0 && key.lfu() != null);
    }

    private static boolean isHeavy(@Nullable Long bytes, @Nullable Long keys) {
        return requireNonNullElse(bytes, 0L) >= GROUP_BYTES || requireNonNullElse(keys, 0L) >= GROUP_KEYS;
    }

    private static boolean isBusy(Rates rates) {
        return rates.weight() >= REQUESTS
                || Ranking.cpu(rates) >= Ranking.NOTABLE_CPU_PERCENT
                || requireNonNullElse(rates.slowCommands(), 0L) > 0;
    }

    private static <T> List<T> withAShare(List<T> items, ToDoubleFunction<T> figure) {
        double least = SHARE_OF_ALL * items.stream().mapToDouble(figure).sum();
        // Where nothing has such a share, the first still stands for the rest.
        double greatest = items.stream().mapToDouble(figure).max().orElse(0);
        return Ranking.by(
                only(items, item -> greatest > 0 && figure.applyAsDouble(item) >= Math.min(least, greatest)), figure);
    }

    private static Set<String> subjects(Report report, Subject.Kind kind, Predicate<Finding> wanted) {
        return report.findings().stream()
                .filter(finding -> finding.isAbout(kind) && wanted.test(finding))
                .map(finding -> finding.subject().toString())
                .collect(Collectors.toSet());
    }

    private static <T> List<T> only(List<T> items, Predicate<T> wanted) {
        return items.stream().filter(wanted).toList();
    }
}
