package dev.rkshard.model.cluster;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Nameless;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What decides how much memory a value takes.
 *
 * @param product "redis" or "valkey"
 */
public record ServerBuild(
        @Nameless String product, @Nameless String version, boolean jemalloc) {
    private static final Pattern VERSION = Pattern.compile("(\\d{1,4})\\.(\\d{1,4})(?:\\.(\\d{1,4}))?");

    public boolean isValkey() {
        return product.equals("valkey");
    }

    /** Whether its version is this one, such as 7.4 or 8.2.7, or a later one. False if either is no version. */
    public boolean atLeast(String release) {
        return rank(release) >= 0 && rank(version) >= rank(release);
    }

    private static long rank(String version) {
        Matcher match = VERSION.matcher(version);
        return match.lookingAt()
                ? Long.parseLong(match.group(1)) * 100_000_000
                        + Long.parseLong(match.group(2)) * 10_000
                        + Long.parseLong(requireNonNullElse(match.group(3), "0"))
                : -1;
    }

    @Override
    public String toString() {
        return product + " " + version;
    }
}
