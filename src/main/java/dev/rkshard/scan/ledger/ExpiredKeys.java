package dev.rkshard.scan.ledger;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.redis.ServerInfo;
import org.jspecify.annotations.Nullable;

/**
 * The keys that had expired when a walk began, and still held memory. SCAN returns none of them: a master frees them, and a
 * replica hides them.
 *
 * @param bytes what was freed; null on a replica
 */
public record ExpiredKeys(long keys, @Nullable Long bytes) {

    /** From the walked node's INFO before and after, and the number of keys that SCAN returned. */
    public static ExpiredKeys of(ServerInfo before, ServerInfo after, long seen) {
        if (after.isReplica()) {
            return new ExpiredKeys(Math.max(0, Math.min(before.keys(), after.keys()) - seen), null);
        }
        // Of the keys that come or go during a walk it sees about half, so they cancel.
        long unseen = before.keys() + after.keys() - 2 * seen;
        long expired = Math.round(requireNonNullElse(after.number("expired_keys"), 0.0)
                - requireNonNullElse(before.number("expired_keys"), 0.0));
        long keys = Math.max(0, Math.min(unseen, expired));
        long freed = new InfoLedger(before).dataBytes() - new InfoLedger(after).dataBytes();
        return new ExpiredKeys(
                keys,
                Math.round(Math.max(0, freed)
                        * (double) keys
                        / Math.max(1, Math.max(keys, before.keys() - after.keys()))));
    }
}
