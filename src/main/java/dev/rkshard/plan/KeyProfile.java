package dev.rkshard.plan;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.KeySize;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One key in depth. It holds no value, and member names only if they were asked for.
 *
 * @param complete false if the walk stopped before the last element
 * @param size its {@code elements} are a string's bytes
 * @param idleSeconds before it was inspected; null under an LFU policy, as {@code lfu} is under any other
 * @param contents null for a type that has no elements to walk
 * @param neighbours null on a standalone server, or where the commands are denied
 */
public record KeyProfile(
        int schemaVersion,
        KeyName key,
        int db,
        int slot,
        @Nullable KeyName tag,
        String shard,
        boolean complete,
        KeySize size,
        @Nullable String encoding,
        @Nullable Long idleSeconds,
        @Nullable Long lfu,
        @Nullable Contents contents,
        @Nullable Neighbours neighbours,
        List<String> notes) {
    /** The note on a key for which {@code plan split} would be refused. */
    public static final String NEEDS_A_DUMP =
            "Not all of its members can be fetched safely, so plan a split from a dump, with plan split --rdb and --nodes.";

    /**
     * The elements that were walked. An element's size is the length of its name and value together.
     *
     * @param unpatterned elements whose names are in none of the {@code patterns}
     */
    public record Contents(
            long walked,
            long bytes,
            long smallest,
            long median,
            long p90,
            long p99,
            long largest,
            List<Band> distribution,
            List<Member> largestMembers,
            List<MemberPattern> patterns,
            long unpatterned) {}

    /** The elements of {@code fromBytes} to {@code toBytes}, both included. */
    public record Band(long fromBytes, long toBytes, long elements, long bytes) {}

    /**
     * One element.
     *
     * @param name a field, member or stream id; null unless names were asked for
     * @param index its place in a list or stream
     */
    public record Member(@Nullable KeyName name, @Nullable Long index, long bytes) {}

    /** One family of member names. */
    public record MemberPattern(KeyPattern pattern, long elements, long bytes) {}

    /**
     * The other keys in the slot.
     *
     * @param sampled how many of them were looked at
     * @param sharingTag how many of those have the same tag
     */
    public record Neighbours(long keys, int sampled, int sharingTag, List<Neighbour> largest) {}

    /** Another key in the slot; {@code bytes} is the server's estimate. */
    public record Neighbour(KeyName key, @Nullable Long bytes, boolean sharesTag) {}
}
