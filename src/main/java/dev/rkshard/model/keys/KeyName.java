package dev.rkshard.model.keys;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Printable;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Locale;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * A key, tag or member name: untrusted bytes. Its text form keeps printable UTF-8, doubles a backslash and writes every
 * other byte as {@code \xhh}, so it is safe on a terminal and {@link #parse} reverses it.
 */
public final class KeyName implements Name, Comparable<KeyName> {
    /** Reports keep names up to this many bytes whole. */
    public static final int MAX_STORED = 1024;

    private static final int ABBREVIATED_PREFIX = 200;

    private final byte[] bytes;

    private KeyName(byte[] bytes) {
        this.bytes = bytes;
    }

    /** Takes the array over without a copy: scans make one name per key. */
    public static KeyName of(byte[] bytes) {
        return new KeyName(bytes);
    }

    /** The UTF-8 bytes of this text, with no escapes read. */
    public static KeyName utf8(String text) {
        return new KeyName(text.getBytes(UTF_8));
    }

    /** Reverses {@link #chars}. */
    public static KeyName ofChars(String chars) {
        return new KeyName(chars.getBytes(ISO_8859_1));
    }

    public static KeyName parse(String text) {
        byte[] source = text.getBytes(UTF_8);
        ByteArrayOutputStream name = new ByteArrayOutputStream(source.length);
        int i = 0;
        while (i < source.length) {
            if (source[i] != '\\') {
                name.write(source[i++]);
            } else if (i + 1 < source.length && source[i + 1] == '\\') {
                name.write('\\');
                i += 2;
            } else if (i + 3 < source.length
                    && source[i + 1] == 'x'
                    && HexFormat.isHexDigit(source[i + 2])
                    && HexFormat.isHexDigit(source[i + 3])) {
                name.write(HexFormat.fromHexDigit(source[i + 2]) << 4 | HexFormat.fromHexDigit(source[i + 3]));
                i += 4;
            } else {
                throw Failure.usage("The backslash at byte " + (i + 1)
                        + " of a key name starts no escape. Write \\\\ for a backslash and \\xhh for any byte.");
            }
        }
        return new KeyName(name.toByteArray());
    }

    /** The bytes themselves, not a copy. */
    public byte[] bytes() {
        return bytes;
    }

    /** One char for each byte, so that the methods of strings can search and cut it. */
    public String chars() {
        return new String(bytes, ISO_8859_1);
    }

    public int length() {
        return bytes.length;
    }

    public int slot() {
        return Slots.of(bytes);
    }

    /** The part that is hashed, without its braces; null if the whole name is. */
    public @Nullable KeyName tag() {
        int open = Slots.indexOf(bytes, '{', 0);
        int close = Slots.tagEnd(bytes, open);
        return close < 0 ? null : new KeyName(Arrays.copyOfRange(bytes, open + 1, close));
    }

    /** This name, or for a very long one its start, length and checksum, which bounds memory and reports. */
    public KeyName abbreviated() {
        if (bytes.length <= MAX_STORED) {
            return this;
        }
        ByteArrayOutputStream shorter = new ByteArrayOutputStream();
        shorter.write(bytes, 0, ABBREVIATED_PREFIX);
        shorter.writeBytes(String.format(Locale.ROOT, "...[%d bytes, crc32 %08x]", bytes.length, checksum())
                .getBytes(UTF_8));
        return new KeyName(shorter.toByteArray());
    }

    /** Whether this stands for a longer name, and so cannot be given to a command. */
    public boolean isAbbreviation() {
        return bytes.length > ABBREVIATED_PREFIX
                && new String(bytes, ABBREVIATED_PREFIX, bytes.length - ABBREVIATED_PREFIX, ISO_8859_1)
                        .matches("\\.\\.\\.\\[\\d+ bytes, crc32 \\p{XDigit}{8}]");
    }

    /** The length of the printable character that starts at this offset, or 0 if there is none. */
    public static int printableLength(byte[] bytes, int offset) {
        int lead = bytes[offset] & 0xff;
        if (lead < 0x80) {
            return lead >= 0x20 && lead < 0x7f ? 1 : 0;
        }
        int length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
        if (lead < 0xc2 || offset + length > bytes.length || (bytes[offset + 1] & 0xc0) != 0x80) {
            return 0;
        }
        int point = new String(bytes, offset, length, UTF_8).codePointAt(0);
        // The decoder gives U+FFFD for malformed bytes, so that character is always written as escapes.
        return point != 0xfffd && Printable.is(point) ? length : 0;
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder(bytes.length);
        int i = 0;
        while (i < bytes.length) {
            int length = printableLength(bytes, i);
            if (length == 0) {
                text.append("\\x").append(HexFormat.of().toHexDigits(bytes[i]));
            } else if (length > 1) {
                text.append(new String(bytes, i, length, UTF_8));
            } else {
                text.append(bytes[i] == '\\' ? "\\\\" : (char) bytes[i]);
            }
            i += Math.max(1, length);
        }
        return text.toString();
    }

    /** Ten bits: enough to tell a few names apart, and too little to single one out among many. */
    public int weakChecksum() {
        return (int) (checksum() % 1024);
    }

    /** The CRC-32. */
    public long checksum() {
        CRC32 checksum = new CRC32();
        checksum.update(bytes, 0, bytes.length);
        return checksum.getValue();
    }

    /** A hash whose bits are all evenly spread, for sampling by name. */
    public int mixedHash() {
        long mixed = checksum() * 0x9E3779B97F4A7C15L;
        return (int) (((mixed ^ (mixed >>> 32)) * 0xD6E8FEB86659FD93L) >>> 32);
    }

    @Override
    public int compareTo(KeyName other) {
        return Arrays.compareUnsigned(bytes, other.bytes);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof KeyName that && Arrays.equals(bytes, that.bytes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }
}
