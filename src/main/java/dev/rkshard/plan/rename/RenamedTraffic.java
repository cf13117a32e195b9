package dev.rkshard.plan.rename;

import dev.rkshard.model.keys.Slots;
import dev.rkshard.model.traffic.Traffic;
import dev.rkshard.plan.SlotLoads;
import java.util.stream.IntStream;

/**
 * Requests per slot before and after a rename. The sample of key uses says where requests go, and the slots' own rates
 * say how many there are: a request with several keys is several uses.
 */
final class RenamedTraffic {
    /** A slot with this many sampled uses speaks for itself. The others are pooled by master. */
    private static final int ENOUGH_USES = 20;

    final double[] before;
    final double[] after;

    private boolean anyRenamed;

    RenamedTraffic(SlotLoads loads, Traffic traffic, Renames renames) {
        before = loads.requests.clone();
        after = loads.requests.clone();
        int[] uses = new int[Slots.COUNT];
        traffic.requests().forEach(use -> uses[use.slot()]++);
        int[] pools = IntStream.range(0, Slots.COUNT)
                .map(slot -> uses[slot] >= ENOUGH_USES ? slot : Slots.COUNT + 1 + loads.owners[slot])
                .toArray();
        double[] rates = new double[Slots.COUNT + 1 + loads.masters.size()];
        double[] sampled = new double[rates.length];
        traffic.requests().forEach(use -> sampled[pools[use.slot()]] += use.perSec());
        for (int slot = 0; slot < Slots.COUNT; slot++) {
            if (sampled[pools[slot]] > 0) {
                rates[pools[slot]] += before[slot];
                before[slot] = 0;
                after[slot] = 0;
            }
        }
        for (Traffic.Request use : traffic.requests()) {
            int pool = pools[use.slot()];
            double rate = sampled[pool] > 0 ? use.perSec() * rates[pool] / sampled[pool] : 0;
            Renames.Renamed renamed = use.id().key().isAbbreviation()
                    ? null
                    : renames.apply(use.id().key());
            anyRenamed |= renamed != null;
            before[use.slot()] += rate;
            after[renamed == null ? use.slot() : renamed.name().slot()] += rate;
        }
    }

    /** Whether any sampled request was for a key that gets a new name. */
    boolean anyRenamed() {
        return anyRenamed;
    }
}
