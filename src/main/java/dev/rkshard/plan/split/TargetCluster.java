package dev.rkshard.plan.split;

import dev.rkshard.base.Failure;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.survey.ShardStats;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The cluster that a split is planned on.
 *
 * @param clusterMode false for a standalone server
 * @param gaps what the masters' figures lack
 * @param sampled whether their bytes are estimated from a sample of keys
 */
public record TargetCluster(
        boolean clusterMode, List<Master> masters, List<String> nodeIds, List<String> gaps, boolean sampled) {
    /** One master and what it carries now. */
    public record Master(
            String name,
            SlotSet slots,
            @Nullable Long bytes,
            @Nullable Double opsPerSec,
            @Nullable Double cpuPercent,
            ShardStats.Server server) {}

    /** The index of the slot's master, or -1. */
    public int ownerOf(int slot) {
        for (int i = 0; i < masters.size(); i++) {
            if (masters.get(i).slots().contains(slot)) {
                return i;
            }
        }
        return -1;
    }

    public Master masterOf(KeyName key) {
        int owner = ownerOf(key.slot());
        if (owner < 0) {
            throw Failure.access("No master owns slot " + key.slot() + ", the slot of " + key.abbreviated() + ".");
        }
        return masters.get(owner);
    }
}
