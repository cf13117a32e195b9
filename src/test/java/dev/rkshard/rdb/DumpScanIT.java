package dev.rkshard.rdb;

import static dev.rkshard.support.Nodes.list;
import static dev.rkshard.support.Nodes.one;
import static dev.rkshard.support.Nodes.texts;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.base.Cancellation;
import dev.rkshard.cli.Cli;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.cli.terminal.Workspace;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.support.Await;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/** The dumps of a real cluster, beside its live scan. */
class DumpScanIT {
    private static final int KEYS = 12_000 + 2;

    @TempDir
    static Path folder;

    private static Path dumps;
    private static Path nodes;
    private static Path replica;
    private static JsonNode live;
    private static List<String> addresses;
    private static long trueBytes;

    @TempDir
    Path scratch;

    @BeforeAll
    static void saveACluster() throws IOException {
        dumps = Files.createDirectory(folder.resolve("dumps"));
        try (TestCluster cluster = TestCluster.start(3, 1, "--maxmemory-policy", "allkeys-lfu")) {
            cluster.load(6000, i -> List.of("SET", "session:" + i, "s".repeat(i % 200), "EX", 9000));
            cluster.load(6000, i -> List.of("SET", "{shop:1}:order:" + i, "o".repeat(300)));
            cluster.load(30_000, i -> List.of("HSET", "cart:1001", "sku:" + i, "c".repeat(40)));
            cluster.load(20_000, i -> List.of("ZADD", "ranking", i, "product:" + i));

            // A table that has just grown keeps its old half until it has been used for a while.
            cluster.load(20_000, i -> List.of("ZSCORE", "ranking", "product:1"));
            cluster.load(30_000, i -> List.of("GET", "session:77"));
            live = cluster.scan().expect(0).json();
            for (int i = 0; i < 3; i++) {
                Jedis node = cluster.node(i);
                trueBytes += node.keys("*").stream()
                        .mapToLong(key -> node.memoryUsage(key, 0))
                        .sum();
                Dumps.save(cluster.server(i), shard(i));
            }
            Await.until(
                    "the replica has every key",
                    () -> cluster.node(3).dbSize() == cluster.node(0).dbSize());
            replica = Dumps.save(cluster.server(3), folder.resolve("replica.rdb"));
            nodes = Files.copy(cluster.server(1).folder().resolve("nodes.conf"), folder.resolve("nodes.conf"));
            addresses = List.of(cluster.address(0), cluster.address(1), cluster.address(2));
        }
    }

    private static Path shard(int index) {
        return dumps.resolve("shard-" + index + ".rdb");
    }

    private static Map<String, String> bySlot(JsonNode report, String field) {
        return list(report.get("slots")).stream()
                .collect(Collectors.toMap(slot -> slot.get("slot").asText(), slot -> slot.get(field)
                        .asText()));
    }

    private static long keys(JsonNode report) {
        return report.at("/totals/keys").asLong();
    }

    private static Run piped(byte[] stdin, Cancellation cancellation, Object... arguments) {
        return piped(new ByteArrayInputStream(stdin), cancellation, arguments);
    }

    private static Run piped(InputStream stdin, Cancellation cancellation, Object... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int exit = Cli.run(
                new Invocation(
                        stdin,
                        new PrintWriter(out),
                        new PrintWriter(err),
                        Map.of(),
                        Invocation.Terminals.NONE,
                        cancellation,
                        new Workspace()),
                Run.words("scan", "--format", "json", "--rdb", arguments).toArray(String[]::new));
        return new Run(exit, out.toString(), err.toString());
    }

    @Test
    void givesTheCountsAndFindingsOfTheLiveScan() {
        JsonNode report = Dumps.scan(dumps).expect(0).json();
        assertThat(keys(report)).isEqualTo(KEYS);
        assertThat(bySlot(report, "keys")).isEqualTo(bySlot(live, "keys"));
        assertThat(report.at("/totals/bytes").asLong()).isCloseTo(trueBytes, withinPercentage(3));
        assertThat(texts(report.get("shards"), "slotRanges")).isEqualTo(texts(live.get("shards"), "slotRanges"));
        assertThat(texts(report.get("shards"), "shard")).containsExactly("shard-0.rdb", "shard-1.rdb", "shard-2.rdb");
        JsonNode sizesOnly = Dumps.scan(dumps, "--heat", "off").expect(0).json();
        assertThat(texts(sizesOnly.get("findings"), "id"))
                .containsExactlyInAnyOrderElementsOf(texts(live.get("findings"), "id"));
        assertThat(texts(sizesOnly.get("findings"), "code")).contains("big-key");
        assertThat(sizesOnly.get("hotKeys")).isEmpty();
        assertThat(one(report.get("bigKeys"), "key", "cart:1001").get("exact").asBoolean())
                .isFalse();
        assertThat(texts(report.get("hotKeys"), "key").subList(0, 3)).contains("session:77");
    }

