package dev.rkshard.rdb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.base.Cancellation;
import dev.rkshard.demo.LocalServer;
import dev.rkshard.memory.Allocator;
import dev.rkshard.memory.CollectionSizer;
import dev.rkshard.memory.MemoryModel;
import dev.rkshard.model.cluster.ServerBuild;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.rdb.aof.LaterCommands;
import dev.rkshard.rdb.format.DumpKey;
import dev.rkshard.rdb.format.DumpParser;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.TestCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Response;

/** Holds the memory model to MEMORY USAGE on a server that has loaded the same dump. It prints the errors. */
class CalibrationIT {
    @TempDir
    Path folder;

    @Test
    void matchesTheDefaultServer() throws IOException {
        calibrate(TestCluster.program());
    }

    @Tag("extra")
    @ParameterizedTest
    @ValueSource(strings = {"RKSHARD_REDIS_8", "RKSHARD_REDIS_8_6", "RKSHARD_VALKEY_8", "RKSHARD_VALKEY_9"})
    void matchesNewerServers(String variable) throws IOException {
        calibrate(Path.of(requireNonNull(System.getenv(variable), variable)));
    }

    /** These servers write a cluster's keys slot by slot, each slot after a record of its own. */
    @Tag("extra")
    @ParameterizedTest
    @ValueSource(strings = {"RKSHARD_REDIS_8", "RKSHARD_REDIS_8_6", "RKSHARD_VALKEY_8", "RKSHARD_VALKEY_9"})
    void matchesClustersOfNewerServers(String variable) throws IOException {
        try (TestCluster cluster =
                TestCluster.start(Path.of(requireNonNull(System.getenv(variable), variable)), 3, 0)) {
            cluster.load(9000, i -> List.of("SET", "key:" + i, "v".repeat(1 + i % 150)));
            for (int i = 0; i < 3; i++) {
                Dumps.save(cluster.server(i), folder.resolve(i + ".rdb"));
            }
            JsonNode live = cluster.scan().expect(0).json();
            JsonNode report = Dumps.scan(folder).expect(0).json();
            assertThat(Nodes.texts(report.get("slots"), "keys")).isEqualTo(Nodes.texts(live.get("slots"), "keys"));
            assertThat(Nodes.texts(report.get("shards"), "slotRanges"))
                    .isEqualTo(Nodes.texts(live.get("shards"), "slotRanges"));
            assertThat(report.at("/totals/bytes").asLong())
                    .isCloseTo(live.at("/totals/bytes").asLong(), withinPercentage(3));
            assertThat(Dumps.scan(folder.resolve("1.rdb")).expect(4).out())
                    .contains("no dump has a key in slots 0-5460,10923-16383");
        }
    }

    private void calibrate(Path program) throws IOException {
        try (LocalServer server = LocalServer.start(program, List.of())) {
            try (Jedis client = Dumps.client(server)) {
                MixedData.load(client, 5500, 12_000);
                for (int length : List.of(2_100_000, 4_300_000)) {
                    client.set("big:string:" + length, "x".repeat(length));
                }
            }
            Path dump = Dumps.save(server, folder.resolve("dump.rdb"));
            server.restart();
            try (Jedis client = Dumps.client(server)) {
                DumpFile file = DumpFile.of("dump.rdb", dump, LaterCommands.UNKNOWN);
                Allocator allocator = allocatorOf(client);
                List<DumpKey> keys = new ArrayList<>();
                file.read(new Cancellation(), bytes -> {}, in -> new DumpParser(in, allocator).parse(keys::add));
                JsonNode report =
                        Dumps.scan(dump, "--allocator", allocator).expect(0).json();
                JsonNode writer = report.at("/shards/0").findValue("build");
                ServerBuild build = new ServerBuild(
                        writer.get("product").asText(), writer.get("version").asText(), true);
                assertThat(keys).hasSize((int) client.dbSize());
                checkCounts(client, keys, Instant.parse(report.get("startedAt").asText()));
                checkSizes(client, keys, build, report.at("/totals/bytes").asLong());
                checkMembers(client, file, keys);
                checkPredictions(client, MemoryModel.of(build, allocator, false));
            }
        }
    }

    /** The two builds of jemalloc round the 18 bytes of a five-member intset up to 24 or to 32. */
    private static Allocator allocatorOf(Jedis client) {
        if (client.info("memory").contains("mem_allocator:libc")) {
            return Allocator.LIBC;
        }
        client.sadd("probe", "1", "2", "3", "4");
        long sixteen = client.memoryUsage("probe");
        client.sadd("probe", "5");
        long step = client.memoryUsage("probe") - sixteen;
        client.del("probe");
        return step == 8 ? Allocator.BUNDLED : Allocator.JEMALLOC;
    }

