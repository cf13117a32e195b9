package dev.rkshard.diff;

import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.Survey;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** One shard in two reports; a side is null if the shard was added or removed. */
record ShardPair(@Nullable ShardStats before, @Nullable ShardStats after) {
    /** Slots identify a shard across a failover, and its node or name across a resharding. */
    static List<ShardPair> of(Survey before, Survey after) {
        List<ShardStats> older = new ArrayList<>(before.shards());
        List<ShardStats> newer = new ArrayList<>(after.shards());
        List<ShardPair> pairs = new ArrayList<>();
        List<BiPredicate<ShardStats, ShardStats>> tests = List.of(
                (a, b) -> a.shard().equals(b.shard()) && a.slotRanges().equals(b.slotRanges()),
                (a, b) -> !a.slotRanges().isEmpty() && a.slotRanges().equals(b.slotRanges()),
                (a, b) -> a.shard().equals(b.shard())
                        || (a.server().nodeId() != null
                                && a.server().nodeId().equals(b.server().nodeId())),
                (a, b) -> 2 * a.slotRanges().intersection(b.slotRanges()).size()
                        > a.slotRanges().size());
        for (BiPredicate<ShardStats, ShardStats> same : tests) {
            for (ShardStats shard : List.copyOf(newer)) {
                older.stream().filter(old -> same.test(old, shard)).findFirst().ifPresent(old -> {
                    pairs.add(new ShardPair(old, shard));
                    older.remove(old);
                    newer.remove(shard);
                });
            }
        }
        newer.forEach(shard -> pairs.add(new ShardPair(null, shard)));
        older.forEach(shard -> pairs.add(new ShardPair(shard, null)));
        return pairs;
    }

    Diff.Shard growth() {
        Pair<ShardStats> sides = new Pair<>(before, after);
        String name = sides.latest().shard();
        return new Diff.Shard(
                name,
                before == null || before.shard().equals(name) ? null : before.shard(),
                before == null ? Diff.Presence.NEW : after == null ? Diff.Presence.GONE : Diff.Presence.BOTH,
                before == null || after == null || !before.slotRanges().equals(after.slotRanges()),
                sides.change(shard -> shard.status() == ShardStats.Status.COMPLETE ? shard.keys() : null),
                sides.change(shard -> shard.status() == ShardStats.Status.COMPLETE ? shard.bytes() : null),
                sides.change(shard -> shard.server().usedMemory()));
    }
}
