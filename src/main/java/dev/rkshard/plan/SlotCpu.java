package dev.rkshard.plan;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.model.cost.Cost;
import dev.rkshard.model.cost.CpuPart;
import dev.rkshard.model.cost.NodeCpu;
import dev.rkshard.model.keys.Slots;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.SlotStats;
import dev.rkshard.model.survey.Survey;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The masters' CPU in percent of a core: what moves with each slot, and what stays. rkshard's own is left out. */
public final class SlotCpu {
    /** A slot or master with less is too cheap to be told from others. */
    public static final double LEAST_POINTS = 1;

    /** So many points come and go between two scans of the same traffic. */
    public static final double NOISE = 3;

    /** From this much, CPU that belongs to no slot is more than the error of a ledger. */
    public static final double NOTABLE_POINTS = 10;

    /**
     * The CPU of a master that belongs to no slot.
     *
     * @param mostly its largest part: a command, or a part of the ledger
     */
    public record Unslotted(String shard, double cpuPercent, String mostly) {
        public String sentence() {
            return shard + " spends " + Units.count(Math.round(cpuPercent), "point")
                    + " of CPU that belong to no slot (largest part: " + mostly + ").";
        }
    }

    public final double[] slots = new double[Slots.COUNT];

    /** By master. */
    public final List<Unslotted> unslotted = new ArrayList<>();

    /** Why it is not known for every slot, or null if it is. */
    public final @Nullable String gap;

    SlotCpu(Survey survey, List<ShardStats> masters) {
        gap = read(survey, masters);
    }

    /** What the master would use if rkshard were not there; null without a ledger. */
    public static @Nullable Double of(ShardStats master) {
        NodeCpu ledger = ledger(master);
        return ledger == null ? null : Math.max(0, ledger.percent() - ledger.percent(CpuPart.Kind.SAMPLING));
    }

    /** The most that any master with a ledger would use. */
    public static double busiest(List<ShardStats> masters) {
        return masters.stream()
                .mapToDouble(master -> requireNonNullElse(of(master), 0.0))
                .reduce(0, Math::max);
    }

    private static @Nullable NodeCpu ledger(ShardStats master) {
        return master.ledgers().stream().filter(NodeCpu::isMaster).findFirst().orElse(null);
    }

    private @Nullable String read(Survey survey, List<ShardStats> masters) {
        Map<String, List<SlotStats>> byMaster =
                survey.keyspace().slots().stream().collect(Collectors.groupingBy(SlotStats::shard));
        double calm = Math.max(LEAST_POINTS, SlotLoads.CALM_SHARE * busiest(masters));
        for (ShardStats master : masters) {
            NodeCpu ledger = ledger(master);
            if (ledger == null) {
                return master.cpuShare() == null
                        ? "the CPU of " + master.shard() + " was not measured"
                        : "the report does not say where the CPU of " + master.shard() + " goes";
            }
            List<SlotStats> own = byMaster.getOrDefault(master.shard(), List.of());
            List<Cost> costs = survey.costs().on(master.shard());
            double keyed = costs.stream()
                    .filter(cost -> !hasNoSlot(cost))
                    .mapToDouble(Cost::cpuPercent)
                    .sum();
            boolean heard = own.stream().allMatch(slot -> slot.rates().cpuPercent() != null);
            if ((!heard || own.isEmpty())
                    && keyed > calm
                    && !master.slotRanges().isEmpty()) {
                return "the requests of " + master.shard() + " were not sampled key by key";
            }
            double inSlots = 0;
            for (SlotStats slot : own) {
                slots[slot.slot()] = requireNonNullElse(slot.rates().cpuPercent(), keyed / own.size());
                inSlots += slots[slot.slot()];
            }
            unslotted.add(new Unslotted(
                    master.shard(), Math.max(0, requireNonNullElse(of(master), 0.0) - inSlots), mostly(ledger, costs)));
        }
        return null;
    }

    private static boolean hasNoSlot(Cost cost) {
        return cost.keyless() || "PUBLISH".equals(cost.command());
    }

    private static String mostly(NodeCpu ledger, List<Cost> costs) {
        Map<String, Double> parts = new TreeMap<>();
        costs.stream()
                .filter(SlotCpu::hasNoSlot)
                .forEach(cost -> parts.merge(
                        requireNonNullElse(cost.command(), "other commands"), cost.cpuPercent(), Double::sum));
        for (CpuPart part : ledger.cpuParts()) {
            if (!Set.of(CpuPart.Kind.COMMANDS, CpuPart.Kind.NETWORK, CpuPart.Kind.SAMPLING)
                    .contains(part.part())) {
                parts.put(part.part().toString(), part.percent());
            }
        }
        return parts.entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .orElse(CpuPart.Kind.UNEXPLAINED.toString());
    }

    public boolean isKnown() {
        return gap == null;
    }

    /** By master, what stays on it whatever moves. */
    public double[] staying() {
        return unslotted.stream().mapToDouble(Unslotted::cpuPercent).toArray();
    }

    /** The master with the most CPU that belongs to no slot, if that is notable. */
    public @Nullable Unslotted mostUnslotted() {
        return unslotted.stream()
                .filter(master -> isKnown() && master.cpuPercent() >= NOTABLE_POINTS)
                .max(Comparator.comparingDouble(Unslotted::cpuPercent))
                .orElse(null);
    }

    /** What every master would use if all were even. */
    public double mean(double[] perSlot) {
        return (SlotLoads.sum(perSlot) + SlotLoads.sum(staying())) / unslotted.size();
    }

    /** Whether the master is above the mean even without any slot. */
    public boolean isBeyondMoves(Unslotted master) {
        return master.cpuPercent() >= NOTABLE_POINTS && master.cpuPercent() > mean(slots) + NOISE;
    }

    /**
     * The least that slot moves should leave on the busiest master. One that no move can make even keeps up to its share of
     * the slots' CPU, since emptying it would cure nothing.
     *
     * @param inSlots by master, the sum of its slots
     */
    double floor(double[] perSlot, int[] owners, double[] inSlots) {
        double[] staying = staying();
        double least = SlotLoads.min(staying);
        int costliest = SlotLoads.heaviest(perSlot);
        double beside = owners[costliest] == SlotLoads.NO_OWNER ? least : staying[owners[costliest]];
        // A small remainder is as likely to follow the slot as to stay.
        double floor = perSlot[costliest] + (beside - least < NOTABLE_POINTS ? beside : least);
        double share = SlotLoads.sum(perSlot) / staying.length;
        for (int master = 0; master < staying.length; master++) {
            double kept = isBeyondMoves(unslotted.get(master)) ? Math.min(share, inSlots[master]) : 0;
            floor = Math.max(floor, staying[master] + kept);
        }
        return floor;
    }
}
