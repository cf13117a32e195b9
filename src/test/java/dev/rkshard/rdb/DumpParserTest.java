package dev.rkshard.rdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

import com.ning.compress.lzf.LZFEncoder;
import dev.rkshard.base.ExitCode;
import dev.rkshard.base.Failure;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.rdb.format.Crc64;
import dev.rkshard.rdb.format.DumpKey;
import dev.rkshard.rdb.format.DumpString;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The records that no server at hand writes, and damage. */
class DumpParserTest {
    private static final long NOW = DumpWriter.MADE_AT * 1000;

    private static List<String> summaries(DumpWriter dump) {
        return Dumps.keys(dump.stringKey("last").end()).stream()
                .filter(key -> !key.name().toString().equals("last"))
                .map(key -> key.name() + " " + key.value().type() + " "
                        + key.value().elements())
                .toList();
    }

    private static void assertRefused(byte[] dump, String message) {
        assertThatThrownBy(() -> Dumps.keys(dump))
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.exitCode()).isEqualTo(ExitCode.ACCESS))
                .hasMessageStartingWith("Cannot read test.rdb at offset ")
                .hasMessageContaining(message);
    }

    @Test
    void checksumIsRedisCrc64() {
        byte[] text = "123456789".repeat(9).getBytes(US_ASCII);
        assertThat(Crc64.update(0, text, 0, 9)).isEqualTo(0xE9C6D914C4B8D9CAL);
        long byBytes = 0;
        for (int i = 0; i < text.length; i++) {
            byBytes = Crc64.update(byBytes, text, i, i + 1);
        }
        assertThat(Crc64.update(0, text, 0, text.length)).isEqualTo(byBytes);
    }

    @Test
    void expiryIsJudgedByTheDumpsOwnTimeAndHoldsForOneKey() {
        byte[] dump = DumpWriter.redis(10)
                .bytes(252)
                .fixed(NOW - 1)
                .stringKey("gone")
                .bytes(252)
                .fixed(NOW + 5000)
                .bytes(249, 200)
                .stringKey("soon")
                .bytes(254, 3, 253, 0x0a, 0xf1, 0x53, 0x65, 248, 60)
                .stringKey("seconds")
                .stringKey("plain")
                .end();
        assertThat(Dumps.keys(dump))
                .extracting(DumpKey::expired, DumpKey::ttlMillis, DumpKey::lfu, DumpKey::idleSeconds, DumpKey::db)
                .containsExactly(
                        tuple(true, -1L, -1, -1L, 0),
                        tuple(false, 5000L, 200, -1L, 0),
                        tuple(false, 10_000L, -1, 60L, 3),
                        tuple(false, -1L, -1, -1L, 3));
    }

    @Test
    void withoutATimeNothingHasExpired() {
        assertThat(Dumps.keys(new DumpWriter("REDIS0006")
                        .bytes(252)
                        .fixed(1000)
                        .stringKey("old")
                        .end()))
                .extracting(DumpKey::expired, DumpKey::ttlMillis)
                .containsExactly(tuple(false, null));
    }

    @Test
    void theHeaderChoosesWhatAnIdMeans() {
        DumpWriter valkey = DumpWriter.valkey()
                .key(22, "h")
                .numbers(3)
                .strings("kept", "v")
                .fixed(-1)
                .strings("gone", "v")
                .fixed(NOW - 1)
                .strings("soon", "vv")
                .fixed(NOW + 1);
        DumpWriter redis = DumpWriter.redis(12)
                .key(22, "h")
                .numbers(3)
                .numbers(0)
                .strings("kept", "v")
                .numbers(NOW - 1)
                .strings("gone", "v")
                .numbers(NOW + 1)
                .strings("soon", "vv");
        DumpWriter relative = DumpWriter.redis(12)
                .key(24, "h")
                .fixed(NOW - 1)
                .numbers(3)
                .numbers(0)
                .strings("kept", "v")
                .numbers(1)
                .strings("gone", "v")
                .numbers(2)
                .strings("soon", "vv");
        DumpWriter packed = DumpWriter.redis(12)
                .key(25, "h")
                .fixed(NOW - 1)
                .listpack("gone", "v", NOW - 1, "soon", 42L, NOW + 1, "kept", "v", 0L);
        for (DumpWriter writer : List.of(valkey, redis, relative, packed)) {
            byte[] dump = writer.end();
            assertThat(Dumps.keys(dump))
                    .extracting(key -> key.value().elements())
                    .containsExactly(2L);
            assertThat(Dumps.members(Dumps.inMemory(dump, true), "h"))
                    .containsOnly(entry("kept", 1L), entry("soon", 2L));
        }
        assertRefused(DumpWriter.valkey().key(24, "h").end(), "unknown type 24 in a VALKEY080 dump");
    }

    @Test
    void aHashWhoseFieldsHaveAllExpiredHasExpired() {
        assertThat(Dumps.keys(DumpWriter.redis(12)
                        .key(23, "h")
                        .listpack("f", "v", NOW - 1)
                        .end()))
                .extracting(DumpKey::expired)
                .containsExactly(true);
    }

    @Test
    void passesOverModulesFunctionsAndMetadata() {
        long json = 0x45e25238df912c03L;
        DumpWriter dump = DumpWriter.redis(13)
                .bytes(247)
                .numbers(json, 2, 2, 2, 7, 0)
                .bytes(245)
                .strings("#!lua name=lib")
                .bytes(244)
                .numbers(100, 1, 0)
                .bytes(243)
                .numbers(1)
                .raw("meta")
                .numbers(5)
                .strings("data")
                .numbers(0)
                .bytes(241)
                .key(7, "doc")
                .numbers(json, 1, 9, 3)
                .raw("1234")
                .numbers(4)
                .fixed(0)
                .numbers(5)
                .strings("{}")
                .numbers(0);
        assertThat(summaries(dump)).containsExactly("doc ReJSON-RL null");
    }

    @Test
    void readsTheTypesOfNewerServers() {
        DumpWriter redis = DumpWriter.redis(15)
                .bytes(242)
                .numbers(7, 2)
                .strings("name", "age")
                .key(32, "template")
                .numbers(7)
                .strings("ann", "31")
                .key(30, "packed")
                .listpack(7L, "bob", 40L)
                .key(28, "array")
                .numbers(2, 1, 9, 0, 0)
                .strings("text")
                .numbers(5, 1)
                .fixed(3);
        for (int type : new int[] {26, 27}) {
            redis.key(type, "stream")
                    .numbers(1)
                    .strings("0123456789abcdef")
                    .listpack("entries")
                    .numbers(2, 0, 0, 0, 0, 0, 0, 0)
                    .numbers(1)
                    .strings("group")
                    .numbers(0, 0, 0, 0, 1)
                    .strings("consumer")
                    .fixed(0)
                    .fixed(0)
                    .numbers(0)
                    .raw(type == 27 ? "\u00010123456789abcdef" : "")
                    .numbers(100, 100, 1)
                    .strings("producer")
                    .numbers(1)
                    .strings("id")
                    .numbers(0, 0, 0, 0);
        }
        assertThat(summaries(redis))
                .containsExactly(
                        "template hash 2", "packed hash 2", "array array 2", "stream stream 2", "stream stream 2");
        DumpWriter valkey = DumpWriter.valkey()
                .bytes(243)
                .strings("job")
                .numbers(1, 0, 10)
                .bytes(242)
                .raw("*2\r\n$3\r\nDEL\r\n$1\r\nk\r\n")
                .key(23, "paths")
                .numbers(1)
                .strings("/a")
                .numbers(1)
                .strings("f", "v");
        assertThat(summaries(valkey)).containsExactly("paths pathhash 1");
    }

    @Test
    void walksACompressedListpackWhoseCountDoesNotFitItsHeader() {
        int entries = 70_000;
        ByteBuffer listpack = ByteBuffer.allocate(7 + entries * 8).order(java.nio.ByteOrder.LITTLE_ENDIAN);
        listpack.putInt(listpack.capacity()).putShort((short) 0xffff);
        for (int i = 0; i < entries; i++) {
            listpack.put((byte) 0x86)
                    .put(("m" + (i + 10_000)).getBytes(US_ASCII))
                    .put((byte) 7);
        }
        listpack.put((byte) 0xff);
        StringBuilder tokens = new StringBuilder();
        for (int from = 0; from < listpack.capacity(); from += 60_000) {
            byte[] chunk = LZFEncoder.safeEncode(listpack.array(), from, Math.min(60_000, listpack.capacity() - from));
            tokens.append(new String(chunk, 7, chunk.length - 7, ISO_8859_1));
        }
        byte[] dump = DumpWriter.redis(11)
                .key(20, "s")
                .bytes(0xc3)
                .numbers(tokens.length(), listpack.capacity())
                .raw(tokens.toString())
                .end();
        assertThat(Dumps.keys(dump)).extracting(key -> key.value().elements()).containsExactly((long) entries);
        assertThat(Dumps.members(Dumps.inMemory(dump, true), "s"))
                .hasSize(entries)
                .containsKeys("m10000", "m45678", "m79999");
    }

    @Test
    void readsPastEarlyFunctionsAndRedisEnterprisesNotes() {
        DumpWriter dump = DumpWriter.redis(10)
                .bytes(246)
                .strings("plain", "LUA")
                .numbers(0)
                .strings("redis.register_function('a', function() return 1 end)")
                .bytes(246)
                .strings("described", "LUA")
                .numbers(1)
                .strings("What it does", "redis.register_function('b', function() return 2 end)")
                .bytes(121)
                .numbers(5000)
                .bytes(107)
                .numbers(3)
                .stringKey("first")
                .bytes(252)
                .fixed(DumpWriter.MADE_AT * 1000 + 5000)
                .bytes(107)
                .numbers(1L << 40)
                .stringKey("second");
        assertThat(Dumps.keys(dump.end()))
                .extracting(key -> key.name() + " " + key.ttlMillis())
                .containsExactly("first -1", "second 5000");
    }

    @Test
    void namesTheOffsetAndTheCauseOfDamage() {
        byte[] dump = new DumpWriter("REDIS0010").stringKey("key").end();
        assertRefused(Arrays.copyOf(dump, 25), "offset 25: the file ends before the dump does");
        assertRefused(new DumpWriter("REDIS0010").stringKey("key").key(108, "k").end(), "offset 20: unknown type 108");
        assertRefused(new DumpWriter("REDIS0010").key(6, "k").end(), "offset 9: unknown type 6");
        assertRefused("hello, world".getBytes(US_ASCII), "offset 0: it is no RDB file");
        assertRefused(new byte[0], "offset 0: it is empty");
        assertRefused("*2\r\n$6\r\nSELECT\r\n".getBytes(US_ASCII), "append-only file");
        assertRefused(new byte[] {0x1f, (byte) 0x8b, 8}, "gzip header");
        dump[16]++;
        assertRefused(dump, "offset 21: the checksum is");
    }

    @Test
    void acceptsTheEndMarkOfAStreamedDumpButNothingElseAfterIt() {
        String dump = new String(DumpWriter.redis(10).stringKey("key").end(), ISO_8859_1);
        assertThat(Dumps.keys((dump + "0f".repeat(20)).getBytes(ISO_8859_1))).hasSize(1);
        assertRefused((dump + dump).getBytes(ISO_8859_1), "such as a second dump");
    }

    @ParameterizedTest
    @ValueSource(longs = {3_000_000, 1L << 31, 1L << 39, Long.MAX_VALUE, -1})
    void refusesALengthThatLies(long length) {
        List<DumpWriter> lies = List.of(
                DumpWriter.redis(10).bytes(0).numbers(length),
                DumpWriter.redis(10).key(0, "k").numbers(length),
                DumpWriter.redis(10).key(4, "k").numbers(length),
                DumpWriter.redis(10).key(18, "k").numbers(length),
                DumpWriter.redis(10).key(16, "k").bytes(0xc3).numbers(2, length).bytes(0, 0),
                DumpWriter.redis(10).bytes(0, 0xc3).numbers(length, length));
        for (DumpWriter lie : lies) {
            byte[] dump = lie.end();
            assertRefused(dump, "length of " + Long.toUnsignedString(length));
            assertThatThrownBy(() -> Dumps.keys(Dumps.inMemory(dump, false))).isInstanceOf(Failure.class);
        }
    }

    @Test
    void aNamePastTheLimitIsRefused() {
        String longest = "k".repeat(DumpString.LONGEST_NAME);
        assertThat(Dumps.keys(DumpWriter.redis(10).stringKey(longest).end())
                        .get(0)
                        .name())
                .isEqualTo(KeyName.utf8(longest));
        assertRefused(DumpWriter.redis(10).stringKey(longest + "k").end(), "over the limit of 4.0 MiB");
    }
}
