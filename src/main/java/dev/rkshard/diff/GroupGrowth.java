package dev.rkshard.diff;

import static java.util.Objects.requireNonNull;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.PatternIndex;
import dev.rkshard.model.survey.Keyspace;
import dev.rkshard.model.survey.TagStats;
import dev.rkshard.redact.Redactor;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Growth by pattern and by tag. */
final class GroupGrowth {
    private static final Comparator<Diff.Group> GREATEST_FIRST = Comparator.comparingLong(
                    (Diff.Group group) -> -group.bytes().size())
            .thenComparingLong(group -> -group.keys().size());

    private record Sum(
            KeyPattern pattern,
            KeyName example,
            long keys,
            @Nullable Long bytes) {
        Sum plus(Sum other) {
            Long both = bytes == null || other.bytes == null ? null : bytes + other.bytes;
            return new Sum(pattern, example, keys + other.keys, both);
        }
    }

    private GroupGrowth() {}

    static List<Diff.Group> tags(Keyspace before, Keyspace after, boolean namesMatch) {
        Function<TagStats, Object> identity = namesMatch ? TagStats::tag : TagStats::slot;
        return Pair.match(scanned(before.tags()), scanned(after.tags()), identity).stream()
                .map(pair -> new Diff.Group(
                        pair.latest().tag().toString(),
                        pair.listing(),
                        pair.change(TagStats::keys),
                        pair.change(TagStats::bytes),
                        pair.both(TagStats::exact)))
                .sorted(GREATEST_FIRST)
                .toList();
    }

    private static List<TagStats> scanned(List<TagStats> tags) {
        return tags.stream().filter(tag -> tag.keys() != null).toList();
    }

    static List<Diff.Group> patterns(Keyspace before, Keyspace after, boolean namesMatch) {
        List<Sum> older = rows(before, namesMatch);
        List<Sum> newer = rows(after, namesMatch);
        return Pair.match(sums(older, newer), sums(newer, older), Sum::pattern).stream()
                .map(pair -> {
                    Sum none = new Sum(pair.latest().pattern(), pair.latest().example(), 0, 0L);
                    if (pair.before() == null && before.unlistedPatterns() == 0) {
                        return group(new Pair<>(none, pair.after()), Diff.Presence.NEW);
                    }
                    return pair.after() == null && after.unlistedPatterns() == 0
                            ? group(new Pair<>(pair.before(), none), Diff.Presence.GONE)
                            : group(pair, pair.listing());
                })
                .sorted(GREATEST_FIRST)
                .toList();
    }

    private static Diff.Group group(Pair<Sum> pair, Diff.Presence presence) {
        return new Diff.Group(
                pair.latest().pattern().toString(), presence, pair.change(Sum::keys), pair.change(Sum::bytes), true);
    }

    /**
     * Patterns are learned from the keys, so {@code feed:eu} in one report can be part of {@code feed:<name>} in the
     * other. Such rows are counted under the wider pattern.
     */
    private static List<Sum> sums(List<Sum> own, List<Sum> other) {
        Set<KeyPattern> others = other.stream().map(Sum::pattern).collect(Collectors.toSet());
        Set<KeyPattern> onlyOthers = new HashSet<>(others);
        own.forEach(row -> onlyOthers.remove(row.pattern()));
        PatternIndex index = new PatternIndex(onlyOthers);
        Map<KeyPattern, Sum> sums = new LinkedHashMap<>();
        for (Sum row : own) {
            KeyPattern wider = others.contains(row.pattern()) ? null : index.findStrictly(row.example());
            KeyPattern pattern =
                    wider != null && wider.literalLength() < row.pattern().literalLength() ? wider : row.pattern();
            sums.merge(pattern, new Sum(pattern, row.example(), row.keys(), row.bytes()), Sum::plus);
        }
        return List.copyOf(sums.values());
    }

    private static List<Sum> rows(Keyspace keyspace, boolean namesMatch) {
        UnaryOperator<String> comparable = namesMatch ? UnaryOperator.identity() : Redactor::shape;
        return keyspace.patterns().stream()
                .filter(row -> row.keys() != null)
                .map(row -> new Sum(
                        KeyPattern.parse(comparable.apply(row.pattern().toString())),
                        KeyName.parse(comparable.apply(row.example().toString())),
                        requireNonNull(row.keys()),
                        row.bytes()))
                .toList();
    }
}
