package dev.rkshard.model.keys;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One consumer group of a stream. Null is "not known".
 *
 * @param pending entries that it was given and has not acknowledged
 * @param stalePending how many of those, at least, were last delivered {@link #STALE} ago or more
 * @param read how many entries it has ever been given
 * @param unread entries of the stream that it has not been given yet
 * @param idleConsumers consumers that have not been seen for {@link #IDLE}
 * @param idleSeconds since any of its consumers was seen
 * @param topConsumer the one that holds most of the pending entries
 */
public record StreamGroup(
        Label name,
        long pending,
        @Nullable Long stalePending,
        @Nullable Long read,
        @Nullable Long unread,
        long consumers,
        @Nullable Long idleConsumers,
        @Nullable Long idleSeconds,
        @Nullable Label topConsumer) {
    public static final Duration STALE = Duration.ofMinutes(10);
    public static final Duration IDLE = Duration.ofHours(1);

    /** A consumer that acknowledges holds one batch at a time, and batches are seldom larger. */
    private static final int LARGEST_BATCH = 5000;

    /** The pending entries that work in progress does not explain, in a stream of so many entries. */
    public long stuck(long entries) {
        boolean neverAcknowledges = read != null && read > 0 && pending >= 0.9 * read;
        boolean outlivedTheirEntries = pending > entries;
        return neverAcknowledges || outlivedTheirEntries || pending > LARGEST_BATCH * consumers
                ? pending
                : requireNonNullElse(stalePending, 0L);
    }

    /** The unread entries, if nobody reads or they are most of the stream. */
    public long behind(long entries) {
        return unread != null && (isDeserted() || 2 * unread >= entries) ? unread : 0;
    }

    public boolean isDeserted() {
        return consumers == 0 || (idleSeconds != null && idleSeconds >= STALE.toSeconds());
    }
}
