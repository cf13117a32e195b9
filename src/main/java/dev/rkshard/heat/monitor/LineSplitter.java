package dev.rkshard.heat.monitor;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Arrays;
import java.util.regex.Pattern;

/** Cuts a byte stream into lines, keeping only the start of an overlong one. */
final class LineSplitter {
    static final int LONGEST_KEPT = 256 * 1024;

    /** Receives each line that is not empty. The array is reused. */
    interface Sink {
        void line(byte[] bytes, int length, long fullLength);
    }

    private final Sink sink;
    private byte[] line = new byte[1024];
    private long fullLength;

    LineSplitter(Sink sink) {
        this.sink = sink;
    }

    void feed(byte[] chunk, int length) {
        for (int i = 0; i < length; i++) {
            if (chunk[i] == '\n' || chunk[i] == '\r') {
                endLine();
            } else {
                if (fullLength == line.length && line.length < LONGEST_KEPT) {
                    line = Arrays.copyOf(line, line.length * 2);
                }
                if (fullLength < line.length) {
                    line[(int) fullLength] = chunk[i];
                }
                fullLength++;
            }
        }
    }

    void endLine() {
        long length = fullLength;
        fullLength = 0;
        if (length > 0) {
            sink.line(line, (int) Math.min(length, line.length), length);
        }
    }

    boolean openLineStartsWith(Pattern start) {
        return start.matcher(new String(line, 0, (int) Math.min(fullLength, line.length), ISO_8859_1))
                .lookingAt();
    }

    /** How much of the current line has come so far. */
    long openLineLength() {
        return fullLength;
    }
}
