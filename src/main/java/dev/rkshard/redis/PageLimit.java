package dev.rkshard.redis;

import dev.rkshard.model.Units;
import org.jspecify.annotations.Nullable;

/**
 * How many of a collection's elements may be asked for at once. A reply is built whole in the server's memory, so one page
 * that meets a giant element evicts keys, or makes the server refuse writes.
 *
 * @param isProved whether every such page is known to be small; if not, the node at least has room for the worst one
 * @param danger why no value may be asked for at all, as a sentence; or null
 * @param length the collection's; {@link Long#MAX_VALUE} if unknown
 * @param bytesToExplain the collection's exact size, where nothing else is known of its elements; or 0
 */
public record PageLimit(boolean isProved, @Nullable String danger, int mostPerPage, long length, long bytesToExplain) {
    /** More than any server spends on an element beside its text. */
    private static final int ELEMENT_OVERHEAD = 128;

    private static final long GIANT_BYTES = 8 * Units.MIB;

    public PageLimit {
        mostPerPage = Math.max(1, Math.min(ElementPager.MOST_PER_PAGE, mostPerPage));
    }

    /** The danger in the next page, which shows when the elements so far are much too small for the size of the whole. */
    @Nullable
    String dangerAfter(long elements, long bytes) {
        if (danger != null || elements < 3) {
            return danger;
        }
        double unexplained = bytesToExplain - length * ((double) bytes / elements + ELEMENT_OVERHEAD);
        return unexplained > Math.max((double) GIANT_BYTES, 0.75 * bytesToExplain) ? hiding(unexplained) : null;
    }

    /** The danger of a collection in which so many bytes may be in one element. */
    public static String hiding(double bytes) {
        return "One of its elements may take up to " + Units.bytes(bytes)
                + ", and a reply that large could stall the server or evict keys.";
    }
}
