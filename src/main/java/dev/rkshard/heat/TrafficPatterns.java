package dev.rkshard.heat;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.PatternIndex;
import dev.rkshard.model.survey.PatternStats;
import dev.rkshard.model.traffic.Heat;
import dev.rkshard.model.traffic.Rates;
import dev.rkshard.model.traffic.Traffic;
import dev.rkshard.tally.Skeleton;
import dev.rkshard.tally.Templates;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Sorts sampled keys into a survey's patterns, and into new ones where keys are asked for that do not exist. */
final class TrafficPatterns {
    private final Skeleton skeleton = new Skeleton();
    private final Map<String, KeyPattern> bySkeleton = new HashMap<>();

    TrafficPatterns(List<PatternStats> known, Stream<KeyName> sampledKeys) {
        PatternIndex index =
                new PatternIndex(known.stream().map(PatternStats::pattern).toList());
        known.forEach(pattern -> bySkeleton.putIfAbsent(skeleton.of(pattern.example()), pattern.pattern()));
        Map<String, Long> unknown = new HashMap<>();
        Map<String, KeyName> examples = new HashMap<>();
        sampledKeys.distinct().forEach(key -> {
            String shape = skeleton.of(key);
            if (!bySkeleton.containsKey(shape)) {
                KeyPattern pattern = unknown.containsKey(shape) ? null : index.findStrictly(key);
                if (pattern != null) {
                    bySkeleton.put(shape, pattern);
                } else {
                    unknown.merge(shape, 1L, Long::sum);
                    examples.putIfAbsent(shape, key);
                }
            }
        });
        bySkeleton.putAll(Templates.learn(unknown, shape -> requireNonNull(examples.get(shape))));
    }

    /** The key must be one of those that were sampled. */
    KeyPattern of(KeyName key) {
        return requireNonNull(bySkeleton.get(skeleton.of(key)));
    }

    /** The rates of each pattern, from the uniform sample of key uses. */
    Map<KeyPattern, Rates> rates(List<Traffic.Request> requests) {
        Map<KeyPattern, Rates> rates = new HashMap<>();
        for (Traffic.Request request : requests) {
            double perSec = request.perSec();
            rates.merge(
                    of(request.id().key()),
                    new Rates(
                            perSec,
                            1.96 * perSec,
                            request.write() ? 0 : perSec,
                            request.write() ? perSec : 0,
                            request.writeBytes() * perSec,
                            null),
                    Rates::plus);
        }
        return rates;
    }

    List<Heat.Boundary> boundaries(List<Traffic.Group> groups) {
        record Kind(String operation, List<KeyPattern> patterns) {}
        Map<Kind, List<Traffic.Group>> byKind = groups.stream()
                .collect(Collectors.groupingBy(group -> new Kind(
                        group.operation(),
                        group.keys().stream()
                                .map(this::of)
                                .distinct()
                                .sorted(Comparator.comparing(KeyPattern::toString))
                                .toList())));
        return byKind.entrySet().stream()
                .map(kind -> new Heat.Boundary(
                        kind.getKey().operation(),
                        kind.getKey().patterns(),
                        Math.round(kind.getValue().stream()
                                .mapToDouble(Traffic.Group::observed)
                                .sum()),
                        kind.getValue().stream()
                                .mapToDouble(Traffic.Group::perSec)
                                .sum(),
                        kind.getValue().stream().allMatch(this::hasSameIds)))
                .sorted(Comparator.comparingDouble(Heat.Boundary::perSec).reversed())
                .toList();
    }

    private boolean hasSameIds(Traffic.Group group) {
        return group.keys().stream()
                        .map(key -> requireNonNullElse(of(key).captureLoosely(key), List.of(key)))
                        .distinct()
                        .count()
                == 1;
    }
}
