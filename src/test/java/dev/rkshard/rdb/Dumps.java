package dev.rkshard.rdb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.base.Cancellation;
import dev.rkshard.demo.LocalServer;
import dev.rkshard.memory.Allocator;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.rdb.aof.LaterCommands;
import dev.rkshard.rdb.format.DumpKey;
import dev.rkshard.rdb.format.DumpParser;
import dev.rkshard.support.Run;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import redis.clients.jedis.Jedis;

/** Makes and reads dumps for tests. */
final class Dumps {
    private Dumps() {}

    static DumpFile inMemory(byte[] dump, boolean sizeKnown) {
        return new DumpFile(
                "test.rdb",
                "test.rdb",
                sizeKnown ? Long.valueOf(dump.length) : null,
                null,
                LaterCommands.UNKNOWN,
                () -> new ByteArrayInputStream(dump));
    }

    static List<DumpKey> keys(byte[] dump) {
        return keys(inMemory(dump, true));
    }

    static List<DumpKey> keys(DumpFile file) {
        List<DumpKey> keys = new ArrayList<>();
        file.read(new Cancellation(), bytes -> {}, in -> new DumpParser(in, Allocator.JEMALLOC).parse(keys::add));
        return keys;
    }

    /** Each member with the length of its value. */
    static Map<String, Long> members(DumpFile file, String key) {
        Map<String, Long> members = new HashMap<>();
        file.readMembers(new KeyId(0, KeyName.utf8(key)), new Cancellation(), (name, valueLength) -> assertThat(
                        members.put(new String(name, UTF_8), valueLength))
                .isNull());
        return members;
    }

    static Run scan(Object... arguments) {
        return Run.of("scan", "--format", "json", "--rdb", arguments);
    }

    static Jedis client(LocalServer server) {
        return new Jedis(server.address().host(), server.address().port(), 60_000);
    }

    static Path save(LocalServer server, Path target) throws IOException {
        try (Jedis client = client(server)) {
            client.save();
        }
        return Files.copy(server.folder().resolve("dump.rdb"), target, StandardCopyOption.REPLACE_EXISTING);
    }

    static byte[] gzip(byte[] bytes) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) {
            out.write(bytes);
        }
        return packed.toByteArray();
    }
}
