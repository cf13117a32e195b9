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
 * @param bytes the collection's size
 * @param mostUnexplained where nothing else is known of an element, how much of {@code bytes} it may have to account for
 */
public record PageLimit(
        boolean isProved, @Nullable String danger, int mostPerPage, long length, long bytes, double mostUnexplained) {
    /** More than any server spends on an element beside its text. */
    private static final int ELEMENT_OVERHEAD = 128;

    private static final int STREAM_ENTRY_OVERHEAD = 16;

    public PageLimit {
        mostPerPage = Math.max(1, Math.min(ElementPager.MOST_PER_PAGE, mostPerPage));
    }

    /** The danger in the next page, which shows when the elements so far are much too small for the size of the whole. */
    @Nullable
    String dangerAfter(long elements, long theirBytes) {
        if (danger != null || isProved || elements < 3) {
            return danger;
        }
        double unexplained = bytes - length * ((double) theirBytes / elements + ELEMENT_OVERHEAD);
        return unexplained > Math.max(mostUnexplained, 0.75 * bytes) ? hiding(unexplained) : null;
    }

    /** MEMORY USAGE counts a stream's last node with any number of samples, so only the other entries tell its size. */
    @Nullable
    String dangerOfLastEntry(long bytesOfOthers) {
        double unexplained = (double) (bytes - bytesOfOthers - length * STREAM_ENTRY_OVERHEAD);
        return unexplained > mostUnexplained ? hiding(unexplained) : null;
    }

    /** The danger of a collection in which so many bytes may be in one element. */
    public static String hiding(double bytes) {
        return "One of its elements may take up to " + Units.bytes(bytes)
                + ", and a reply that large could stall the server or evict keys.";
    }
}
