package dev.rkshard.survey;

import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.SlotStats;
import dev.rkshard.model.survey.Survey;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The slots in which a walk is likeliest to meet what is wrong, by a first sample. */
final class SuspiciousSlots {
    /** Times the mean slot of its shard. */
    private static final double HEAVY = 4;

    private static final int MOST_OF_A_SHARD = 50;

    private SuspiciousSlots() {}

    /** Those of hot keys, which are soon read, and then the heaviest. */
    static List<Integer> of(Survey sample) {
        Stream<Integer> hot =
                sample.keyspace().hotKeys().stream().map(KeyStats::slot).limit(MOST_OF_A_SHARD);
        Map<String, List<SlotStats>> byShard =
                sample.keyspace().slots().stream().collect(Collectors.groupingBy(SlotStats::shard));
        Stream<Integer> heavy = sample.shards().stream()
                .flatMap(shard -> byShard.getOrDefault(shard.shard(), List.of()).stream()
                        .filter(slot -> slot.weight()
                                > HEAVY
                                        * shard.weight()
                                        / Math.max(1, shard.slotRanges().size()))
                        .sorted(Comparator.comparingLong(slot -> -slot.weight()))
                        .limit(MOST_OF_A_SHARD)
                        .map(SlotStats::slot));
        return Stream.concat(hot, heavy).distinct().toList();
    }
}
