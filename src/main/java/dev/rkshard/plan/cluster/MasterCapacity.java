package dev.rkshard.plan.cluster;

import dev.rkshard.base.Failure;
import org.jspecify.annotations.Nullable;

/**
 * What to size a cluster for.
 *
 * @param memory a master's memory; null for the smallest maxmemory
 * @param opsPerSec the requests a second that saturate a master; null to estimate them from CPU use
 * @param headroomPercent the part of both that is to stay free
 * @param growth null for that of the survey's limits
 */
public record MasterCapacity(
        @Nullable Long memory,
        @Nullable Long opsPerSec,
        double headroomPercent,
        @Nullable Double growth) {
    public static final double DEFAULT_HEADROOM = 25;

    public MasterCapacity {
        if ((memory != null && memory <= 0) || (opsPerSec != null && opsPerSec <= 0)) {
            throw Failure.usage("--memory and --ops must be above 0.");
        }
        if (headroomPercent >= 100) {
            throw Failure.usage("--headroom must be below 100%.");
        }
    }

    /** The part of a capacity that may be used; infinite if it is unknown. */
    double usable(@Nullable Number capacity) {
        return capacity == null ? Double.POSITIVE_INFINITY : capacity.doubleValue() * (1 - headroomPercent / 100);
    }
}
