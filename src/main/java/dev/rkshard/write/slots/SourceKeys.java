package dev.rkshard.write.slots;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.redis.NodeFailure;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.SlotKeys;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** Lists and sizes keys on a source, with requests and replies that fit in the memory it has free. */
final class SourceKeys {
    static final int MOST_AT_ONCE = 128;

    /** So much fits in the buffers that a connection has anyway. */
    private static final long LEAST_NAME_BYTES = 12 * Units.KIB;

    private static final long MOST_NAME_BYTES = 256 * Units.KIB;

    /** The first listing is short enough for names of this length. */
    private static final long LONG_NAME_BYTES = 32 * Units.KIB;

    private static final int SAMPLES = 512;
    private static final long LEAST_ELEMENT_BYTES = 16;

    /** A key with more than {@link #SAMPLES} elements takes more than this. */
    private static final long SURELY_EXACT = SAMPLES * LEAST_ELEMENT_BYTES;

    /** A key and its bytes. */
    record Sized(KeyName key, long bytes) {
        void requireAtMost(long maxKeyBytes) {
            if (bytes > maxKeyBytes) {
                throw Failure.refused(
                        "The key " + key.abbreviated() + " in slot " + key.slot() + " now takes " + Units.bytes(bytes)
                                + ", and MIGRATE would block both masters until all of it has arrived. The limit is "
                                + Units.bytes(maxKeyBytes)
                                + ". Shrink the key, or raise --max-key-bytes at a time when that stall does no harm.");
            }
        }
    }

    final MasterConnection source;

    private final long nameBytes;

    /** By database and slot, the length of the last listing. */
    private final Map<List<Integer>, Integer> fitted = new HashMap<>();

    SourceKeys(MasterConnection source) {
        this.source = source;

        // Buffers count against maxmemory, hold each name several times and grow by doubling.
        nameBytes = Math.max(
                LEAST_NAME_BYTES, Math.min(MOST_NAME_BYTES, Headroom.of(source).free() / 16));
    }

    /** Selects the database, and lists up to {@code most} keys. The listing grows only while names prove to be short. */
    List<KeyName> first(int db, int slot, long most) {
        source.select(db);
        long least = Math.max(1, fitted.getOrDefault(List.of(db, slot), (int) (nameBytes / LONG_NAME_BYTES)));
        List<KeyName> names = SlotKeys.first(source.pacer, slot, Math.min(least, most), most, nameBytes);
        if (names == null) {
            source.require(ReadCommand.CLUSTER_GETKEYSINSLOT, slot, 1);
            throw NodeFailure.passing(source + " would not list slot " + slot + ".");
        }
        fitted.put(List.of(db, slot), names.size());
        return names;
    }

    /** Exact up to the largest key that may move. A key that is gone has no bytes. */
    List<Sized> sized(List<KeyName> keys) {
        // A key with more elements is too large whatever they hold, so there is no need to visit them all.
        long mostElements = Math.max(SAMPLES, source.settings.maxKeyBytes() / LEAST_ELEMENT_BYTES);
        List<Sized> sized = new ArrayList<>();
        while (sized.size() < keys.size()) {
            List<KeyName> some = keys.subList(sized.size(), Math.min(keys.size(), sized.size() + MOST_AT_ONCE));
            some.forEach(key -> source.send(ReadCommand.MEMORY_USAGE, key, "SAMPLES", SAMPLES));
            Iterator<Reply> replies = source.pacer.exchange(some.size()).iterator();
            for (KeyName key : some) {
                long bytes = bytes(key, replies.next());
                // A sample can miss one giant element, or make too much of it.
                if (bytes > SURELY_EXACT) {
                    bytes = bytes(key, source.call(ReadCommand.MEMORY_USAGE, key, "SAMPLES", mostElements));
                }
                sized.add(new Sized(key, bytes));
            }
        }
        return sized;
    }

    private long bytes(KeyName key, Reply usage) {
        boolean gone = usage.isNil() || usage.isError("ASK ");
        return gone
                ? 0
                : source.connection
                        .checked(key, ReadCommand.MEMORY_USAGE, usage)
                        .asLong();
    }
}
