package dev.rkshard.plan.split;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.limits.PieceCount;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.Collectors;

/** Says where a split falls short of what it is for. */
record SplitWarnings(SplitRequest request, TargetCluster cluster) {
    List<String> about(List<SplitPlan.Companion> keys, PieceCount count) {
        List<String> warnings = new ArrayList<>();
        SplitPlan.Companion main = keys.get(0);
        int shards = main.targets().size();
        if (request.shards() == null && count.pieces() > shards) {
            warnings.add("The limits call for " + Units.count(count.pieces()) + " pieces, but a plan has at most "
                    + Units.count(shards) + ".");
        }
        if (request.shards() == null && !count.isNeeded()) {
            warnings.add(
                    "One key would stay within every limit, as far as it was measured. Split it only to spread its load.");
        }
        if (request.shards() != null
                && !count.demands().isEmpty()
                && count.demands().get(0).amount() * count.growth()
                        > count.demands().get(0).limit() * shards) {
            warnings.add("The given count is too low for the limits: " + count.arithmetic() + ".");
        }
        keys.stream().filter(key -> key.type().isSplittable()).forEach(key -> members(key, warnings));
        if (main.type().isSplittable() && requireNonNullElse(main.source().elements(), 0L) < shards) {
            warnings.add("There are fewer members than pieces. A member's requests all go to one piece, so a hot "
                    + "counter inside this key needs a key of its own, spread over write buckets.");
        }
        placement(main, warnings);
        if (main.type().isSplittable()) {
            eviction(warnings);
        }
        if (cluster.nodeIds().isEmpty() && main.type().isSplittable()) {
            warnings.add(
                    "These dumps do not name their cluster, so split will not carry this plan out. For that, plan with --nodes or on the running cluster.");
        }
        return warnings;
    }

    private void eviction(List<String> warnings) {
        for (TargetCluster.Master master : cluster.masters()) {
            if (master.server().mayEvict(true)) {
                warnings.add(
                        master.name() + " evicts under " + master.server().evictionPolicy()
                                + (master.server().mayEvict(false) ? "" : " keys that have a TTL")
                                + ". One key is evicted whole, but pieces would go one by one, unnoticed. Split such a key only if it is a cache.");
                return;
            }
        }
    }

    private void members(SplitPlan.Companion key, List<String> warnings) {
        KeyName name = key.key().abbreviated();
        long largestMember = requireNonNullElse(key.source().largestMemberBytes(), 0L);
        double byteLimit = request.limits().get(Limit.MAX_KEY_BYTES);
        SplitPlan.Target worst =
                Collections.max(key.targets(), Comparator.comparingDouble(target -> excess(key, target)));
        if (largestMember > byteLimit) {
            warnings.add("One member of " + name + " takes " + Units.bytes(largestMember) + ", over the limit of "
                    + Units.bytes(byteLimit)
                    + " for a whole key, and defeats any count. Shrink it or move it out first.");
        } else if (excess(key, worst) * request.limits().get(Limit.GROWTH) > 1) {
            warnings.add("The largest piece of " + name + " (" + Units.count(worst.elements()) + " "
                    + key.type().elementNoun() + ", about " + Units.bytes(worst.bytes()) + ") is over a limit "
                    + (excess(key, worst) > 1 ? "from the start" : "after growth") + ". Split it into more --shards"
                    + (request.routing().by() == null ? "." : ", or an id that fewer members share."));
        }
        long unfit = requireNonNullElse(key.source().unfitMembers(), 0L);
        if (unfit > 0) {
            warnings.add(Units.count(unfit, "member") + " of " + name + " had no "
                    + (request.routing().hash() == Routing.Hash.MODULO ? "decimal " : "")
                    + "id where the routing looks for one, and went by CRC-32 instead.");
        }
    }

    private double excess(SplitPlan.Companion key, SplitPlan.Target target) {
        return request.limits().excess(new KeySize(key.type(), target.bytes(), false, target.elements(), null));
    }

    private void placement(SplitPlan.Companion key, List<String> warnings) {
        if (!cluster.clusterMode()) {
            warnings.add("This is a standalone server: the pieces are smaller keys, but all stay on it.");
            return;
        }
        Map<String, Long> pieces =
                key.targets().stream().collect(Collectors.groupingBy(SplitPlan.Target::shard, Collectors.counting()));
        LongSummaryStatistics counts = cluster.masters().stream()
                .filter(master -> !master.slots().isEmpty())
                .mapToLong(master -> pieces.getOrDefault(master.name(), 0L))
                .summaryStatistics();
        String hint = request.template() == null || new PieceNameTemplate(request.template()).isSalted()
                ? ""
                : " Put <salt> into the tag of --name, and the planner will choose better.";
        if (counts.getMax() - counts.getMin() > 1) {
            warnings.add("These names give one master " + counts.getMax() + " pieces and another " + counts.getMin()
                    + "." + hint);
        }
        if (key.targets().size() > 1
                && key.targets().stream()
                        .anyMatch(target -> target.slot() == key.source().slot())) {
            warnings.add("A piece stays in the key's own slot." + hint);
        }
    }
}
