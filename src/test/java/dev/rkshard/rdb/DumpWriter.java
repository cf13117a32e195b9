package dev.rkshard.rdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.rkshard.rdb.format.Crc64;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Locale;

/** Writes dumps byte by byte, for what no server at hand writes: other versions, modules and damage. */
final class DumpWriter {
    static final long MADE_AT = 1_700_000_000;

    private final ByteArrayOutputStream out = new ByteArrayOutputStream();

    DumpWriter(String magic) {
        raw(magic);
    }

    static DumpWriter redis(int version) {
        return new DumpWriter(String.format(Locale.ROOT, "REDIS%04d", version)).field("ctime", MADE_AT);
    }

    static DumpWriter valkey() {
        return new DumpWriter("VALKEY080").field("valkey-ver", "9.1.0").field("ctime", MADE_AT);
    }

    DumpWriter field(String name, Object value) {
        return bytes(250).strings(name, value.toString());
    }

    DumpWriter key(int type, String name) {
        return bytes(type).strings(name);
    }

    DumpWriter stringKey(String name) {
        return key(0, name).strings("value");
    }

    DumpWriter raw(String text) {
        out.writeBytes(text.getBytes(ISO_8859_1));
        return this;
    }

    DumpWriter bytes(int... bytes) {
        Arrays.stream(bytes).forEach(out::write);
        return this;
    }

    DumpWriter numbers(long... numbers) {
        for (long number : numbers) {
            if (number >= 0 && number < 64) {
                out.write((int) number);
            } else {
                bytes(0x81).fixed(Long.reverseBytes(number));
            }
        }
        return this;
    }

    /** Eight bytes, little-endian. */
    DumpWriter fixed(long value) {
        out.writeBytes(ByteBuffer.allocate(8).putLong(Long.reverseBytes(value)).array());
        return this;
    }

    DumpWriter strings(String... texts) {
        Arrays.stream(texts).forEach(text -> numbers(text.length()).raw(text));
        return this;
    }

    /** Of short strings and longs. */
    DumpWriter listpack(Object... entries) {
        DumpWriter body = new DumpWriter("");
        for (Object entry : entries) {
            if (entry instanceof String text) {
                body.bytes(0x80 | text.length()).raw(text).bytes(text.length() + 1);
            } else {
                body.bytes(0xf4).fixed((Long) entry).bytes(9);
            }
        }
        int size = body.out.size() + 7;
        return numbers(size)
                .bytes(size, size >> 8, 0, 0, entries.length, 0)
                .raw(body.out.toString(ISO_8859_1))
                .bytes(0xff);
    }

    byte[] soFar() {
        return out.toByteArray();
    }

    byte[] end() {
        byte[] body = bytes(255).out.toByteArray();
        return fixed(Crc64.update(0, body, 0, body.length)).out.toByteArray();
    }
}
