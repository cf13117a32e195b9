package dev.rkshard.model.findings;

import java.util.Locale;

/** The stable kinds of finding. */
public enum FindingCode {
    BIG_KEY,
    HOT_KEY,
    WIDE_TAG,
    IGNORED_TAG,
    SKEWED_SLOT,
    SKEWED_SHARD,
    BUSY_SHARD,
    STRANDED_KEYS,
    OVER_BUDGET,
    MISSING_TTL;

    /** For example {@code big-key}. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
