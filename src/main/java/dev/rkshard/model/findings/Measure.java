package dev.rkshard.model.findings;

import dev.rkshard.base.Units;
import org.jspecify.annotations.Nullable;

/**
 * A finding's evidence in numbers.
 *
 * @param keys how many keys the finding covers
 */
public record Measure(
        double value,
        @Nullable Double limit,
        Unit unit,
        @Nullable Long keys) {
    /** What a value counts. */
    public enum Unit {
        BYTES(false),
        ELEMENTS(false),
        KEYS(false),
        OPS_PER_SEC(true),
        BYTES_PER_SEC(true),
        CPU_PERCENT(true),
        MAXMEMORY_PERCENT(false),
        LFU(true);

        private final boolean traffic;

        Unit(boolean traffic) {
            this.traffic = traffic;
        }

        /** For example "5,000 elements". */
        public String show(double value) {
            return switch (this) {
                case BYTES -> Units.bytes(value);
                case ELEMENTS -> Units.count(Math.round(value), "element");
                case KEYS -> Units.count(Math.round(value), "key");
                case OPS_PER_SEC -> Units.rate(value) + " requests/s";
                case BYTES_PER_SEC -> Units.bytes(value) + "/s";
                case CPU_PERCENT -> Units.percent(value / 100) + " CPU";
                case MAXMEMORY_PERCENT -> Units.percent(value / 100) + " of maxmemory";
                case LFU -> "LFU " + Units.count(value);
            };
        }
    }

    /** Traffic differs from run to run even when the data does not. */
    public boolean isTraffic() {
        return unit.traffic;
    }

    public String shownValue() {
        return unit.show(value);
    }
}
