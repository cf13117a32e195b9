package dev.rkshard.model.traffic;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Nameless;
import dev.rkshard.base.Sentence;
import dev.rkshard.model.keys.KeyPattern;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where the traffic figures came from.
 *
 * @param measured whether any source could tell hot keys from cool ones
 * @param sources one entry for each source that was tried on each node
 * @param boundaries the key patterns that were seen in one atomic operation
 */
public record Heat(boolean measured, @Nullable Double windowSeconds, List<Source> sources, List<Boundary> boundaries) {
    public static final Heat NOT_MEASURED = new Heat(false, null, List.of(), List.of());

    /** A kind of source, what a sentence calls it, and the figures that it gives. */
    public enum Kind {
        MONITOR("MONITOR", "request rates and CPU of keys, tags, patterns, slots and clients"),
        MONITOR_LOG("The MONITOR capture", "request rates of keys, tags, patterns, slots and shards"),
        SLOT_STATS("CLUSTER SLOT-STATS", "CPU and network per slot"),
        HOTKEYS("HOTKEYS", "CPU and network of the costliest keys"),
        CLIENT_LIST("CLIENT LIST", "the names of clients"),
        COMMANDLOG("COMMANDLOG", "large replies"),
        LFU("LFU counters", "a ranking of keys"),
        SLOWLOG("SLOWLOG", "slow commands"),
        INFO("INFO", "each shard's CPU by command, and its requests, network and errors");

        private final String title;
        private final String figures;

        Kind(String title, String figures) {
            this.title = title;
            this.figures = figures;
        }

        public String title() {
            return title;
        }

        public String figures() {
            return figures;
        }
    }

    /**
     * One source on one node.
     *
     * @param requests how many requests it saw
     * @param sampledShare the part of the node's traffic that they were
     * @param note why it was not used, or what limits it
     */
    public record Source(
            Kind source,
            @Nameless String shard,
            @Nameless String node,
            boolean used,
            @Nullable Long requests,
            @Nullable Double sampledShare,
            @Sentence @Nullable String note) {
        public static Source used(Kind source, String shard, String node) {
            return new Source(source, shard, node, true, null, null, null);
        }

        public static Source unused(Kind source, String shard, String node, String why) {
            return new Source(source, shard, node, false, null, null, why);
        }
    }

    /**
     * Key patterns that one MULTI, script or multi-key command used together.
     *
     * @param operation "multi", "script" or the command's name
     * @param sameIds whether the keys of each such operation had the same values in their variable parts
     */
    public record Boundary(
            @Nameless String operation, List<KeyPattern> patterns, long observed, double perSec, boolean sameIds) {}

    /** How many requests were read key by key. */
    public long sampledRequests() {
        return sources.stream()
                .mapToLong(source -> source.used() ? requireNonNullElse(source.requests(), 0L) : 0)
                .sum();
    }
}
