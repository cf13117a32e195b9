package dev.rkshard.tally;

import static java.util.Objects.requireNonNull;

import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.survey.ShardPattern;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Each shard's patterns. It takes their figures before the shards' tables are merged, and their names after. */
final class ShardPatterns {
    private static final int LISTED = 5;

    private final List<Map<String, ShardPattern>> bySkeleton = new ArrayList<>();

    ShardPatterns(List<Tally> tallies) {
        for (Tally tally : tallies) {
            Map<String, ShardPattern> rows = new HashMap<>();
            if (tally.bytes() != null) {
                tally.patterns.rows().forEach((skeleton, totals) -> rows.put(skeleton, totals.on(tally.shard(), null)));
            }
            rows.values().removeIf(row -> row.keys() == 0);
            bySkeleton.add(rows);
        }
    }

    List<ShardPattern> named(Map<String, KeyPattern> patterns) {
        return bySkeleton.stream().flatMap(rows -> heaviest(rows, patterns)).toList();
    }

    private static Stream<ShardPattern> heaviest(Map<String, ShardPattern> rows, Map<String, KeyPattern> patterns) {
        Map<KeyPattern, ShardPattern> sums = new HashMap<>();
        rows.forEach((skeleton, row) -> sums.merge(requireNonNull(patterns.get(skeleton)), row, ShardPattern::plus));
        List<ShardPattern> ranked = sums.entrySet().stream()
                .map(sum -> sum.getValue().named(sum.getKey()))
                .sorted(Comparator.comparingLong((ShardPattern row) -> -row.bytes())
                        .thenComparing(row -> String.valueOf(row.pattern())))
                .toList();
        return Stream.concat(
                ranked.stream().limit(LISTED), ranked.stream().skip(LISTED).reduce(ShardPattern::plus).stream());
    }
}
