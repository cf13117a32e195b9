package dev.rkshard.model.keys;

import dev.rkshard.base.Units;
import java.util.function.Function;

/** What may be known of one key besides its size and rates. Each is a field of the key in JSON, and a line in the shell. */
public enum Figure {
    /** Reads that return the whole value, such as GET and HGETALL. */
    WHOLE_READS_PER_SEC("wholeReadsPerSec", "Read whole", true, perSec -> Units.rate(perSec) + " times a second"),
    /** The part of its CPU that is spent inside commands. */
    COMMAND_PERCENT("commandPercent", "In commands", false, percent -> Units.percent(percent / 100) + " CPU"),
    /** In its busiest second, where the sample can tell that from its mean. */
    PEAK_OPS_PER_SEC("peakOpsPerSec", "Peak", true, perSec -> Units.rate(perSec) + " requests a second"),
    /** The LFU counter: a rank, not a rate. */
    LFU("lfu", "LFU", false, Units::count),
    /** Known only for a key that is over a limit, and that no library owns. */
    SUGGESTED_SHARDS("suggestedShards", "Split into", false, pieces -> Units.count(pieces) + " pieces");

    private final String field;
    private final String label;
    private final boolean traffic;

    @SuppressWarnings("ImmutableEnumChecker")
    private final Function<Double, String> words;

    Figure(String field, String label, boolean traffic, Function<Double, String> words) {
        this.field = field;
        this.label = label;
        this.traffic = traffic;
        this.words = words;
    }

    public String field() {
        return field;
    }

    public String label() {
        return label;
    }

    /** Whether it is 0 for a key that nobody uses. */
    public boolean isTraffic() {
        return traffic;
    }

    public String show(double value) {
        return words.apply(value);
    }
}
