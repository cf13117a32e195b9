package dev.rkshard.model.findings;

import dev.rkshard.model.keys.Text;
import org.jspecify.annotations.Nullable;

/**
 * Why a shard or slot carries too much.
 *
 * @param culprit the key, tag, pattern or channel to blame
 * @param culpritShare its part of the subject's load
 * @param slotShare the heaviest slot's part of it
 */
public record Diagnosis(
        Cause cause,
        @Nullable Text culprit,
        @Nullable Double culpritShare,
        @Nullable Integer slot,
        @Nullable Double slotShare,
        @Nullable Boolean movingSlotsHelps,
        @Nullable Boolean addingMastersHelps) {
    public static final Diagnosis UNKNOWN = new Diagnosis(Cause.UNKNOWN, null, null, null, null, null, null);

    /** What is to blame. */
    public enum Cause {
        BIG_KEY,
        HOT_KEY,
        WIDE_TAG,
        /** Unrelated keys that happen to hash alike. */
        SHARED_SLOT,
        SLOT_ASSIGNMENT,
        COSTLY_COMMAND,
        KEYLESS_COMMAND,
        HOT_CHANNEL,
        CONNECTIONS,
        REJECTED_CALLS,
        EXPIRY,
        EVICTION,
        /** Forks, replication, the append-only file, or messages between nodes. */
        BACKGROUND_WORK,
        CLIENT_BUFFERS,
        REPLICATION_BUFFERS,
        SCRIPT_CACHE,
        EXPIRED_KEYS,
        /** The load per key or slot could not be measured. */
        UNKNOWN
    }
}
