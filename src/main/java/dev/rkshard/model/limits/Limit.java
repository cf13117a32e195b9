package dev.rkshard.model.limits;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import java.util.Locale;

/** Each threshold that rules judge by. Its {@link #optionName} is also its name in a config file. */
public enum Limit {
    MAX_HASH_FIELDS(Kind.COUNT, "5000", "A hash with more fields is big"),
    MAX_SET_MEMBERS(Kind.COUNT, "10000", "A set with more members is big"),
    MAX_ZSET_MEMBERS(Kind.COUNT, "10000", "A sorted set with more members is big"),
    MAX_LIST_ITEMS(Kind.COUNT, "10000", "A list with more items is big"),
    MAX_STREAM_ENTRIES(Kind.COUNT, "100000", "A stream with more entries is big"),
    MAX_STRING_BYTES(Kind.BYTES, "1MiB", "A longer string is big"),
    MAX_KEY_BYTES(Kind.BYTES, "10MiB", "Any key that takes more memory is big"),
    MAX_PENDING_ENTRIES(Kind.COUNT, "10000", "A stream may have this many stuck pending entries"),
    MAX_GROUP_LAG(Kind.COUNT, "10000", "A group may be this many entries behind"),
    MAX_IDLE_CONSUMERS(Kind.COUNT, "1000", "A stream may have this many dead consumers"),
    CRITICAL_FACTOR(Kind.FACTOR, "10", "A key this many times over a limit is critical"),
    CRITICAL_KEY_BYTES(Kind.BYTES, "10MiB", "A smaller key is never critical for its size"),
    MAX_SLOT_SHARE(Kind.PERCENT, "10", "A slot with this share of an even shard is skewed"),
    MAX_SHARD_RATIO(Kind.FACTOR, "1.25", "A shard with this many times an even shard is skewed"),
    MIN_SKEW_BYTES(Kind.BYTES, "16MiB", "Less excess memory is no skew"),
    MIN_SKEW_OPS(Kind.COUNT, "1000", "Fewer excess requests a second are no skew"),
    MIN_SKEW_BANDWIDTH(Kind.BYTES, "10MiB", "Less excess network traffic a second is no skew"),
    MAX_CPU_GAP(Kind.PERCENT, "15", "A shard with this many points of CPU over the others is skewed"),
    BUSY_CPU(Kind.PERCENT, "25", "Any node's CPU is explained from this use"),
    MIN_CAUSE_CPU(Kind.PERCENT, "10", "What takes this many points of such a node is a finding"),
    CRITICAL_MEMORY(Kind.PERCENT, "80", "Skew is critical past this share of maxmemory, and pressure begins"),
    FULL_MEMORY(Kind.PERCENT, "95", "Pressure is critical from this share of maxmemory"),
    MAX_MEMORY_PART(Kind.PERCENT, "20", "What is no key and takes this share of a node's memory is a finding"),
    MIN_MEMORY_PART(Kind.BYTES, "16MiB", "Less of it is none"),
    CRITICAL_CPU(Kind.PERCENT, "80", "Skew and heat are critical past this CPU use"),
    MAX_KEY_OPS(Kind.COUNT, "5000", "A key with this many requests a second is hot"),
    MAX_KEY_SHARE(Kind.PERCENT, "30", "So is one with this share of its shard's requests"),
    MIN_HOT_OPS(Kind.COUNT, "500", "The share counts from this many requests a second"),
    MAX_KEY_BANDWIDTH(Kind.BYTES, "10MiB", "So is one whose whole reads cost this much a second"),
    GROWTH(Kind.FACTOR, "2", "Growth to plan for");

    /** How a value is typed. */
    public enum Kind {
        COUNT,
        BYTES,
        PERCENT,
        FACTOR
    }

    private final Kind kind;
    private final String defaultText;
    private final String description;

    Limit(Kind kind, String defaultText, String description) {
        this.kind = kind;
        this.defaultText = defaultText;
        this.description = description;
    }

    public Kind kind() {
        return kind;
    }

    public String defaultText() {
        return defaultText;
    }

    public String description() {
        return description;
    }

    /** For example {@code max-hash-fields}. */
    public String optionName() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public double parse(String text) {
        double value =
                switch (kind) {
                    case COUNT -> (double) Units.parseCount(text);
                    case BYTES -> (double) Units.parseBytes(text);
                    case PERCENT -> Units.parsePercent(text);
                    case FACTOR -> Units.parseFactor(text);
                };
        // Sizes are divided by the maximums.
        if (value == 0 && name().startsWith("MAX_")) {
            throw Failure.usage(optionName() + " must be above 0.");
        }
        return value;
    }

    @Override
    public String toString() {
        return optionName();
    }
}
