package dev.rkshard.rdb.format;

import dev.rkshard.base.Failure;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;

/** The bytes of one dump, in order, through one buffer. It keeps the offset and the checksum. */
public final class DumpInput {
    public static final long UNKNOWN_SIZE = Long.MAX_VALUE;
    private static final int BUFFER = 128 * 1024;
    /** No server holds a string or a collection this long, whatever the size of the input. */
    private static final long MOST_CREDIBLE = 1L << 40;

    private final String name;
    private final InputStream in;
    private final long size;
    private final boolean unpacked;

    final byte[] buffer = new byte[BUFFER];
    int position;
    private int limit;
    private long bufferOffset;
    private long crc;

    /** The stream may throw a Failure to end the reading. {@code unpacked} says that offsets are not the file's own. */
    public DumpInput(String name, InputStream in, long size, boolean unpacked) {
        this.name = name;
        this.in = in;
        this.size = size;
        this.unpacked = unpacked;
    }

    long offset() {
        return bufferOffset + position;
    }

    /** Of all that has been read. */
    long checksum() {
        return Crc64.update(crc, buffer, 0, position);
    }

    /** Makes this many bytes, at most a buffer's, readable from {@link #position}. */
    void require(int count) {
        if (limit - position < count && fill(count) < count) {
            throw damagedAt(bufferOffset + limit, "the file ends before the dump does; it is truncated");
        }
    }

    /** Like {@link #require}, but returns how many there are if the input ends first. */
    int fill(int count) {
        crc = checksum();
        System.arraycopy(buffer, position, buffer, 0, limit - position);
        bufferOffset += position;
        limit -= position;
        position = 0;
        try {
            while (limit < count) {
                int read = in.read(buffer, limit, buffer.length - limit);
                if (read < 0) {
                    break;
                }
                limit += read;
            }
        } catch (EOFException e) {
            throw damagedAt(bufferOffset + limit, "the gzip data ends early; it is truncated");
        } catch (IOException e) {
            throw damagedAt(bufferOffset + limit, String.valueOf(e.getMessage()));
        }
        return Math.min(count, limit);
    }

    int readByte() {
        require(1);
        return buffer[position++] & 0xff;
    }

    long readLittleEndian(int bytes) {
        require(bytes);
        long value = 0;
        for (int i = 0; i < bytes; i++) {
            value |= (buffer[position++] & 0xffL) << (8 * i);
        }
        return value;
    }

    long readBigEndian(int bytes) {
        return Long.reverseBytes(readLittleEndian(bytes)) >>> (Long.SIZE - 8 * bytes);
    }

    /** An unsigned number in the format's own encoding. */
    long readNumber() {
        return numberFrom(readByte());
    }

    long numberFrom(int first) {
        if (first < 0x40) {
            return first;
        }
        if (first < 0x80) {
            return (first & 0x3fL) << 8 | readByte();
        }
        if (first > 0x81) {
            throw damagedAt(offset() - 1, "0x" + Integer.toHexString(first) + " starts no length");
        }
        return readBigEndian(first == 0x80 ? 4 : 8);
    }

    /** How many bytes or items follow. */
    long readCount() {
        return credible(readNumber());
    }

    /** Refuses a count of bytes, or of items of at least a byte, that the rest of the input cannot hold. */
    long credible(long count) {
        if (count < 0 || count > MOST_CREDIBLE) {
            throw damaged("a length of " + Long.toUnsignedString(count) + " cannot be right");
        }
        if (count > size - offset()) {
            throw damaged("a length of " + count + " reaches past the end of the file, at " + size
                    + "; the file is truncated or the length is wrong");
        }
        return count;
    }

    void skip(long count) {
        long left = count;
        while (left > limit - position) {
            int buffered = limit - position;
            left -= buffered;
            position = limit;
            require(1);
        }
        position += (int) left;
    }

    /** How many bytes are left. It may use them up. */
    long countRest() {
        long start = offset();
        if (size != UNKNOWN_SIZE) {
            // A server may be appending.
            return Math.max(size - start, limit - position);
        }
        do {
            position = limit;
        } while (fill(1) > 0);
        return offset() - start;
    }

    void skipNumbers(int count) {
        for (int i = 0; i < count; i++) {
            readNumber();
        }
    }

    Failure damaged(String cause) {
        return damagedAt(offset(), cause);
    }

    Failure damagedAt(long offset, String cause) {
        return Failure.access("Cannot read " + name + " at offset " + offset + (unpacked ? " of its unpacked data" : "")
                + ": " + cause + ".");
    }
}
