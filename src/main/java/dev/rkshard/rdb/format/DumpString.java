package dev.rkshard.rdb.format;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.memory.Integers;
import java.util.Arrays;

/**
 * A cursor over the string at hand in a dump. It decodes only as far as it is read, and through a fixed window, so the
 * count at the head of a listpack costs a few bytes of work, and a value of any size no more memory.
 */
public final class DumpString {
    /** Names of keys and of listed members are the only strings that are held whole. */
    public static final int LONGEST_NAME = 4 * 1024 * 1024;

    private static final int LZF = 0xc3;
    /** How far back LZF can refer. */
    private static final int HISTORY = 8192;
    /** One LZF token gives at most this many bytes. A copy takes three bytes, a run of literals at most 33. */
    private static final int LONGEST_COPY = 264;

    private static final int LONGEST_TOKEN = 33;
    private static final int LONG_COPY = 7;
    private static final int FIRST_STEP = 6;
    private static final int LARGEST_STEP = 16 * 1024;

    private final DumpInput in;
    private final byte[] window = new byte[HISTORY + LARGEST_STEP + LONGEST_COPY];

    private long length;
    private long number;
    private boolean compressed;
    private long storedLeft;
    private long undecoded;
    private int position;
    private int limit;
    private int step;

    DumpString(DumpInput in) {
        this.in = in;
    }

    /** Starts on the next string and returns its length. {@link #close} must follow. */
    long open() {
        int first = in.readByte();
        position = 0;
        limit = 0;
        step = FIRST_STEP;
        number = Integers.NONE;
        compressed = first == LZF;
        if (first < 0xc0 || first > LZF) {
            storedLeft = in.credible(in.numberFrom(first));
            length = storedLeft;
        } else if (compressed) {
            storedLeft = in.readCount();
            length = in.readNumber();
            if (length < 0 || length > storedLeft * (LONGEST_COPY / 3)) {
                throw in.damaged(
                        storedLeft + " compressed bytes cannot hold a length of " + Long.toUnsignedString(length));
            }
        } else {
            int bytes = 1 << (first - 0xc0);
            int unusedBits = Long.SIZE - 8 * bytes;
            number = in.readLittleEndian(bytes) << unusedBits >> unusedBits;
            storedLeft = 0;
            length = digits(number);
        }
        undecoded = length;
        return length;
    }

    private static int digits(long value) {
        int digits = value < 0 ? 2 : 1;
        for (long bound = 10; bound <= Math.abs(value); bound *= 10) {
            digits++;
        }
        return digits;
    }

    void close() {
        in.skip(storedLeft);
    }

    /** Passes over the next string and returns its length. */
    long skip() {
        open();
        close();
        return length;
    }

    /** The same, after which {@link #number} is known. */
    long measure() {
        open();
        if (!compressed && storedLeft > 0 && storedLeft <= Integers.LONGEST_TEXT) {
            in.require((int) storedLeft);
            number = Integers.parse(in.buffer, in.position, (int) storedLeft);
        }
        close();
        return length;
    }

    /** What {@link Integers#parse} makes of the string that was last measured. */
    long number() {
        return number;
    }

    byte[] readName() {
        open();
        byte[] name;
        if (!compressed && storedLeft > 0 && storedLeft <= LARGEST_STEP) {
            // Most names are stored as they are, and need not pass through the window.
            in.require((int) storedLeft);
            name = Arrays.copyOfRange(in.buffer, in.position, in.position + (int) storedLeft);
        } else {
            name = readName(length);
        }
        close();
        return name;
    }

    /** The next bytes of the open string. */
    byte[] readName(long count) {
        if (count > LONGEST_NAME) {
            throw in.damaged("a name of " + count + " bytes is over the limit of " + Units.bytes(LONGEST_NAME));
        }
        requireContent(count);
        byte[] name = new byte[(int) count];
        step = Math.max(step, Math.min(name.length, LARGEST_STEP));
        for (int done = 0; done < name.length; ) {
            int part = Math.min(name.length - done, available());
            System.arraycopy(window, position, name, done, part);
            position += part;
            done += part;
        }
        return name;
    }

    int readByte() {
        available();
        return window[position++] & 0xff;
    }

    long readLittleEndian(int bytes) {
        long value = 0;
        for (int i = 0; i < bytes; i++) {
            value |= (long) readByte() << (8 * i);
        }
        return value;
    }

    long readBigEndian(int bytes) {
        return Long.reverseBytes(readLittleEndian(bytes)) >>> (Long.SIZE - 8 * bytes);
    }

    void skipContent(long count) {
        requireContent(count);
        for (long left = count; left > 0; ) {
            int part = (int) Math.min(left, available());
            position += part;
            left -= part;
        }
    }

    Failure damaged(String cause) {
        return in.damaged(cause);
    }

    private void requireContent(long count) {
        if (count > undecoded + limit - position) {
            throw in.damaged("the contents of a value reach past its length of " + length);
        }
    }

    private int available() {
        if (position == limit) {
            decodeMore();
        }
        return limit - position;
    }

    private void decodeMore() {
        requireContent(1);
        if (limit > HISTORY) {
            System.arraycopy(window, limit - HISTORY, window, 0, HISTORY);
            position = HISTORY;
        }
        int wanted = (int) Math.min(step, undecoded);
        if (number != Integers.NONE) {
            wanted = (int) length;
            System.arraycopy(Long.toString(number).getBytes(US_ASCII), 0, window, position, wanted);
        } else if (compressed) {
            wanted = decompress(wanted);
        } else {
            in.require(wanted);
            System.arraycopy(in.buffer, in.position, window, position, wanted);
            in.position += wanted;
            storedLeft -= wanted;
        }
        limit = position + wanted;
        undecoded -= wanted;
        step = Math.min(LARGEST_STEP, step * 4);
    }

    /**
     * Decodes LZF tokens until there are {@code wanted} bytes, and returns how many there are. Libraries decode only
     * whole blocks, and here a block is a whole value.
     */
    private int decompress(int wanted) {
        int readable = (int) Math.min(storedLeft, 2L * wanted + LONGEST_TOKEN);
        in.require(readable);
        byte[] stored = in.buffer;
        int from = in.position;
        int end = from + readable;
        int to = position;
        while (to - position < wanted) {
            int control = from < end ? stored[from++] & 0xff : 0;
            int kind = control >> 5;
            if (end - from < (kind == 0 ? control + 1 : kind == LONG_COPY ? 2 : 1)) {
                throw wrongLength();
            }
            if (kind == 0) {
                System.arraycopy(stored, from, window, to, control + 1);
                from += control + 1;
                to += control + 1;
            } else {
                int count = kind + 2 + (kind == LONG_COPY ? stored[from++] & 0xff : 0);
                int distance = ((control & 0x1f) << 8 | (stored[from++] & 0xff)) + 1;
                if (distance > to) {
                    throw in.damaged("compressed data refers to bytes before its start");
                }
                // Byte by byte, since a copy may overlap what it adds.
                for (int last = to + count; to < last; to++) {
                    window[to] = window[to - distance];
                }
            }
        }
        if (to - position > undecoded) {
            throw wrongLength();
        }
        storedLeft -= from - in.position;
        in.position = from;
        return to - position;
    }

    private Failure wrongLength() {
        return in.damaged("compressed data does not match its length of " + length);
    }
}
