package dev.rkshard.write.slots;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import java.util.ArrayList;
import java.util.List;

/** Lists and sizes the keys of one slot in a master's selected database. The listing has no cursor, only a length. */
final class SlotKeys {
    static final int MOST_AT_ONCE = 128;

    private static final int FIRST_LENGTH = 8;
    private static final long MOST_NAME_BYTES = 256 * Units.KIB;
    private static final int SAMPLES = 512;
    private static final long LEAST_ELEMENT_BYTES = 16;
    /** A key with more than {@link #SAMPLES} elements takes more than this. */
    private static final long SURELY_EXACT = SAMPLES * LEAST_ELEMENT_BYTES;

    /** A key and its bytes. */
    record Sized(KeyName key, long bytes) {}

    private final Master master;
    private final int slot;
    private final long maxKeyBytes;
    private int length = FIRST_LENGTH;

    SlotKeys(Master master, int slot, long maxKeyBytes) {
        this.master = master;
        this.slot = slot;
        this.maxKeyBytes = maxKeyBytes;
    }

    /** Up to {@code most} keys. The listing grows only while names prove to be short. */
    List<KeyName> first(int most) {
        while (true) {
            int asked = length;
            ask(0);
            List<KeyName> keys = heard(master.pacer().exchange(1).get(0), most);
            if (keys.size() < asked || length <= asked) {
                return keys;
            }
        }
    }

    /** Queues a listing with room for that many keys which are known to stay. */
    void ask(int staying) {
        master.send(ReadCommand.CLUSTER_GETKEYSINSLOT, slot, length + staying);
    }

    List<KeyName> heard(Reply listing, int most) {
        List<KeyName> keys = master.checked(ReadCommand.CLUSTER_GETKEYSINSLOT, listing).asList().stream()
                .map(name -> KeyName.of(name.asBytes()))
                .toList();
        long longest = Math.max(1, keys.stream().mapToInt(KeyName::length).max().orElse(0));
        length = (int) Math.max(1, Math.min(Math.min(most, 4L * length), MOST_NAME_BYTES / longest));
        return keys;
    }

    /** Exact up to the largest key that may move. A key that is gone has no bytes. */
    List<Sized> sized(List<KeyName> keys) {
        // A key with more elements is too large whatever they hold, so there is no need to visit them all.
        long mostElements = Math.max(SAMPLES, maxKeyBytes / LEAST_ELEMENT_BYTES);
        List<Sized> sized = new ArrayList<>();
        while (sized.size() < keys.size()) {
            List<KeyName> some = keys.subList(sized.size(), Math.min(keys.size(), sized.size() + MOST_AT_ONCE));
            some.forEach(key -> master.send(ReadCommand.MEMORY_USAGE, key, "SAMPLES", SAMPLES));
            List<Reply> replies = master.pacer().exchange(some.size());
            for (int i = 0; i < some.size(); i++) {
                long bytes = bytes(replies.get(i));
                // A sample can miss one giant element, or make too much of it.
                if (bytes > SURELY_EXACT) {
                    bytes = bytes(master.call(ReadCommand.MEMORY_USAGE, some.get(i), "SAMPLES", mostElements));
                }
                sized.add(new Sized(some.get(i), bytes));
            }
        }
        return sized;
    }

    private long bytes(Reply usage) {
        if (usage.isError("MOVED")) {
            throw Master.passing(master + " no longer serves slot " + slot + ".");
        }
        return usage.isNil() || usage.isError("ASK ")
                ? 0
                : master.checked(ReadCommand.MEMORY_USAGE, usage).asLong();
    }

    static Failure tooLarge(Sized key, long maxKeyBytes) {
        return Failure.refused("The key " + key.key().abbreviated() + " in slot "
                + key.key().slot() + " now takes " + Units.bytes(key.bytes())
                + ", and MIGRATE would block both masters until all of it has arrived. The limit is "
                + Units.bytes(maxKeyBytes)
                + ". Shrink the key, or raise --max-key-bytes at a time when that stall does no harm.");
    }
}
