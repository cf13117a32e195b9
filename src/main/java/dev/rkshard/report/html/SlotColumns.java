package dev.rkshard.report.html;

import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.keys.Slots;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.SlotStats;
import dev.rkshard.model.survey.Survey;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A figure for each of the 16,384 slots. An empty slot has 0, and one that was not measured has null.
 *
 * @param owner the index of its shard in the survey, or -1
 */
@SuppressWarnings("ArrayRecordComponent") // Only ever filled and written out, never compared.
record SlotColumns(
        int[] owner,
        @Nullable Long[] keys,
        @Nullable Long[] bytes,
        @Nullable Long[] largestKeyBytes,
        @Nullable Double[] requests) {
    static SlotColumns of(Survey survey) {
        SlotColumns columns = new SlotColumns(
                new int[Slots.COUNT],
                new Long[Slots.COUNT],
                new Long[Slots.COUNT],
                new Long[Slots.COUNT],
                new Double[Slots.COUNT]);
        Arrays.fill(columns.owner, -1);
        Set<String> sampled = survey.keyspace().slots().stream()
                .filter(slot -> slot.rates().opsPerSec() != null)
                .map(SlotStats::shard)
                .collect(Collectors.toSet());
        Map<String, Integer> indexes = new HashMap<>();
        for (int i = 0; i < survey.shards().size(); i++) {
            ShardStats shard = survey.shards().get(i);
            indexes.put(shard.shard(), i);
            columns.assign(shard, i, survey.scope().slots(), sampled.contains(shard.shard()));
        }
        for (SlotStats slot : survey.keyspace().slots()) {
            columns.owner[slot.slot()] = indexes.getOrDefault(slot.shard(), -1);
            columns.keys[slot.slot()] = slot.keys();
            columns.bytes[slot.slot()] = slot.bytes();
            columns.largestKeyBytes[slot.slot()] = slot.largestKeyBytes();
            columns.requests[slot.slot()] = slot.rates().opsPerSec();
        }
        return columns;
    }

    /** A survey lists no empty slots, so these are empty wherever it looked. */
    private void assign(ShardStats shard, int index, SlotSet scope, boolean sampled) {
        boolean complete = shard.status() == ShardStats.Status.COMPLETE;
        shard.slotRanges().stream().forEach(slot -> owner[slot] = index);
        shard.slotRanges().intersection(scope).stream().forEach(slot -> {
            keys[slot] = complete ? 0L : null;
            bytes[slot] = complete && shard.bytes() != null ? 0L : null;
            requests[slot] = sampled ? 0.0 : null;
        });
    }
}
