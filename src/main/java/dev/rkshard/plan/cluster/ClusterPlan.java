package dev.rkshard.plan.cluster;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.plan.SlotCpu;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How many masters the data and traffic call for.
 *
 * @param masters null if no capacity is known, or if no count is enough
 * @param mastersIfEven the count that would do if no slot stood out
 * @param memoryPerMaster null if unknown
 * @param opsPerMaster null if unknown, if traffic is, or if CPU is judged instead
 * @param opsPerMasterEstimated whether that was worked out from CPU use rather than given
 * @param cpuJudged whether the slots' CPU has to fit
 * @param cpuPercent of the busiest master today; null unless it is known for every slot
 * @param unslotted the master with the most CPU that no number of masters can spread, if that is notable
 */
public record ClusterPlan(
        int schemaVersion,
        String kind,
        Instant scannedAt,
        int currentMasters,
        @Nullable Integer masters,
        @Nullable Integer mastersIfEven,
        Decider decidedBy,
        @Nullable Long memoryPerMaster,
        @Nullable Double opsPerMaster,
        boolean opsPerMasterEstimated,
        boolean cpuJudged,
        double headroomPercent,
        double growth,
        long bytes,
        @Nullable Double opsPerSec,
        @Nullable Double cpuPercent,
        SlotCpu.@Nullable Unslotted unslotted,
        @Nullable Plateau memoryPlateau,
        @Nullable Plateau requestsPlateau,
        @Nullable Plateau cpuPlateau,
        List<String> notes,
        List<Candidate> candidates) {

    /** What settled the count. */
    public enum Decider {
        MEMORY,
        REQUESTS,
        CPU,
        /** A cluster needs three masters to fail over. */
        MINIMUM,
        /** One slot is more than a master can take. */
        ONE_SLOT,
        /** Even the largest cluster is too small. */
        MAXIMUM,
        NO_CAPACITY_KNOWN
    }

    /**
     * The count from which more masters stop helping, because the heaviest one has little but this slot.
     *
     * @param load the slot's memory, requests a second or CPU, after growth
     * @param fits null if the capacity is unknown
     */
    public record Plateau(
            int masters, int slot, double load, @Nullable Boolean fits) {}

    /**
     * The heaviest master of a cluster of this many, with its slots balanced.
     *
     * @param bytes its keys, as they are today
     * @param bytesInEqualRanges the same if the masters got equal ranges of slots instead, as in a new cluster
     * @param memory what it would use after growth, overhead included
     * @param opsPerSec the busiest master's requests after growth
     * @param slotCpuPercent the most CPU in the slots of a master after growth, which is what has to fit
     * @param cpuPercent that, with the most that a master spends outside slots today
     * @param fits null if no capacity is known
     */
    public record Candidate(
            int masters,
            long bytes,
            long bytesInEqualRanges,
            long memory,
            @Nullable Double opsPerSec,
            @Nullable Double slotCpuPercent,
            @Nullable Double cpuPercent,
            @Nullable Boolean fits) {}

    /** The suggestion, without the name of any key or tag. */
    public String summary() {
        return count() + beyondMasters(unslotted);
    }

    static String beyondMasters(SlotCpu.@Nullable Unslotted master) {
        return master == null ? "" : " " + master.sentence() + " More masters cannot spread that.";
    }

    private String count() {
        String terms =
                " at " + Units.decimal(growth) + "x growth with " + Units.decimal(headroomPercent) + "% headroom";
        String enough = Units.count(requireNonNullElse(masters, 0), "master") + " (now " + currentMasters + ")";
        return switch (decidedBy) {
            case MEMORY -> enough + " for memory" + terms + ", if slots are balanced.";
            case REQUESTS -> enough + " for requests" + terms + ", if slots are balanced.";
            case CPU -> enough + " for CPU" + terms + ", if slots are balanced.";
            case MINIMUM ->
                enough + ", the smallest cluster, have enough " + judged() + terms + ", if slots are balanced.";
            case ONE_SLOT -> "No number of masters is enough" + terms + ": " + overflow();
            case MAXIMUM ->
                "Even " + Units.count(ClusterPlanner.MOST_MASTERS) + " masters of this size are too few" + terms + ".";
            case NO_CAPACITY_KNOWN ->
                "The number of masters depends on their size: there is no maxmemory, so give --memory or --ops.";
        };
    }

    private String judged() {
        String cpu = unslotted == null ? "CPU" : "CPU for their slots";
        return opsPerMaster == null && !cpuJudged ? "memory" : memoryPerMaster == null ? cpu : "memory and " + cpu;
    }

    private String overflow() {
        String once = " Once its cause is mended, " + Units.count(mastersIfEven) + " would do.";
        if (memoryPlateau != null && Boolean.FALSE.equals(memoryPlateau.fits())) {
            return "slot " + memoryPlateau.slot() + " alone would need " + Units.bytes(memoryPlateau.load()) + "."
                    + once;
        }
        if (cpuPlateau != null && Boolean.FALSE.equals(cpuPlateau.fits())) {
            return "slot " + cpuPlateau.slot() + " alone would take " + Units.percent(cpuPlateau.load() / 100)
                    + " of a core. Mend its cause first.";
        }
        Plateau busiest = requireNonNull(requestsPlateau);
        return "slot " + busiest.slot() + " alone would take " + Units.rate(busiest.load()) + " requests a second."
                + once;
    }
}
