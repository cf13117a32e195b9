package dev.rkshard.rdb;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.Cancellation;
import dev.rkshard.model.ExitCode;
import dev.rkshard.model.Failure;
import java.io.EOFException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Where one dump comes from.
 *
 * @param name what the report calls its shard
 * @param label what errors call it
 * @param size in bytes; null for a pipe, which can be read only once
 */
public record DumpFile(
        String name,
        String label,
        @Nullable Long size,
        @Nullable Instant modifiedAt,
        Opener opener) {
    /** Opens the bytes as they are stored. */
    public interface Opener {
        InputStream open() throws IOException;
    }

    static DumpFile of(String name, Path path) {
        try {
            BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class);
            return new DumpFile(
                    name,
                    path.toString(),
                    file.isRegularFile() ? file.size() : null,
                    file.lastModifiedTime().toInstant(),
                    file.isRegularFile() ? () -> Files.newInputStream(path) : () -> new FileInputStream(path.toFile()));
        } catch (IOException e) {
            throw Failure.file("read", path, e);
        }
    }

    public boolean canBeReadAgain() {
        return size != null;
    }

    /** Throws an interrupted Failure once {@code stop} fires. {@code progress} gets the counts of stored bytes. */
    void read(Cancellation stop, LongConsumer progress, Consumer<DumpInput> reader) {
        try (InputStream stored = canBeReadAgain() ? opener.open() : new PipeInput(opener, stop)) {
            PushbackInputStream watched = new PushbackInputStream(stored, 2) {
                @Override
                public int read(byte[] bytes, int from, int length) throws IOException {
                    stop.throwIfCancelled();
                    int count = super.read(bytes, from, length);
                    progress.accept(Math.max(0, count));
                    return count;
                }

                /** GZIPInputStream looks for a further member only if bytes seem to be ready, which in a pipe is luck. */
                @Override
                public int available() {
                    return 1;
                }
            };
            byte[] start = stored.readNBytes(2);
            watched.unread(start);
            if (start.length == 2 && start[0] == 0x1f && start[1] == (byte) 0x8b) {
                readGzip(watched, reader);
            } else {
                reader.accept(new DumpInput(label, watched, requireNonNullElse(size, DumpInput.UNKNOWN_SIZE), false));
            }
        } catch (EOFException | java.util.zip.ZipException e) {
            throw new Failure(
                    ExitCode.ACCESS,
                    "Cannot read " + label + " at offset 0: its gzip header is truncated or damaged.",
                    e);
        } catch (IOException e) {
            throw Failure.file("read", Path.of(label), e);
        }
    }

    private void readGzip(InputStream packed, Consumer<DumpInput> reader) throws IOException {
        try (InputStream unpacked = new GZIPInputStream(packed, DumpInput.BUFFER)) {
            reader.accept(new DumpInput(label, unpacked, DumpInput.UNKNOWN_SIZE, true));
        }
    }
}
