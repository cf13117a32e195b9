package dev.rkshard.rdb;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.base.Units;
import dev.rkshard.demo.LocalServer;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.support.Await;
import dev.rkshard.support.ReportSchema;
import dev.rkshard.support.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

class AppendOnlyIT {
    private static final String COMMANDS = "*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$1\r\nv\r\n".repeat(100);
    private static final String SIZE = Units.bytes(COMMANDS.length());

    @TempDir
    Path folder;

    @Test
    void aServersFolderIsReadAsFarAsItsBase() throws IOException {
        readsAsFarAsTheBase(TestCluster.program());
    }

    @Tag("extra")
    @ParameterizedTest
    @ValueSource(strings = {"RKSHARD_REDIS_8", "RKSHARD_REDIS_8_6", "RKSHARD_VALKEY_8", "RKSHARD_VALKEY_9"})
    void soIsANewerServers(String variable) throws IOException {
        readsAsFarAsTheBase(Path.of(requireNonNull(System.getenv(variable), variable)));
    }

    private void readsAsFarAsTheBase(Path program) throws IOException {
        List<String> options = List.of(
                "--appendonly",
                "yes",
                "--appendfsync",
                "always",
                "--appendfilename",
                "my log",
                "--appenddirname",
                "logs");
        try (LocalServer server = LocalServer.start(program, options);
                Jedis client = Dumps.client(server)) {
            Path logs = server.folder().resolve("logs");
            client.set("old", "1");
            client.bgrewriteaof();
            Await.until("the rewrite", () -> client.info("persistence")
                    .matches("(?s).*aof_rewrite_in_progress:0.*aof_rewrites:1.*"));
            assertThat(Dumps.scan(logs).expect(0).json().at("/totals/keys").asLong())
                    .isEqualTo(1);

            client.set("new", "x".repeat(100_000));
            Path increment = logs.resolve("my log.2.incr.aof");
            for (Path given : List.of(
                    server.folder(),
                    logs,
                    logs.resolve("my log.manifest"),
                    logs.resolve("my log.2.base.rdb"),
                    increment)) {
                JsonNode report = ReportSchema.check(Dumps.scan(given).expect(4).json());
                assertThat(report.at("/totals/keys").asLong()).isEqualTo(1);
                assertThat(report.get("verdict").asText()).startsWith("INCOMPLETE");
                assertThat(report.at("/gaps/0").asText())
                        .startsWith("my log: ")
                        .contains("append-only", Units.bytes(Files.size(increment)));
            }

            client.save();
            assertThat(Dumps.scan(server.folder())
                            .expect(0)
                            .json()
                            .at("/totals/keys")
                            .asLong())
                    .isEqualTo(2);
        }
    }

    private static byte[] dump(String mark, int keys, IntPredicate slots) {
        DumpWriter dump = DumpWriter.redis(10).field(mark, "1");
        IntStream.range(0, keys)
                .mapToObj(i -> "user:" + i)
                .filter(name -> slots.test(KeyName.utf8(name).slot()))
                .forEach(dump::stringKey);
        return dump.end();
    }

    private Path log(String node, byte[] base, String commands) throws IOException {
        Path logs = Files.createDirectories(folder.resolve(node).resolve("appendonlydir"));
        Files.write(logs.resolve("appendonly.aof.10.base.rdb"), base);
        Files.writeString(logs.resolve("appendonly.aof.10.incr.aof"), commands);
        Files.writeString(logs.resolve("appendonly.aof.manifest"), """
                file appendonly.aof.10.base.rdb seq 10 type b
                file appendonly.aof.10.incr.aof seq 10 type i
                """);
        return logs;
    }

    private Path log(String commands) throws IOException {
        return log("node", dump("aof-base", 5, slot -> true), commands);
    }

    private static String gaps(Object... given) {
        return Dumps.scan(given).expect(4).json().get("gaps").toString();
    }

    @Test
    void eachNodesFolderIsAShard() throws IOException {
        log("a", dump("aof-base", 3000, slot -> slot < 8192), "");
        log("b", dump("aof-base", 3000, slot -> slot >= 8192), COMMANDS);

        JsonNode report = Dumps.scan(folder).expect(4).json();
        assertThat(report.at("/totals/keys").asLong()).isEqualTo(3000);
        assertThat(report.get("shards").findValuesAsText("status")).containsExactly("complete", "partial");
        assertThat(report.get("gaps")).singleElement().asString().contains("b/appendonlydir/appendonly.aof: ", SIZE);

        log("b", dump("aof-base", 0, slot -> true), COMMANDS);
        assertThat(gaps(folder)).contains(SIZE).doesNotContain("A shard is missing");
    }