    @Test
    void theVerdictLeadsWithASkewedShardRatherThanABigKeyElsewhere() {
        JsonNode report = Dumps.scan(dumps, "--heat", "off", "--min-skew-bytes", "100KiB")
                .expect(0)
                .json();
        String skewed = one(report.get("findings"), "code", "skewed-shard")
                .get("message")
                .asText();

        assertThat(texts(report.get("findings"), "code")).contains("big-key");
        assertThat(report.get("verdict").asText()).contains(skewed);
    }

    @Test
    void readsGzipAndStdinAndTellsLikeNamesApart() throws IOException {
        Files.write(
                Files.createDirectory(scratch.resolve("a")).resolve("dump.rdb"),
                Dumps.gzip(Files.readAllBytes(shard(0))));
        Files.copy(shard(1), Files.createDirectory(scratch.resolve("b")).resolve("dump.rdb"));
        Files.writeString(scratch.resolve("b/temp-123.rdb"), "REDIS");
        JsonNode report = piped(
                        Dumps.gzip(Files.readAllBytes(shard(2))),
                        new Cancellation(),
                        scratch,
                        "-",
                        scratch.resolve("b/dump.rdb"))
                .expect(0)
                .json();
        assertThat(texts(report.get("shards"), "shard")).containsExactly("a/dump.rdb", "b/dump.rdb", "stdin");
        assertThat(keys(report)).isEqualTo(KEYS);
    }

    @Test
    void aReplicaIsNotCountedTwice() throws IOException {
        Path csv = scratch.resolve("keys.csv");
        Run run = Dumps.scan(dumps, replica, "--keys-csv", csv).expect(0);
        assertThat(keys(run.json())).isEqualTo(KEYS);
        assertThat(run.out()).contains("is left out: it holds the same shard as");
        assertThat(Files.readAllLines(csv)).hasSize(1 + KEYS);
        assertThat(keys(Dumps.scan(dumps, replica, "--nodes", nodes).expect(0).json()))
                .isEqualTo(KEYS);
    }

    @Test
    void aMissingShardMakesTheReportIncomplete() {
        Run guessed = Dumps.scan(shard(0), shard(2)).expect(4);
        assertThat(guessed.json().get("complete").asBoolean()).isFalse();
        assertThat(guessed.out()).contains("A shard is missing: no dump has a key in slots 5461-10922");
        assertThat(Dumps.scan(shard(0), replica, shard(2)).expect(4).out()).contains("A shard is missing");
        JsonNode known =
                Dumps.scan(shard(0), shard(2), "--nodes", nodes).expect(4).json();
        assertThat(one(known.get("shards"), "status", "unreachable")
                        .get("shard")
                        .asText())
                .isEqualTo(addresses.get(1));
    }

    @Test
    void aLoneShardIsSizedAsANodeOfACluster() throws IOException {
        JsonNode alone = piped(Files.readAllBytes(shard(1)), new Cancellation(), "-")
                .expect(4)
                .json();
        JsonNode together = one(Dumps.scan(dumps).json().get("shards"), "shard", "shard-1.rdb");
        assertThat(alone.at("/totals/bytes")).isEqualTo(together.get("bytes"));
    }

    @Test
    void honoursTheScope() {
        long secondShard = live.at("/shards/1/keys").asLong();
        assertThat(keys(Dumps.scan(dumps, "--match", "session:*").expect(0).json()))
                .isEqualTo(6000);
        assertThat(keys(Dumps.scan(shard(1), "--slot", "5461-10922").expect(0).json()))
                .isEqualTo(secondShard);
        assertThat(keys(Dumps.scan(dumps, "--shard", "shard-1.rdb").expect(0).json()))
                .isEqualTo(secondShard);
        assertThat(keys(Dumps.scan(dumps, "--nodes", nodes, "--shard", addresses.get(1))
                        .expect(0)
                        .json()))
                .isEqualTo(secondShard);
        assertThat(keys(Dumps.scan(shard(1), "--slot", "0-10").expect(4).json()))
                .isZero();
        assertThat(Dumps.scan(dumps, "--shard", "other.rdb").expect(2).err()).contains("The dumps are shard-0.rdb");
    }

    @Test
    void keysInAnotherMastersSlotAreStranded() throws IOException {
        int slot = KeyName.utf8("cart:1001").slot();
        List<SlotSet> ranges = texts(live.get("shards"), "slotRanges").stream()
                .map(SlotSet::parse)
                .toList();
        SlotSet one = SlotSet.range(slot, slot);
        StringBuilder moved = new StringBuilder();
        for (int i = 0; i < 3; i++) {
            SlotSet owned = ranges.get((i + 1) % 3).contains(slot)
                    ? ranges.get(i).union(one)
                    : ranges.get(i).minus(one);
            moved.append("id" + i + " " + addresses.get(i) + "@1 master - 0 0 1 connected "
                    + owned.toString().replace(',', ' ') + "\n");
        }
        JsonNode report = Dumps.scan(dumps, "--nodes", Files.writeString(scratch.resolve("nodes"), moved))
                .expect(0)
                .json();
        long stranded = Long.parseLong(requireNonNull(bySlot(live, "keys").get(String.valueOf(slot))));
        assertThat(one(report.get("findings"), "code", "stranded-keys")
                        .get("value")
                        .asLong())
                .isEqualTo(stranded);
        assertThat(keys(report)).isEqualTo(KEYS - stranded);
    }

