package dev.rkshard.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.IOUtils;

/** The bytes of a user's file or pipe, and the wrappings that they may come in. */
public final class InputFile {
    /** How much of a file's start {@link #isTar} needs. */
    public static final int TAR_HEAD = 265;

    private static final int GZIP_BUFFER = 128 * 1024;

    private InputFile() {}

    /** The bytes as they are stored. */
    public static InputStream open(Path file) throws IOException {
        // A channel cannot tell what is ready in a pipe, and a FileInputStream not why it failed to open.
        return Files.isReadable(file) && !Files.isRegularFile(file) && !Files.isDirectory(file)
                ? new FileInputStream(file.toFile())
                : Files.newInputStream(file);
    }

    /** A {@link GZIPInputStream} if the bytes are gzip, and else the same bytes. */
    public static InputStream unpacked(InputStream stored) throws IOException {
        // FileInputStream.readNBytes seeks, which a pipe cannot.
        byte[] start = new byte[2];
        int length = IOUtils.read(stored, start);
        boolean gzip = start[0] == 0x1f && start[1] == (byte) 0x8b;
        PushbackInputStream whole = new PushbackInputStream(stored, 2) {
            /** GZIPInputStream looks for a further member only if bytes seem to be ready, which in a pipe is luck. */
            @Override
            public int available() throws IOException {
                return gzip ? 1 : super.available();
            }
        };
        whole.unread(start, 0, length);
        return gzip ? new GZIPInputStream(whole, GZIP_BUFFER) : whole;
    }

    public static boolean isTar(byte[] head) {
        return new String(head, ISO_8859_1).matches("(?s).{257}ustar(\\x00|  \\x00).*");
    }

    /** How advice names a file. What came through a pipe has to be saved first, so it gets a name that says so. */
    public static String nameInAdvice(Path file, String standIn) {
        boolean lasting = (Files.isRegularFile(file) || Files.isDirectory(file))
                && !file.toString().matches("-|/dev/stdin|/dev/fd/.*|/proc/self/fd/.*");
        return lasting ? file.toString() : standIn;
    }
}
