package dev.rkshard.plan.rename;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.PatternIndex;
import dev.rkshard.model.survey.PatternStats;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.traffic.Traffic;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the sampled transactions, scripts and multi-key commands whose keys would no longer share a slot. */
final class CrossSlotCheck {
    private record Kind(String operation, List<KeyPattern> patterns) {}

    private final Renames renames;
    private final PatternIndex patterns;

    private CrossSlotCheck(Survey survey, Renames renames) {
        this.renames = renames;
        patterns = new PatternIndex(Stream.concat(
                        survey.keyspace().patterns().stream().map(PatternStats::pattern),
                        survey.heat().boundaries().stream().flatMap(boundary -> boundary.patterns().stream()))
                .collect(Collectors.toSet()));
    }

    /** Null if no request for a renamed key was seen, which proves nothing. */
    static RenamePlan.@Nullable CrossSlot of(Survey survey, Traffic traffic, Renames renames) {
        boolean seen = Stream.concat(
                        traffic.requests().stream().map(use -> use.id().key()),
                        traffic.groups().stream().flatMap(group -> group.keys().stream()))
                .anyMatch(key -> renames.apply(key) != null);
        return !seen ? null : new CrossSlotCheck(survey, renames).check(survey, traffic);
    }

    private RenamePlan.CrossSlot check(Survey survey, Traffic traffic) {
        Map<Kind, List<Traffic.Group>> broken = new LinkedHashMap<>();
        double spanningAlready = 0;
        for (Traffic.Group group : traffic.groups()) {
            List<RenamePlan.Key> keys = renamed(group);
            if (keys.stream().mapToInt(RenamePlan.Key::newSlot).distinct().count() < 2) {
                continue;
            }
            if (keys.stream().mapToInt(RenamePlan.Key::slot).distinct().count() > 1) {
                spanningAlready += group.observed();
            } else {
                List<KeyPattern> shapes = keys.stream()
                        .map(key -> patternOf(key.key()))
                        .distinct()
                        .sorted(Comparator.comparing(KeyPattern::toString))
                        .toList();
                broken.computeIfAbsent(new Kind(group.operation(), shapes), unused -> new ArrayList<>())
                        .add(group);
            }
        }
        double share = traffic.requests().stream()
                        .filter(use -> renames.apply(use.id().key()) != null)
                        .mapToDouble(Traffic.Request::perSec)
                        .sum()
                / traffic.requests().stream()
                        .mapToDouble(Traffic.Request::perSec)
                        .sum();
        return new RenamePlan.CrossSlot(
                traffic.heat().sampledRequests(),
                Math.max(1, Math.round(share * traffic.heat().sampledRequests())),
                traffic.heat().windowSeconds(),
                observed(traffic.groups()),
                traffic.groups().size(),
                survey.shards().stream()
                        .filter(shard -> !shard.slotRanges().isEmpty())
                        .map(ShardStats::shard)
                        .filter(name -> {
                            Traffic.Shard shard = traffic.shards().get(name);
                            return shard == null || !shard.keysSampled();
                        })
                        .toList(),
                broken.entrySet().stream()
                        .map(kind -> describe(kind.getKey(), kind.getValue()))
                        .sorted(Comparator.comparingDouble(kind -> -kind.perSec()))
                        .toList(),
                Math.round(spanningAlready));
    }

    private RenamePlan.Broken describe(Kind kind, List<Traffic.Group> groups) {
        List<RenamePlan.Key> keys = renamed(groups.get(0));
        RenamePlan.Key first = keys.get(0);
        RenamePlan.Key parted = keys.stream()
                .filter(key -> key.newSlot() != first.newSlot())
                .findFirst()
                .orElseThrow();
        return new RenamePlan.Broken(
                kind.operation(),
                kind.patterns(),
                observed(groups),
                groups.stream().mapToDouble(Traffic.Group::perSec).sum(),
                List.of(first, parted));
    }

    private static long observed(List<Traffic.Group> groups) {
        return Math.round(groups.stream().mapToDouble(Traffic.Group::observed).sum());
    }

    /** Leaves out a name that was too long to be kept, since its slot cannot be worked out. */
    private List<RenamePlan.Key> renamed(Traffic.Group group) {
        return group.keys().stream()
                .filter(key -> !key.isAbbreviation())
                .map(key -> {
                    Renames.Renamed renamed = renames.apply(key);
                    return RenamePlan.Key.of(key, renamed == null ? key : renamed.name());
                })
                .toList();
    }

    private KeyPattern patternOf(KeyName key) {
        Renames.Renamed renamed = renames.apply(key);
        KeyPattern pattern = renamed != null ? renames.from(renamed.rule()) : patterns.find(key);
        return pattern != null ? pattern : new KeyPattern(List.of(key), List.of());
    }
}
