package dev.rkshard.heat;

import dev.rkshard.heat.cost.CostSheet;
import dev.rkshard.heat.cost.KeySizes;
import dev.rkshard.model.cost.Costs;
import dev.rkshard.model.cost.NodeCpu;
import dev.rkshard.model.keys.Figures;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.traffic.Rates;
import dev.rkshard.model.traffic.Traffic;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** What traffic costs, where no scan has given the keys' sizes and patterns. */
public record TrafficCosts(CostSheet sheet, Costs costs) {
    /** {@code shardOf} names the master that owns a slot. */
    public static TrafficCosts of(Traffic traffic, IntFunction<@Nullable String> shardOf) {
        CostSheet sheet = new CostSheet(traffic, KeySizes.NONE, shardOf);
        return new TrafficCosts(
                sheet,
                sheet.costs(
                        new TrafficPatterns(List.of(), sheet.names(false))::of,
                        new TrafficPatterns(List.of(), sheet.names(true))::of,
                        Set.of()));
    }

    public List<NodeCpu> nodes() {
        return sheet.nodes();
    }

    /** The key's rates with its CPU. */
    public Rates ofKey(String shard, KeyId id, Rates rates) {
        return sheet.charged(new KeyStats(
                        id.key(),
                        id.db(),
                        id.key().slot(),
                        shard,
                        null,
                        null,
                        KeySize.UNKNOWN,
                        rates,
                        Figures.NONE,
                        null))
                .rates();
    }
}
