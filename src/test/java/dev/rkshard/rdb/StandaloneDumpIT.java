package dev.rkshard.rdb;

import static dev.rkshard.support.Nodes.one;
import static dev.rkshard.support.Nodes.texts;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.base.Units;
import dev.rkshard.demo.LocalServer;
import dev.rkshard.support.Program;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

/** Dumps that are of no cluster, the samples, and the bound on memory. */
class StandaloneDumpIT {
    @TempDir
    Path folder;

    private Path dumpOf(String name, String prefix) throws IOException {
        DumpWriter dump = DumpWriter.redis(10).field("redis-ver", "7.0.15");
        IntStream.range(0, 20_000).forEach(i -> dump.stringKey(prefix + i));
        return Files.write(folder.resolve(name), dump.end());
    }

    @Test
    void countsExpiredKeysApartAndColdBytesByPattern() throws IOException {
        DumpWriter dump = DumpWriter.redis(10);
        for (int i = 0; i < 50; i++) {
            dump.bytes(252).fixed(DumpWriter.MADE_AT * 1000 - 1).stringKey("gone:" + i);
            dump.bytes(252)
                    .fixed(DumpWriter.MADE_AT * 1000 + 1)
                    .bytes(248)
                    .numbers(5)
                    .stringKey("warm:" + i);
            dump.bytes(248).numbers(200_000).stringKey("cold:" + i);
        }
        JsonNode report = Dumps.scan(Files.write(folder.resolve("old.rdb"), dump.end()))
                .expect(0)
                .json();
        assertThat(report.get("startedAt").asText()).isEqualTo("2023-11-14T22:13:20Z");
        assertThat(report.at("/totals/keys").asLong()).isEqualTo(100);
        assertThat(report.at("/shards/0").findValue("expiredKeys").asLong()).isEqualTo(50);
        // The keys that live on are like them in all but their time.
        assertThat(report.at("/shards/0/coverage/expiredBytes"))
                .isEqualTo(one(report.get("patterns"), "pattern", "warm:<id>").get("bytes"));
        JsonNode cold = one(report.get("patterns"), "pattern", "cold:<id>");
        assertThat(cold.get("coldBytes")).isEqualTo(cold.get("bytes"));
        assertThat(one(report.get("patterns"), "pattern", "warm:<id>")
                        .get("coldBytes")
                        .toString())
                .isEqualTo("0");
    }

    @Test
    void twoBackupsOfOneServerCountAsOne() throws IOException {
        JsonNode once = Dumps.scan(dumpOf("monday.rdb", "user:")).expect(0).json();
        JsonNode twice = Dumps.scan(dumpOf("monday.rdb", "user:"), dumpOf("tuesday.rdb", "user:"))
                .expect(0)
                .json();
        assertThat(twice.get("totals")).isEqualTo(once.get("totals"));
        assertThat(twice.at("/source/cluster").toString()).isEqualTo("false");
    }

    @Test
    void planClusterSpreadsAStandaloneDumpOverMasters() throws IOException {
        Run plan =
                Run.of("plan", "cluster", "--memory", "1MiB", "--rdb", dumpOf("dump.rdb", "user:"), "--format", "json");
        // Some 1.4 MiB, doubled for growth, on masters that may fill three quarters of 1 MiB.
        assertThat(plan.expect(0).json().get("masters").asInt()).isEqualTo(4);
    }

    @Test
    void dumpsOfTwoServersAreRefused() throws IOException {
        assertThat(Dumps.scan(dumpOf("a.rdb", "user:"), dumpOf("b.rdb", "item:"))
                        .expect(2)
                        .err())
                .contains("a.rdb", "b.rdb", "not two shards of one cluster");
    }

    @Test
    void saysWhatIsNotThere() {
        assertThat(Dumps.scan(folder).expect(3).err()).contains("There is no *.rdb or *.rdb.gz file in");
        assertThat(Dumps.scan(folder.resolve("x.rdb")).expect(3).err()).contains("x.rdb: no such file");
    }

    @Test
    void readsWhatRedisCliStreamsFromAServer() {
        try (LocalServer server = LocalServer.start(TestCluster.program(), List.of("--repl-diskless-sync-delay", "0"));
                Jedis client = Dumps.client(server)) {
            MixedData.load(client, 100, 100);
            Run run = Program.runCommand(
                    "sh",
                    "-c",
                    "\"$(command -v redis-cli || command -v valkey-cli)\" -h 127.0.0.1 -p $0 --rdb - | RKSHARD_JAR=$1 sh $2 scan --rdb - --format json",
                    server.address().port(),
                    Program.JAR,
                    Program.LAUNCHER);
            assertThat(run.expect(0).json().at("/totals/keys").asLong()).isEqualTo(client.dbSize());
        }
    }

    @Test
    void theSamplesShowFindings() {
        JsonNode report = Dumps.scan("samples/rdb", "--nodes", "samples/rdb/nodes.txt")
                .expect(0)
                .json();
        assertThat(texts(report.get("findings"), "code")).contains("big-key", "wide-tag", "ignored-tag");
    }

    @Test
    void aSmallHeapReadsAHashOfAGigabyteAndManyKeys() throws IOException {
        int fields = 250_000;
        int keys = 500_000;
        try (Program scan = Program.start(Map.of("JAVA_OPTS", "-Xmx64m"), "scan", "--rdb", "-", "--format", "json")) {
            try (OutputStream stdin = new BufferedOutputStream(scan.process().getOutputStream(), 1 << 16)) {
                stdin.write(DumpWriter.redis(10).key(4, "huge").numbers(fields).soFar());
                byte[] value = new DumpWriter("").strings("v".repeat(4300)).soFar();
                for (int i = 0; i < fields; i++) {
                    stdin.write(new DumpWriter("").strings("f" + i).soFar());
                    stdin.write(value);
                }
                for (int i = 0; i < keys; i++) {
                    stdin.write(new DumpWriter("")
                            .stringKey("user:{" + i + "}:name")
                            .soFar());
                }
                stdin.write(new DumpWriter("").bytes(255).fixed(0).soFar());
            }
            JsonNode report = scan.finish().expect(0).json();
            assertThat(report.at("/totals/keys").asLong()).isEqualTo(1 + keys);
            assertThat(report.at("/bigKeys/0/bytes").asLong()).isGreaterThan(Units.GIB);
        }
    }
}
