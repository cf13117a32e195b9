package dev.rkshard.model.cluster;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What decides how much memory a value takes.
 *
 * @param product "redis" or "valkey"
 */
public record ServerBuild(String product, String version, boolean jemalloc) {
    public boolean isValkey() {
        return product.equals("valkey");
    }

    public boolean atLeast(int major, int minor) {
        Matcher match = Pattern.compile("(\\d{1,4})\\.(\\d{1,4}).*").matcher(version);
        return match.matches()
                && Integer.parseInt(match.group(1)) * 10_000 + Integer.parseInt(match.group(2))
                        >= major * 10_000 + minor;
    }

    @Override
    public String toString() {
        return product + " " + version;
    }
}