    @Test
    void onlyWhatTheManifestListsAsCurrentCounts() throws IOException {
        Path logs = log("");
        Path history = Files.write(logs.resolve("appendonly.aof.9.base.rdb"), dump("aof-base", 2, slot -> true));
        Files.writeString(logs.resolve("appendonly.aof.9.incr.aof"), COMMANDS);
        Path manifest =
                Files.writeString(logs.resolve("appendonly.aof.manifest"), (char) 0xfeff + """
                # copied by hand
                file appendonly.aof.10.base.rdb seq 10 type b

                file appendonly.aof.9.base.rdb seq 9 type h
                file appendonly.aof.9.incr.aof seq 9 type h
                type i file "appendonly.aof.1\\x30.incr.aof" seq 10 startoffset 7
                """.replace("\n", " \r\n"));

        assertThat(Dumps.scan(logs).expect(0).json().at("/totals/keys").asLong())
                .isEqualTo(5);
        assertThat(gaps(history)).contains("append-only", "unknown");
        assertThat(Dumps.scan(logs, "--output", manifest).expect(2).err()).contains("would replace");

        Files.writeString(manifest, "file ../dump.rdb seq 1 type b\n");
        assertThat(Dumps.scan(logs).expect(3).err()).contains("appendonly.aof.manifest: line 1 is not");
    }

    @Test
    void aBaseWithoutItsOtherFilesIsNeverComplete() throws IOException {
        Path logs = log(COMMANDS);
        Path base = logs.resolve("appendonly.aof.10.base.rdb");
        assertThat(gaps(Files.copy(base, folder.resolve("renamed.rdb")))).contains("append-only", "unknown");

        Files.move(logs.resolve("appendonly.aof.manifest"), folder.resolve("kept"));
        assertThat(gaps(logs)).contains(SIZE + " are here", "unknown");

        Files.move(folder.resolve("kept"), logs.resolve("appendonly.aof.manifest"));
        Files.delete(logs.resolve("appendonly.aof.10.incr.aof"));
        assertThat(gaps(logs)).contains("unknown");

        Files.delete(base);
        assertThat(Dumps.scan(logs).expect(3).err()).contains("the base of an append-only file: there is no such file");
    }

    @Test
    void ofADumpAndABaseTheLaterIsRead() throws IOException {
        Path logs = log(COMMANDS);
        Path dump = Files.write(logs.resolveSibling("dump.rdb"), dump("other", 7, slot -> true));
        written(logs.resolve("appendonly.aof.10.base.rdb"), 20);
        written(logs.resolve("appendonly.aof.10.incr.aof"), 40);

        written(dump, 10);
        assertThat(gaps(folder)).contains("appendonly.aof: only the base", SIZE);
        written(dump, 30);
        assertThat(gaps(folder)).contains("dump.rdb: an append-only file beside it", "up to " + SIZE);
        Dumps.scan(dump).expect(0);
        written(dump, 50);
        assertThat(Dumps.scan(folder).expect(0).json().at("/totals/keys").asLong())
                .isEqualTo(7);
    }

    private static void written(Path file, int second) throws IOException {
        Files.setLastModifiedTime(file, FileTime.from(Instant.ofEpochSecond(DumpWriter.MADE_AT + second)));
    }

    @Test
    void aSingleFileIsReadAsFarAsItsPreamble() throws IOException {
        Path file = Files.write(folder.resolve("appendonly.aof"), dump("aof-preamble", 5, slot -> true));
        assertThat(Dumps.scan(folder).expect(0).json().at("/totals/keys").asLong())
                .isEqualTo(5);

        Files.writeString(file, COMMANDS.repeat(100), StandardOpenOption.APPEND);
        Path packed = Files.write(folder.resolve("packed"), Dumps.gzip(Files.readAllBytes(file)));
        assertThat(Stream.of(folder, file, packed).map(AppendOnlyIT::gaps))
                .allSatisfy(gaps -> assertThat(gaps).contains("append-only", Units.bytes(100 * COMMANDS.length())));
    }

    @Test
    void aBaseOfCommandsIsRefusedWithItsSize() throws IOException {
        Path logs = log("");
        Files.writeString(logs.resolve("appendonly.aof.11.base.aof"), COMMANDS);
        Files.writeString(logs.resolve("appendonly.aof.manifest"), "file appendonly.aof.11.base.aof seq 11 type b\n");

        assertThat(Dumps.scan(logs).expect(3).err()).contains("append-only", SIZE, "redis-cli --rdb");
    }
}
