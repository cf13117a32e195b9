package dev.rkshard.rdb;

import dev.rkshard.base.Cancellation;
import dev.rkshard.base.Failure;
import dev.rkshard.memory.Allocator;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.rdb.format.DumpKey;
import dev.rkshard.rdb.format.DumpParser;
import dev.rkshard.rdb.format.MemberSink;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Streams the members of one hash, set or sorted set from a dump, and keeps none. */
public final class DumpMembers {
    private DumpMembers() {}

    /** Reads the dump as far as the key, which it must hold. */
    public static void read(DumpFile file, KeyId id, Cancellation cancellation, MemberSink members) {
        AtomicBoolean found = new AtomicBoolean();
        DumpParser.Keys keys = new DumpParser.Keys() {
            @Override
            public @Nullable MemberSink membersOf(int db, KeyName key) {
                found.set(db == id.db() && key.equals(id.key()));
                return found.get() ? members : null;
            }

            @Override
            public boolean accept(DumpKey key) {
                return !found.get();
            }
        };
        file.read(cancellation, bytes -> {}, in -> new DumpParser(in, Allocator.JEMALLOC).parse(keys));
        if (!found.get()) {
            throw Failure.access(file.label() + " has changed since it was first read: the key is no longer in it.");
        }
    }
}