    @Test
    void aSlotInTwoDumpsIsADoubtWithoutTheNodes() throws IOException {
        Path stray = Files.write(
                scratch.resolve("stray.rdb"),
                DumpWriter.redis(10).stringKey("cart:1001").end());
        assertThat(Dumps.scan(dumps, stray).expect(4).out()).contains("may be counted twice");
    }

    @Test
    void refusesNodesThatAreNotTheDumps() throws IOException {
        String other =
                "a 10.0.0.1:1@2 master - 0 0 1 connected 0-8000\r\nb 10.0.0.2:1@2 master - 0 0 1 connected 8001-16383\r\n";
        assertThat(Dumps.scan(dumps, "--nodes", Files.writeString(scratch.resolve("other"), "\uFEFF" + other))
                        .expect(2)
                        .err())
                .contains("The --nodes file does not fit");
        assertThat(Dumps.scan(dumps, "--nodes", shard(0)).expect(2).err()).contains("shard-0.rdb: Line 1 is not");
    }

    @Test
    void joinsACaptureWithTheSizesOfItsKeys() throws IOException {
        List<String> keys = List.of("session:199", "session:199", "absent", "{shop:1}:order:5");
        Path log = Files.write(
                scratch.resolve("monitor.log"),
                IntStream.range(0, 4000)
                        .mapToObj(i -> String.format(
                                Locale.ROOT, "1700000000.%06d [0 10.0.0.5:1] \"GET\" \"%s\"", i * 250, keys.get(i % 4)))
                        .toList());
        JsonNode report = Dumps.scan(dumps, "--monitor-log", log).expect(0).json();
        JsonNode hot = one(report.get("hotKeys"), "key", "session:199");
        assertThat(hot.get("opsPerSec").asDouble()).isCloseTo(2000, withinPercentage(1));
        assertThat(hot.get("elements").asLong()).isEqualTo(199);
        assertThat(hot.get("exists").asBoolean()).isTrue();
        assertThat(one(report.get("hotKeys"), "key", "absent").get("exists").toString())
                .isEqualTo("false");
        assertThat(one(report.get("tags"), "tag", "shop:1").get("opsPerSec").asDouble())
                .isCloseTo(1000, withinPercentage(1));
        assertThat(Nodes.list(report.get("shards")).stream()
                        .mapToDouble(shard -> shard.get("opsPerSec").asDouble())
                        .sum())
                .isCloseTo(4000, withinPercentage(1));
        assertThat(report.at("/totals/opsPerSec").isNull())
                .as("one shard is in no capture")
                .isTrue();
    }

    @Test
    void oneDamagedDumpEndsTheScanWithoutAReport() throws IOException {
        Path cut = Files.write(scratch.resolve("cut.rdb"), Arrays.copyOf(Files.readAllBytes(shard(1)), 5000));
        Run run = Dumps.scan(shard(0), cut, shard(2)).expect(3);
        assertThat(run.err())
                .startsWith("rkshard: Cannot read " + cut + " at offset ")
                .contains("truncated")
                .hasLineCount(1);
        assertThat(run.out()).isEmpty();
    }

    @Test
    void anInterruptEndsTheWaitForAPipeAndReportsWhatWasRead() throws IOException {
        Cancellation interrupt = new Cancellation();
        Cancellation testOver = new Cancellation();
        byte[] dump = Files.readAllBytes(shard(0));
        InputStream stalling =
                new java.io.SequenceInputStream(new ByteArrayInputStream(dump, 0, dump.length - 9), new InputStream() {
                    @Override
                    public int read() {
                        interrupt.cancel();
                        testOver.sleep(Duration.ofMinutes(2));
                        return -1;
                    }

                    @Override
                    public int read(byte[] bytes, int from, int length) {
                        return read();
                    }
                });
        JsonNode report = piped(stalling, interrupt, "-").expect(130).json();
        testOver.cancel();
        assertThat(report.get("complete").asBoolean()).isFalse();
        assertThat(report.at("/shards/0/status").asText()).isEqualTo("partial");
        assertThat(keys(report)).isEqualTo(live.at("/shards/0/keys").asLong());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--cluster 127.0.0.1:1",
                "--max-load 25",
                "--exact",
                "--heat monitor",
                "--heat-window 1s",
                "--tls"
            })
    void refusesOptionsOfALiveScan(String option) {
        String[] words = option.split(" ", -1);
        assertThat(Dumps.scan(dumps, words).expect(2).err()).contains(words[0], "does not go with --rdb");
    }
}
