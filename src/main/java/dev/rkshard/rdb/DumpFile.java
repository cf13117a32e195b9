package dev.rkshard.rdb;

import dev.rkshard.base.Cancellation;
import dev.rkshard.base.ExitCode;
import dev.rkshard.base.Failure;
import dev.rkshard.files.InputFile;
import dev.rkshard.memory.Allocator;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.rdb.aof.LaterCommands;
import dev.rkshard.rdb.format.DumpInput;
import dev.rkshard.rdb.format.DumpKey;
import dev.rkshard.rdb.format.DumpParser;
import dev.rkshard.rdb.format.MemberSink;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Where one dump comes from.
 *
 * @param name what the report calls its shard
 * @param label what errors call it
 * @param size in bytes; null for a pipe, which can be read only once
 * @param opener of the bytes as they are stored
 */
public record DumpFile(
        String name,
        String label,
        @Nullable Long size,
        @Nullable Instant modifiedAt,
        LaterCommands later,
        IOSupplier<InputStream> opener) {

    static DumpFile of(String name, Path path, LaterCommands later) {
        try {
            BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class);
            Long size = file.isRegularFile() ? file.size() : null;
            Instant modifiedAt = file.lastModifiedTime().toInstant();
            return new DumpFile(name, path.toString(), size, modifiedAt, later, () -> InputFile.open(path));
        } catch (IOException e) {
            throw Failure.file("read", path, e);
        }
    }

    public boolean canBeReadAgain() {
        return size != null;
    }

    /** Throws an interrupted Failure once {@code stop} fires. {@code progress} gets the counts of stored bytes. */
    void read(Cancellation stop, LongConsumer progress, Consumer<DumpInput> reader) {
        try (InputStream stored = canBeReadAgain() ? opener.get() : new PipeInput(opener, stop);
                InputStream in = InputFile.unpacked(watched(stored, stop, progress))) {
            boolean gzip = in instanceof GZIPInputStream;
            reader.accept(new DumpInput(label, in, gzip || size == null ? DumpInput.UNKNOWN_SIZE : size, gzip));
        } catch (EOFException | java.util.zip.ZipException e) {
            String message = "Cannot read " + label + " at offset 0: its gzip header is truncated or damaged.";
            throw new Failure(ExitCode.ACCESS, message, e);
        } catch (IOException e) {
            throw Failure.file("read", Path.of(label), e);
        }
    }

    /** Streams the members of one hash, set or sorted set, which the dump must hold. It reads only as far as that key. */
    public void readMembers(KeyId id, Cancellation cancellation, MemberSink members) {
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
        read(cancellation, bytes -> {}, in -> new DumpParser(in, Allocator.JEMALLOC).parse(keys));
        if (!found.get()) {
            throw Failure.access(label + " has changed since it was first read: the key is no longer in it.");
        }
    }

    private static InputStream watched(InputStream stored, Cancellation stop, LongConsumer progress) {
        return new ProxyInputStream(stored) {
            @Override
            protected void beforeRead(int count) {
                stop.throwIfCancelled();
            }

            @Override
            protected void afterRead(int count) {
                progress.accept(Math.max(0, count));
            }

            @Override
            public void close() {
                // The stored bytes are closed by whoever opened them.
            }
        };
    }
}
