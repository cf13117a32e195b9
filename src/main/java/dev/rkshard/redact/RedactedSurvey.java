package dev.rkshard.redact;

import dev.rkshard.model.limits.Budget;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.Keyspace;
import dev.rkshard.model.survey.PatternStats;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.survey.TagFamily;
import dev.rkshard.model.survey.TagStats;
import dev.rkshard.model.traffic.Heat;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Copies a survey, with every name and every sentence in it redacted. */
final class RedactedSurvey {
    private RedactedSurvey() {}

    static Keyspace keyspace(Keyspace plain, Names names) {
        return new Keyspace(
                map(plain.bigKeys(), key -> key(key, names)),
                map(plain.hotKeys(), key -> key(key, names)),
                map(plain.tags(), tag -> tag(tag, names)),
                map(plain.patterns(), pattern -> pattern(pattern, names)),
                plain.unlistedPatterns(),
                map(
                        plain.tagFamilies(),
                        family -> new TagFamily(
                                names.pattern(family.pattern()),
                                names.key(family.example()),
                                family.slot(),
                                family.shard(),
                                family.keys())),
                map(plain.budgets(), usage -> usage(usage, names)),
                plain.slots());
    }

    /** The keyspace is redacted first, which is how the prose learns what to look for. */
    static Survey around(Keyspace redacted, Survey plain, Names names, Prose prose) {
        Heat heat = plain.heat();
        return new Survey(
                plain.startedAt(),
                plain.durationSeconds(),
                plain.source(),
                Redactor.scope(plain.scope()),
                plain.limits(),
                map(plain.gaps(), prose::message),
                map(plain.notes(), prose::message),
                map(plain.shards(), shard -> shard(shard, prose)),
                new Heat(
                        heat.measured(),
                        heat.windowSeconds(),
                        map(heat.sources(), source -> source(source, prose)),
                        map(
                                heat.boundaries(),
                                boundary -> new Heat.Boundary(
                                        boundary.operation(),
                                        map(boundary.patterns(), names::pattern),
                                        boundary.observed(),
                                        boundary.perSec(),
                                        boundary.sameIds()))),
                redacted);
    }

    private static KeyStats key(KeyStats key, Names names) {
        return new KeyStats(
                names.key(key.key()),
                key.db(),
                key.slot(),
                key.shard(),
                ifKnown(key.pattern(), names::pattern),
                key.exists(),
                key.size(),
                key.rates(),
                key.wholeReadsPerSec(),
                key.lfu(),
                key.suggestedShards());
    }

    private static TagStats tag(TagStats tag, Names names) {
        return new TagStats(
                names.tag(tag.tag()),
                tag.slot(),
                tag.shard(),
                tag.keys(),
                tag.bytes(),
                tag.exact(),
                tag.largestKeyBytes(),
                names.key(tag.example()),
                ifKnown(tag.pattern(), names::pattern),
                tag.rates(),
                tag.hottestKeyOpsPerSec());
    }

    private static PatternStats pattern(PatternStats stats, Names names) {
        return new PatternStats(
                names.pattern(stats.pattern()),
                names.key(stats.example()),
                stats.keys(),
                stats.bytes(),
                stats.types(),
                stats.noTtlShare(),
                stats.sampled(),
                stats.oversizedKeys(),
                stats.oversizedBytes(),
                stats.coldBytes(),
                stats.rates());
    }

    private static Budget.Usage usage(Budget.Usage usage, Names names) {
        Budget budget = usage.budget();
        return new Budget.Usage(
                new Budget(
                        names.glob(budget.pattern()),
                        budget.maxBytes(),
                        budget.maxKeyBytes(),
                        budget.maxElements(),
                        budget.requireTtl()),
                usage.keys(),
                usage.bytes(),
                usage.keysOverBytes(),
                ifKnown(usage.largestKey(), names::key),
                usage.largestKeyBytes(),
                usage.keysOverElements(),
                ifKnown(usage.longestKey(), names::key),
                usage.longestKeyElements(),
                usage.keysWithoutTtl(),
                ifKnown(usage.keyWithoutTtl(), names::key),
                usage.unmeasuredKeys());
    }

    private static ShardStats shard(ShardStats shard, Prose prose) {
        return new ShardStats(
                shard.shard(),
                shard.status(),
                shard.keys(),
                shard.bytes(),
                shard.server(),
                shard.rates(),
                shard.load(),
                shard.slotRanges(),
                shard.coverage(),
                ifKnown(shard.problem(), prose::message));
    }

    private static Heat.Source source(Heat.Source source, Prose prose) {
        return new Heat.Source(
                source.source(),
                source.shard(),
                source.node(),
                source.used(),
                source.requests(),
                source.sampledShare(),
                ifKnown(source.note(), prose::message));
    }

    private static <T> List<T> map(List<T> items, UnaryOperator<T> redact) {
        return items.stream().map(redact).toList();
    }

    static <T> @Nullable T ifKnown(@Nullable T value, UnaryOperator<T> redact) {
        return value == null ? null : redact.apply(value);
    }
}
