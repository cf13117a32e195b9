package dev.rkshard.base;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Sizes, counts and durations: as people type them, and as reports show them. */
public final class Units {
    public static final long KIB = 1024;
    public static final long MIB = 1024 * KIB;
    public static final long GIB = 1024 * MIB;
    /** What a report shows for a figure that was not measured. */
    public static final String UNKNOWN = "-";

    private static final Pattern QUANTITY = Pattern.compile(
            "([1-9]\\d{0,2}(?:,\\d{3}){1,5}|\\d[\\d_]{0,24}(?:\\.\\d{1,12})?|\\.\\d{1,12})\\s*([a-z%]*)");

    private Units() {}

    /** As in redis.conf: k, m and g are powers of 1000; kb, mb and gb (and KiB, MiB, GiB) of 1024. */
    public static long parseBytes(String text) {
        return Math.round(parse(text, "a size such as 512kb, 10MB or 1.5GiB", unit -> switch (unit) {
            case "", "b", "byte", "bytes" -> 1;
            case "k" -> 1e3;
            case "m" -> 1e6;
            case "g" -> 1e9;
            case "t" -> 1e12;
            case "kb", "kib", "ki" -> KIB;
            case "mb", "mib", "mi" -> MIB;
            case "gb", "gib", "gi" -> GIB;
            case "tb", "tib", "ti" -> 1024 * GIB;
            default -> Double.NaN;
        }));
    }

    public static long parseCount(String text) {
        String expected = "a whole number such as 5000 or 10k";
        double count = parse(text, expected, unit -> switch (unit) {
            case "" -> 1;
            case "k" -> 1e3;
            case "m" -> 1e6;
            default -> Double.NaN;
        });
        if (Math.abs(count - Math.rint(count)) > 1e-6) {
            throw notA(text, expected);
        }
        return Math.round(count);
    }

    /** A number without a unit is seconds. */
    public static Duration parseDuration(String text) {
        String expected = "a duration of up to ten years, such as 500ms, 90s, 5m or 2h";
        double seconds = 0;
        for (String part : text.strip().split("(?<=[a-zA-Z])\\s*(?=\\d)", -1)) {
            seconds += parse(part, expected, unit -> switch (unit) {
                case "ms" -> 1e-3;
                case "", "s", "sec", "secs", "second", "seconds" -> 1;
                case "m", "min", "mins", "minute", "minutes" -> 60;
                case "h", "hr", "hour", "hours" -> 3600;
                case "d", "day", "days" -> 86_400;
                default -> Double.NaN;
            });
        }
        if (seconds > 3650 * 86_400.0) {
            throw notA(text, expected);
        }
        return Duration.ofNanos(Math.round(seconds * 1e9));
    }

    /** Reads {@code 25} or {@code 25%} as 25. */
    public static double parsePercent(String text) {
        String expected = "a percentage above 0 and up to 100";
        double percent = parse(text, expected, unit -> unit.isEmpty() || unit.equals("%") ? 1 : Double.NaN);
        if (percent <= 0 || percent > 100) {
            throw notA(text, expected);
        }
        return percent;
    }

    /** Reads {@code 1.5} or {@code 1.5x}. */
    public static double parseFactor(String text) {
        String expected = "a factor from 1 to 1000, such as 2 or 1.25";
        double factor = parse(text, expected, unit -> unit.isEmpty() || unit.equals("x") ? 1 : Double.NaN);
        if (factor < 1 || factor > 1000) {
            throw notA(text, expected);
        }
        return factor;
    }

    private static double parse(String text, String expected, ToDoubleFunction<String> scaleOfUnit) {
        Matcher match = QUANTITY.matcher(text.strip().toLowerCase(Locale.ROOT));
        double value = match.matches()
                ? Double.parseDouble(match.group(1).replaceAll("[_,]", "")) * scaleOfUnit.applyAsDouble(match.group(2))
                : Double.NaN;
        if (Double.isNaN(value) || value > 1e18) {
            throw notA(text, expected);
        }
        return value;
    }

    private static Failure notA(String text, String expected) {
        return Failure.usage("'" + Printable.of(text) + "' is not " + expected + ".");
    }

    public static String bytes(@Nullable Number amount) {
        if (amount == null) {
            return UNKNOWN;
        }
        List<String> units = List.of("B", "KiB", "MiB", "GiB", "TiB");
        double value = amount.doubleValue();
        int unit = 0;
        while (Math.abs(value) >= 1000 && unit < units.size() - 1) {
            value /= 1024;
            unit++;
        }
        return String.format(
                Locale.ROOT, unit == 0 || Math.abs(value) >= 99.95 ? "%.0f %s" : "%.1f %s", value, units.get(unit));
    }

    public static String count(@Nullable Number amount) {
        return amount == null ? UNKNOWN : String.format(Locale.ROOT, "%,d", Math.round(amount.doubleValue()));
    }

    /** For example "1 key" or "2,000 keys". */
    public static String count(long amount, String noun) {
        return count(amount) + " " + noun + (amount == 1 ? "" : "s");
    }

    /** A rate per second, with a decimal where rounding would make it look like none. */
    public static String rate(@Nullable Double perSecond) {
        return perSecond != null && perSecond > 0 && perSecond < 9.95
                ? String.format(Locale.ROOT, "%.1f", perSecond)
                : count(perSecond);
    }

    /** Shows 0.25 as "25%". */
    public static String percent(@Nullable Double share) {
        if (share == null || !Double.isFinite(share)) {
            return UNKNOWN;
        }
        return share > 0 && share < 0.005 ? "<1%" : Math.round(share * 100) + "%";
    }

    /** At most two decimals, and no trailing zeros. */
    public static String decimal(double value) {
        return BigDecimal.valueOf(Math.round(value * 100), 2)
                .stripTrailingZeros()
                .toPlainString();
    }

    public static String duration(Duration time) {
        long seconds = time.toSeconds();
        if (seconds < 60) {
            return seconds < 1 ? time.toMillis() + "ms" : decimal(Math.round(time.toMillis() / 100.0) / 10.0) + "s";
        }
        if (seconds < 3600) {
            return seconds / 60 + "m" + (seconds % 60 == 0 ? "" : seconds % 60 + "s");
        }
        return seconds < 172_800
                ? seconds / 3600 + "h" + (seconds % 3600 < 60 ? "" : seconds % 3600 / 60 + "m")
                : seconds / 86_400 + "d";
    }
}
