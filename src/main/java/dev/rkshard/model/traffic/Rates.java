package dev.rkshard.model.traffic;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/**
 * The traffic of a key, tag, pattern, slot or shard. Null is "not measured".
 *
 * @param opsError the 95% sampling error of {@code opsPerSec}
 * @param slowCommands SLOWLOG entries of the window
 * @param cpuPercent of one core: all that its master is charged for it, network included
 */
public record Rates(
        @Nullable Double opsPerSec,
        @Nullable Double opsError,
        @Nullable Double readsPerSec,
        @Nullable Double writesPerSec,
        @Nullable Double writeBytesPerSec,
        @Nullable Long slowCommands,
        @Nullable Double cpuPercent) {
    public static final Rates UNKNOWN = new Rates(null, null, null, null, null, null);
    public static final Rates ZERO = new Rates(0.0, 0.0, 0.0, 0.0, 0.0, null, 0.0);

    /** Requests that have not been charged yet. */
    public Rates(
            @Nullable Double opsPerSec,
            @Nullable Double opsError,
            @Nullable Double readsPerSec,
            @Nullable Double writesPerSec,
            @Nullable Double writeBytesPerSec,
            @Nullable Long slowCommands) {
        this(opsPerSec, opsError, readsPerSec, writesPerSec, writeBytesPerSec, slowCommands, null);
    }

    /** For ranking and sums only: an unknown rate weighs nothing. */
    public double weight() {
        return opsPerSec == null ? 0 : opsPerSec;
    }

    /** Adds independent samples. Unknown plus anything is unknown, but slow commands are those of the logs that were read. */
    public Rates plus(Rates other) {
        Double error = opsError == null || other.opsError == null
                ? null
                : Double.valueOf(Math.hypot(opsError, other.opsError));
        Long slow = slowCommands == null
                ? other.slowCommands
                : Long.valueOf(slowCommands + requireNonNullElse(other.slowCommands, 0L));
        return new Rates(
                sum(opsPerSec, other.opsPerSec),
                error,
                sum(readsPerSec, other.readsPerSec),
                sum(writesPerSec, other.writesPerSec),
                sum(writeBytesPerSec, other.writeBytesPerSec),
                slow,
                sum(cpuPercent, other.cpuPercent));
    }

    public Rates withSlowCommands(@Nullable Long count) {
        return new Rates(opsPerSec, opsError, readsPerSec, writesPerSec, writeBytesPerSec, count, cpuPercent);
    }

    public Rates withCpu(@Nullable Double percent) {
        return new Rates(opsPerSec, opsError, readsPerSec, writesPerSec, writeBytesPerSec, slowCommands, percent);
    }

    private static @Nullable Double sum(@Nullable Double a, @Nullable Double b) {
        return a == null || b == null ? null : Double.valueOf(a + b);
    }
}
