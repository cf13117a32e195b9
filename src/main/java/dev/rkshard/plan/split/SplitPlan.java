package dev.rkshard.plan.split;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.model.keys.Slots;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How one key becomes many. This is a stored format: fields may be added, and none may change its meaning.
 *
 * @param id a checksum of all that decides where a member goes
 * @param remedy what the targets are; only {@link Remedy#PIECES} can be carried out by rkshard
 * @param naming null where there are no targets
 * @param nodeIds every node of the cluster, so that a failover leaves it recognisable
 * @param sampled whether the bytes in {@code masters} are estimated from a sample of keys
 * @param gaps what the figures in {@code masters} lack; empty exactly when {@code complete}
 * @param breaks what a split would do to the library that owns one of the keys
 */
public record SplitPlan(
        int schemaVersion,
        String kind,
        String id,
        Instant createdAt,
        KeyName key,
        int db,
        KeyType type,
        Remedy remedy,
        int shards,
        Routing routing,
        @Nullable Naming naming,
        Measured source,
        Sizing sizing,
        List<Target> targets,
        List<Companion> companions,
        List<Vector> testVectors,
        List<String> nodeIds,
        List<MasterLoad> masters,
        @Nullable Boolean sampled,
        boolean complete,
        List<String> gaps,
        List<String> warnings,
        @Nullable String breaks) {
    public static final int VERSION = 1;
    public static final String KIND = "split";
    public static final int MOST_SHARDS = Slots.COUNT;

    /** What fits the key. */
    public enum Remedy {
        /** The members of a hash, set or sorted set, each in one piece. */
        PIECES,
        /** Counters that add up to the key's value. */
        BUCKETS,
        /** It cannot be split by member. */
        ADVICE
    }

    /**
     * How the targets are named.
     *
     * @param template a name with {@code <n>} for the piece's number; null where the names follow no single template
     */
    public record Naming(@Nullable KeyPattern template, int firstNumber, int step) {}

    /**
     * The key as it was found.
     *
     * @param largestMemberBytes the longest member with its value
     * @param unfitMembers members without the id that the routing looks for
     */
    public record Measured(
            int slot,
            String shard,
            @Nullable Long elements,
            @Nullable Long bytes,
            @Nullable Double opsPerSec,
            @Nullable Double cpuPercent,
            @Nullable Long largestMemberBytes,
            @Nullable Long unfitMembers) {}

    /**
     * Where the count comes from.
     *
     * @param decidedBy the unit of the demand that set it, "minimum" or "given"
     * @param workings a line of arithmetic for each demand, the greatest first
     */
    public record Sizing(int suggested, double growth, String decidedBy, List<String> workings) {}

    /**
     * One new key.
     *
     * @param bytes an estimate of its MEMORY USAGE
     */
    public record Target(
            KeyName key,
            int slot,
            String shard,
            @Nullable Long elements,
            @Nullable Long bytes) {}

    /** A key that changes together with the planned one. Its target {@code i} shares the tag of the plan's target {@code i}. */
    public record Companion(KeyName key, KeyType type, Measured source, List<Target> targets) {}

    /** A made-up member and the index of its target. */
    public record Vector(KeyName member, int target) {}

    /** One master now, and once the old keys are gone. Bytes are sums of MEMORY USAGE, as in a report. */
    public record MasterLoad(
            String shard,
            int pieces,
            @Nullable Long bytesBefore,
            @Nullable Long bytesAfter,
            @Nullable Double opsPerSecBefore,
            @Nullable Double opsPerSecAfter,
            @Nullable Double cpuPercentBefore,
            @Nullable Double cpuPercentAfter) {}

    /** The planned key in the shape of a companion, then the companions. */
    public List<Companion> allKeys() {
        return Stream.concat(Stream.of(new Companion(key, type, source, targets)), companions.stream())
                .toList();
    }

    /** What {@code id} is, unless the file was edited. */
    public String expectedId() {
        return idOf(db, routing, shards, allKeys());
    }

    static String idOf(int db, Routing routing, int shards, List<Companion> keys) {
        // The hex of each name, since its text form depends on the Unicode tables of the JDK.
        Function<KeyName, String> hex = name -> HexFormat.of().formatHex(name.bytes());
        StringJoiner text = new StringJoiner(" ");
        text.add(db + " " + shards + " " + routing.hash().name() + " " + routing.divisor());
        if (routing.by() != null) {
            routing.by().literals().forEach(literal -> text.add(hex.apply(literal)));
            routing.by().parts().forEach(text::add);
        }
        for (Companion one : keys) {
            text.add("|").add(hex.apply(one.key())).add(one.type().name());
            one.targets().forEach(target -> text.add(hex.apply(target.key())));
        }
        return UUID.nameUUIDFromBytes(text.toString().getBytes(UTF_8)).toString();
    }
}
