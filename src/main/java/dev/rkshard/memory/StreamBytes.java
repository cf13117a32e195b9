package dev.rkshard.memory;

/**
 * The memory of a stream. MEMORY USAGE is up to seven times too high for one on some servers, and a third too low on others.
 *
 * @param groups the part that its consumer groups take
 * @param corrected false if {@code all} is the server's own figure
 */
public record StreamBytes(long all, long groups, boolean corrected) {
    /** A smaller stream is not worth a command, and keeps the server's figure. */
    public static final long NOTABLE = 16 * 1024;

    /** No estimate is better than this. */
    private static final double PRECISION = 0.02;

    static StreamBytes of(Footprint all, double groups) {
        boolean corrected =
                all.charged() >= NOTABLE && Math.abs(all.real() - all.charged()) > PRECISION * all.charged();
        long bytes = Math.round(corrected ? all.real() : all.charged());
        return new StreamBytes(bytes, Math.min(bytes, Math.round(groups)), corrected);
    }
}
