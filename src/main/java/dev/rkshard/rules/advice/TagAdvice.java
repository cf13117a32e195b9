package dev.rkshard.rules.advice;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.survey.TagStats;
import dev.rkshard.model.traffic.Heat;
import dev.rkshard.model.traffic.Rates;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** How to narrow a tag, as far as the atomic operations that were seen allow it. */
public record TagAdvice(Text text, @Nullable Text command) {
    private static final int TELLING_REQUESTS = 100;

    public static TagAdvice of(Survey survey, TagStats tag) {
        return of(
                survey,
                survey.keyspace().ownerOf(tag.tag()) == null ? tag.pattern() : null,
                sampled(survey, tag.rates(), tag.shard()::equals),
                "Keep a tag only on keys that must change atomically together, and make it the smallest such entity.");
    }

    public static TagAdvice of(Survey survey, KeyPattern pattern, String general) {
        long seen = survey.keyspace().patterns().stream()
                .filter(row -> row.pattern().equals(pattern))
                .mapToLong(row -> sampled(survey, row.rates(), shard -> true))
                .sum();
        return of(survey, pattern, seen, general);
    }

    /** About how many of the requests that were read on those shards were for keys with these rates. */
    private static long sampled(Survey survey, Rates own, Predicate<String> shards) {
        long read = survey.heat().sources().stream()
                .filter(source ->
                        source.used() && (source.source() == Heat.Kind.MONITOR_LOG || shards.test(source.shard())))
                .mapToLong(source -> requireNonNullElse(source.requests(), 0L))
                .sum();
        double all = survey.shards().stream()
                .filter(shard -> !survey.source().captures().isEmpty() || shards.test(shard.shard()))
                .mapToDouble(shard -> shard.rates().weight())
                .sum();
        return all == 0 ? 0 : Math.round(read * Math.min(1, own.weight() / all));
    }

    private static TagAdvice of(Survey survey, @Nullable KeyPattern pattern, long seen, String general) {
        if (pattern == null) {
            return new TagAdvice(Text.of(general), null);
        }
        Set<KeyPattern> together = new LinkedHashSet<>(List.of(pattern));
        int size = 0;
        while (size < together.size()) {
            size = together.size();
            for (Heat.Boundary boundary : survey.heat().boundaries()) {
                if (Collections.disjoint(boundary.patterns(), together)) {
                    continue;
                }
                if (!boundary.sameIds()) {
                    return new TagAdvice(
                            Text.of(
                                    "Do not narrow this tag: " + operation(boundary) + " was seen using ",
                                    Text.join(", ", boundary.patterns().stream().limit(3)),
                                    " with different ids together, and would fail with CROSSSLOT. Divide the entity itself, into more queues or tenants, or change that operation first."),
                            null);
                }
                together.addAll(boundary.patterns());
            }
        }
        Map<KeyPattern, KeyPattern> renames = new LinkedHashMap<>();
        for (KeyPattern member : together) {
            KeyPattern narrower = Retagging.narrower(member);
            if (narrower == null || survey.keyspace().ownerOf(member) != null) {
                return new TagAdvice(Text.of(general), null);
            }
            renames.put(Retagging.withNamedParts(member), narrower);
        }
        return new TagAdvice(
                Text.of(
                        "Put the inner id into the first tag, as in ",
                        renames.values().iterator().next(),
                        ". "
                                + (seen < TELLING_REQUESTS
                                        ? (seen == 0
                                                        ? "No request for these keys was"
                                                        : "Hardly any requests for these keys were")
                                                + " sampled, so it is unknown which are used together. First check that no MULTI, script or multi-key command spans those ids."
                                        : "About " + Units.count(seen)
                                                + " requests for these keys were sampled, and none needs the wider tag, but rare operations may.")),
                NextCommand.planRename(survey, renames));
    }

    private static String operation(Heat.Boundary boundary) {
        return boundary.operation().equals("script")
                ? "a script"
                : boundary.operation().toUpperCase(Locale.ROOT);
    }
}
