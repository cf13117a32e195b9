package dev.rkshard.rdb.format;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.survey.KeySample;
import org.jspecify.annotations.Nullable;

/**
 * One key of a dump.
 *
 * @param bytes its memory on a standalone server
 * @param ttlMillis from the dump's own time; null if it expires and the dump has no time
 * @param expired whether it had expired when the dump was made
 */
public record DumpKey(
        KeyName name,
        int db,
        DumpValue value,
        long bytes,
        @Nullable Long ttlMillis,
        boolean expired,
        int lfu,
        long idleSeconds) {
    public KeySample sample(int slot, int slotLinkBytes, boolean withLfu) {
        KeySize size =
                new KeySize(value.type(), bytes + slotLinkBytes, false, value.elements(), ttlMillis, value.groups());
        return new KeySample(name, db, slot, size, withLfu ? lfu : KeySample.UNKNOWN, idleSeconds);
    }
}
