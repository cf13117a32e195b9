package dev.rkshard.rdb;

import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.traffic.Rates;
import dev.rkshard.model.traffic.Traffic;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Sums captured traffic by shard, which for dumps can be done only once they have been read. */
public final class CapturedShards {
    private CapturedShards() {}

    /** A shard that no capture has a request for stays unknown, rather than idle. */
    public static Traffic assign(Traffic traffic, List<ShardStats> shards) {
        Map<String, Traffic.Shard> loads = new LinkedHashMap<>();
        for (ShardStats shard : shards) {
            Rates rates = traffic.slots().entrySet().stream()
                    .filter(slot -> shard.slotRanges().contains(slot.getKey()))
                    .map(Map.Entry::getValue)
                    .reduce(Rates.ZERO, Rates::plus);
            if (rates.weight() > 0) {
                loads.put(shard.shard(), new Traffic.Shard(rates, null, true));
            }
        }
        return new Traffic(
                traffic.heat(),
                loads,
                traffic.slots(),
                traffic.slotUsage(),
                traffic.keys(),
                traffic.tags(),
                traffic.requests(),
                traffic.groups(),
                traffic.slowCommands());
    }
}
