package dev.rkshard.cli.options;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import picocli.CommandLine;

/** Reads options' values in the units that people type. */
public final class QuantityConverters {
    private QuantityConverters() {}

    public static final class Bytes implements CommandLine.ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            return Units.parseBytes(text);
        }
    }

    public static final class Count implements CommandLine.ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            return Units.parseCount(text);
        }
    }

    public static final class Factor implements CommandLine.ITypeConverter<Double> {
        @Override
        public Double convert(String text) {
            return Units.parseFactor(text);
        }
    }

    /** Reads 25 or 25%. */
    public static final class Percent implements CommandLine.ITypeConverter<Double> {
        @Override
        public Double convert(String text) {
            return Units.parsePercent(text);
        }
    }

    public static final class Headroom implements CommandLine.ITypeConverter<Double> {
        @Override
        public Double convert(String text) {
            double percent = text.strip().matches("0+ *%?") ? 0 : Units.parsePercent(text);
            if (percent > 0 && percent < 1 && !text.contains("%")) {
                throw Failure.usage("Headroom is a percentage: write " + Units.decimal(100 * percent) + "%, or "
                        + text.strip() + "% if you mean that.");
            }
            return percent;
        }
    }
}