    private static void checkCounts(Jedis client, List<DumpKey> keys, Instant madeAt) {
        for (DumpKey key : keys) {
            String name = key.name().toString();
            String type = client.type(name);
            long length =
                    switch (type) {
                        case "string" -> client.strlen(name);
                        case "hash" -> client.hlen(name);
                        case "set" -> client.scard(name);
                        case "zset" -> client.zcard(name);
                        case "list" -> client.llen(name);
                        default -> client.xlen(name);
                    };
            long expiry = client.pexpireTime(name);
            assertThat(List.of(key.value().type().name(), key.value().elements(), key.ttlMillis()))
                    .as(name)
                    .isEqualTo(List.of(type, length, expiry < 0 ? -1 : expiry - madeAt.toEpochMilli()));
        }
    }

    private static void checkSizes(Jedis client, List<DumpKey> keys, ServerBuild build, long reported) {
        List<Response<Long>> truths;
        try (Pipeline pipeline = client.pipelined()) {
            truths = keys.stream()
                    .map(key -> pipeline.memoryUsage(key.name().toString(), 0))
                    .toList();
        }
        long total = 0;
        Map<String, long[]> groups = new TreeMap<>();
        for (int i = 0; i < keys.size(); i++) {
            DumpKey key = keys.get(i);
            String name = key.name().toString();
            long[] sums = groups.computeIfAbsent(
                    name.startsWith("big:") ? name : "small:" + key.value().type(), unused -> new long[2]);
            sums[0] += key.bytes();
            long truth = key.value().groups() != null && name.startsWith("big:")
                    ? Nodes.bytesOfACopy(client, name)
                    : truths.get(i).get();
            sums[1] += truth;
            total += truth;
        }
        groups.put("total", new long[] {reported, total});
        groups.forEach((group, sums) ->
                System.out.printf(Locale.ROOT, "%s %s %+.2f%%%n", build, group, 100.0 * sums[0] / sums[1] - 100));
        groups.forEach((group, sums) -> assertThat(sums[0])
                .as("%s on %s", group, build)
                .isCloseTo(sums[1], withinPercentage(group.startsWith("big:") ? 5 : 3)));
    }

    private static void checkMembers(Jedis client, DumpFile file, List<DumpKey> keys) {
        List<String> names = keys.stream()
                .filter(key -> key.value().type().isSplittable())
                .map(key -> key.name().toString())
                .filter(name -> name.matches("big:.*|small:\\d\\d?:.*"))
                .toList();
        for (String name : names) {
            Map<String, Long> expected = new HashMap<>();
            switch (client.type(name)) {
                case "hash" ->
                    client.hgetAll(name).forEach((field, value) -> expected.put(field, (long) value.length()));
                case "set" -> client.smembers(name).forEach(member -> expected.put(member, 0L));
                default -> client.zrange(name, 0, -1).forEach(member -> expected.put(member, 0L));
            }
            assertThat(Dumps.members(file, name)).as(name).isEqualTo(expected);
        }
    }

    /** Collections that grow on the server, as the pieces of a split do. */
    private static void checkPredictions(Jedis client, MemoryModel model) {
        for (KeyType type : List.of(KeyType.HASH, KeyType.SET, KeyType.ZSET)) {
            for (String prefix : List.of("", "member:")) {
                for (int elements : new int[] {100, 400, 3000}) {
                    CollectionSizer sizer = model.collection(type);
                    client.del("piece");
                    try (Pipeline pipeline = client.pipelined()) {
                        // A table that has just grown keeps its old half until it has been used for a while.
                        for (int turn = 0; turn < 2 * elements; turn++) {
                            int i = turn % elements;
                            String member = prefix + i;
                            if (turn < elements) {
                                sizer.add(member.getBytes(UTF_8), 30);
                            }
                            switch (type.name()) {
                                case "hash" -> pipeline.hset("piece", member, "v".repeat(30));
                                case "set" -> pipeline.sadd("piece", member);
                                default -> pipeline.zadd("piece", 50_000 + i, member);
                            }
                        }
                    }
                    long truth = client.memoryUsage("piece", 0);
                    String what = type + " of " + elements + " " + prefix;
                    assertThat(sizer.isCompact())
                            .as(what)
                            .isEqualTo(client.objectEncoding("piece").matches("listpack|intset"));

                    assertThat(sizer.bytes("piece".length())).as(what).isCloseTo(truth, withinPercentage(5));
                }
            }
        }
    }
}
