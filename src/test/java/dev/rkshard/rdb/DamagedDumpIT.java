package dev.rkshard.rdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rkshard.base.Cancellation;
import dev.rkshard.base.Failure;
import dev.rkshard.demo.LocalServer;
import dev.rkshard.memory.Allocator;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.rdb.format.DumpKey;
import dev.rkshard.rdb.format.DumpParser;
import dev.rkshard.rdb.format.MemberSink;
import dev.rkshard.support.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.lifecycle.BeforeContainer;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;

/** Whatever is done to a real dump, reading it ends in keys or in a Failure that names the file and an offset. */
class DamagedDumpIT {
    private static final String REFUSAL = "(?s)Cannot read test.rdb at offset \\d+.*: .+";
    private static byte[] dump;

    @BeforeContainer
    static void saveADumpOfEveryType() throws IOException {
        try (LocalServer server =
                        LocalServer.start(TestCluster.program(), List.of("--maxmemory-policy", "allkeys-lfu"));
                Jedis client = Dumps.client(server)) {
            MixedData.load(client, 66, 10);
            client.del("big:list", "big:hash");
            client.functionLoad("#!lua name=lib\nredis.register_function('one', function() return 1 end)");
            client.save();
            dump = Files.readAllBytes(server.folder().resolve("dump.rdb"));
        }
        assertThat(Dumps.keys(dump)).hasSizeGreaterThan(70);
    }

    @Property(tries = 500, seed = "6")
    void aTruncatedDumpIsRefused(
            @ForAll @IntRange(max = 100_000) int cut, @ForAll boolean packed, @ForAll boolean piped)
            throws IOException {
        byte[] whole = packed ? Dumps.gzip(dump) : dump;
        DumpFile file = Dumps.inMemory(Arrays.copyOf(whole, whole.length - 1 - cut % whole.length), !piped);
        assertThatThrownBy(() -> Dumps.keys(file)).isInstanceOf(Failure.class).hasMessageMatching(REFUSAL);
    }

    @Property(tries = 1500, seed = "6")
    void aChangedByteIsRefused(@ForAll long seed) {
        Random random = new Random(seed);
        byte[] changed = dump.clone();
        int at = random.nextInt(changed.length);
        changed[at] = (byte) (changed[at] + 1 + random.nextInt(255));
        assertThatThrownBy(() -> Dumps.keys(changed))
                .isInstanceOf(Failure.class)
                .hasMessageMatching(REFUSAL);
    }

    /** Without the checksum, damage gets as far as the counts, and the members. */
    @Property(tries = 3000, seed = "6")
    void damageWithoutAChecksumGivesSaneKeysOrARefusal(@ForAll long seed) {
        Random random = new Random(seed);
        byte[] changed = dump.clone();
        int[] telling = {0x80, 0x81, 0xc3, 0xff, 0xfe, 0xf0, 0, 0x7f};
        for (int changes = 1 + random.nextInt(4); changes > 0; changes--) {
            changed[random.nextInt(changed.length)] =
                    (byte) (random.nextBoolean() ? random.nextInt() : telling[random.nextInt(telling.length)]);
        }
        Arrays.fill(changed, changed.length - 8, changed.length, (byte) 0);
        boolean withMembers = random.nextBoolean();
        DumpParser.Keys checks = new DumpParser.Keys() {
            @Override
            public @Nullable MemberSink membersOf(int db, KeyName key) {
                return withMembers
                        ? (name, valueLength) -> assertThat(valueLength).isNotNegative()
                        : null;
            }

            @Override
            public boolean accept(DumpKey key) {
                assertThat(key.bytes()).isBetween(1L, 100L * changed.length);
                return true;
            }
        };
        try {
            Dumps.inMemory(changed, random.nextInt(8) > 0)
                    .read(new Cancellation(), bytes -> {}, in -> new DumpParser(in, Allocator.JEMALLOC).parse(checks));
        } catch (Failure refusal) {
            assertThat(refusal).hasMessageMatching(REFUSAL);
        }
    }
}
