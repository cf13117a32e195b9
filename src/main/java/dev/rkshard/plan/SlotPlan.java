package dev.rkshard.plan;

import dev.rkshard.model.KeyName;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Slot moves, in the order in which to make them.
 *
 * @param reached whether the heaviest master ends within the tolerance of the best possible, in all that is evened out
 * @param unfixable the slots that keep the cluster uneven whatever moves
 */
public record SlotPlan(
        int schemaVersion,
        String kind,
        Instant scannedAt,
        Balance by,
        boolean reached,
        long movedBytes,
        long movedKeys,
        long maxKeyBytes,
        List<String> notes,
        List<Outcome.Master> shards,
        Outcome.Change bytes,
        Outcome.@Nullable Change requests,
        List<Unfixable> unfixable,
        List<Move> moves) {

    /** One slot changing masters. */
    public record Move(
            int slot,
            String from,
            String to,
            long bytes,
            long keys,
            long largestKeyBytes,
            @Nullable Double opsPerSec) {}

    /** Why moving a slot is no remedy. */
    public enum Reason {
        /** It holds more than an even master would. */
        TOO_HEAVY,
        /** It takes more requests than an even master would. */
        TOO_BUSY,
        /** Migrating its largest key would stall both masters. */
        KEY_TOO_LARGE
    }

    /**
     * A slot that needs another remedy.
     *
     * @param key the key to blame, if one is
     * @param tag else the tag to blame, if one is
     */
    public record Unfixable(
            int slot,
            String shard,
            Reason reason,
            long bytes,
            long largestKeyBytes,
            @Nullable Double opsPerSec,
            @Nullable KeyName key,
            @Nullable KeyName tag) {}

    public Outcome outcome() {
        return new Outcome(shards, bytes, requests);
    }
}
