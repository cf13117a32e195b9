package dev.rkshard.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rkshard.base.ExitCode;
import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ObjLongConsumer;
import java.util.zip.ZipException;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.function.IOFunction;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.commons.io.input.ReaderInputStream;

/**
 * A user's text file or pipe: plain or gzip, in UTF-8 or in what its byte order mark says. Its reader gets UTF-8
 * without the mark, and whatever goes wrong on the way becomes a {@link Failure} that names the file.
 */
public record TextFile(Path file, String what, long mostBytes, IOSupplier<InputStream> opener) {
    /** Gathering a pipe's text takes twice its size, and what is made of it must fit too. */
    private static final int HEAP_PARTS = 4;

    private static final long LONGEST_LINE = Units.MIB;

    /**
     * A file that is refused once it turns out to be too large.
     *
     * @param what what it should be, such as "a config file"
     */
    public static TextFile of(Path file, String what, long mostBytes) {
        return new TextFile(file, what, mostBytes, () -> InputFile.open(file));
    }

    /** A file of any size, for a reader that keeps little of it. */
    public static TextFile of(Path file, String what) {
        return of(file, what, Long.MAX_VALUE - 1);
    }

    /** The same text for more than one reading, which for a pipe means holding it. */
    public TextFile rereadable() {
        if (Files.isRegularFile(file)) {
            return this;
        }
        long room = Math.min(mostBytes, Runtime.getRuntime().maxMemory() / HEAP_PARTS);
        byte[] held = of(file, what + " in a pipe", room).bytes();
        return new TextFile(file, what, mostBytes, () -> new ByteArrayInputStream(held));
    }

    public byte[] bytes() {
        return read(InputStream::readAllBytes);
    }

    /** Bytes that are no UTF-8 become U+FFFD. */
    public String text() {
        return new String(bytes(), UTF_8);
    }

    /** Gives each line that is not blank, stripped, with its number. An endless line is refused before it fills the heap. */
    public void forEachLine(ObjLongConsumer<String> action) {
        AtomicLong sinceLine = new AtomicLong();
        read(bytes -> {
            InputStream counted = BoundedInputStream.builder()
                    .setInputStream(bytes)
                    .setAfterRead(count -> {
                        if (sinceLine.addAndGet(count) > LONGEST_LINE) {
                            throw Failure.usage(file + " has a line of over " + Units.bytes((double) LONGEST_LINE)
                                    + ", so it is not " + what + ".");
                        }
                    })
                    .get();
            BufferedReader lines = new BufferedReader(new InputStreamReader(counted, UTF_8));
            long number = 0;
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                sinceLine.set(0);
                number++;
                if (!line.isBlank()) {
                    action.accept(line.strip(), number);
                }
            }
            return number;
        });
    }

    public <T> T read(IOFunction<InputStream, T> reader) {
        try (InputStream stored = opener.get();
                InputStream unpacked = InputFile.unpacked(stored)) {
            return reader.apply(bounded(asUtf8(unlessTar(unpacked))));
        } catch (EOFException | ZipException e) {
            throw new Failure(ExitCode.ACCESS, "Cannot read " + file + ": its gzip data is truncated or damaged.", e);
        } catch (IOException e) {
            throw Failure.file("read", file, e);
        }
    }

    private InputStream unlessTar(InputStream unpacked) throws IOException {
        InputStream in = new BufferedInputStream(unpacked);
        in.mark(InputFile.TAR_HEAD);
        if (InputFile.isTar(in.readNBytes(InputFile.TAR_HEAD))) {
            throw Failure.usage(file + " is a tar archive, not " + what + ". Unpack it with tar -xf.");
        }
        in.reset();
        return in;
    }

    private static InputStream asUtf8(InputStream marked) throws IOException {
        BOMInputStream in = BOMInputStream.builder()
                .setInputStream(marked)
                .setByteOrderMarks(
                        ByteOrderMark.UTF_8,
                        ByteOrderMark.UTF_16LE,
                        ByteOrderMark.UTF_16BE,
                        ByteOrderMark.UTF_32LE,
                        ByteOrderMark.UTF_32BE)
                .get();
        return !in.hasBOM() || in.hasBOM(ByteOrderMark.UTF_8)
                ? in
                : ReaderInputStream.builder()
                        .setReader(new InputStreamReader(in, in.getBOMCharsetName()))
                        .setCharset(UTF_8)
                        .get();
    }

    private InputStream bounded(InputStream in) throws IOException {
        return BoundedInputStream.builder()
                .setInputStream(in)
                .setMaxCount(mostBytes + 1)
                .setOnMaxCount((most, count) -> {
                    throw Failure.usage(
                            file + " is over " + Units.bytes((double) mostBytes) + ", too large for " + what + ".");
                })
                .get();
    }
}
