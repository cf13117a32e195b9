package dev.rkshard.scan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.rkshard.support.Await;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Program;
import dev.rkshard.support.Relay;
import dev.rkshard.support.ReportSchema;
import dev.rkshard.support.Run;
import dev.rkshard.support.Standalone;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

/** One server misbehaves during a scan. It must end complete with every key counted, or incomplete and say so. */
class NodeFaultsIT {
    private static final int KEYS = 20_000;
    /** Well into the scan, and far from its end. */
    private static final int MIDWAY_BYTES = 200_000;

    private final Standalone server =
            new Standalone("--busy-reply-threshold", "20", "--enable-debug-command", "yes", "--hz", "100");
    private final Relay relay = new Relay(server.server().address());

    @BeforeEach
    void load() {
        server.load(KEYS, i -> List.of("SET", "key:" + i, i));
    }

    @AfterEach
    void stop() {
        relay.close();
        server.close();
    }

    private Run scanWhile(Runnable fault, Object... options) {
        Run run = server.scan(
                relay.after(MIDWAY_BYTES, fault).mapping(),
                Run.words(options).contains("--timeout") ? List.of() : List.of("--timeout", "60s"),
                options);
        relay.assertActed();
        return run;
    }

    @Test
    void aDroppedConnectionGoesOnFromItsCursor() {
        JsonNode report = scanWhile(relay::dropConnections).expect(0).json();

        assertThat(report.at("/totals/keys").asInt()).isEqualTo(KEYS);
        assertThat(report.get("notes")).isEmpty();
    }

    @Test
    void aRestartedServerIsScannedAgainFromTheStart() {
        server.client().save();

        JsonNode report = scanWhile(server.server()::restart).expect(0).json();

        assertThat(report.at("/totals/keys").asInt()).isEqualTo(KEYS);
        assertThat(report.at("/notes/0").asText()).contains("began again");
    }

    @Test
    void aKilledServerLeavesAPartialReport() {
        JsonNode report = scanWhile(server.server()::kill, "--retry-for", "500ms")
                .expect(4)
                .json();

        assertThat(report.at("/shards/0/status").asText()).isEqualTo("partial");
        assertThat(report.at("/totals/keys").asInt()).isBetween(1, KEYS - 1);
        assertThat(report.at("/gaps/0").asText()).contains(server.address());
    }

    @Test
    void aServerThatHangsIsGivenUp() {
        JsonNode report = scanWhile(
                        () -> Program.signal(server.server().pid(), "STOP"), "--timeout", "1s", "--retry-for", "100ms")
                .expect(4)
                .json();

        assertThat(report.at("/gaps/0").asText()).contains("did not answer within 1s");
    }

    @Test
    void aBusyScriptIsWaitedOut() {
        waitsOut("BUSY", other -> other.eval("while true do end"), Jedis::scriptKill);
    }

    @Test
    void loadingIsWaitedOut() {
        server.client().configSet(Map.of("key-load-delay", "3000", "loading-process-events-interval-bytes", "1024"));

        waitsOut(
                "LOADING",
                other -> other.sendCommand(() -> "DEBUG".getBytes(UTF_8), "RELOAD"),
                other -> other.configSet("key-load-delay", "0"));
    }

    /** The fault ends only once the scan has met its error. */
    private void waitsOut(String error, Function<Jedis, Object> begin, Consumer<Jedis> end) {
        try (Jedis beginner = server.connect();
                Jedis ender = server.connect()) {
            CompletableFuture<Object> ended = Await.inBackground(() -> {
                Await.until("the scan meets " + error, () -> relay.passedOn(error));
                end.accept(ender);
                return error;
            });

            JsonNode report = scanWhile(() -> {
                        CompletableFuture<Object> fault = Await.inBackground(() -> begin.apply(beginner));
                        Await.until("the server answers " + error, () -> fault.isDone() || answers(error));
                    })
                    .expect(0)
                    .json();

            assertThat(relay.passedOn(error)).isTrue();
            assertThat(report.at("/totals/keys").asInt()).isEqualTo(KEYS);
            ended.join();
        }
    }

    private boolean answers(String error) {
        try {
            server.client().dbSize();
            return false;
        } catch (redis.clients.jedis.exceptions.JedisDataException e) {
            return e.getMessage().startsWith(error);
        }
    }

    @Test
    void keysThatExpireOrChangeTypeAreOrdinaryChurn() {
        server.load(300, i -> List.of("SET", "shifty:" + i, "x".repeat(1_100_000 / (1 + i % 2 * 300))));

        JsonNode report = scanWhile(() -> {
                    server.load(KEYS / 2, i -> List.of("PEXPIRE", "key:" + i, 1));
                    server.load(
                            300,
                            i -> List.of(
                                    "EVAL",
                                    "redis.call('UNLINK', KEYS[1]) return redis.call('RPUSH', KEYS[1], 1)",
                                    1,
                                    "shifty:" + i));
                })
                .expect(0)
                .json();

        assertThat(report.at("/totals/keys").asInt()).isBetween(KEYS / 2 + 300, KEYS + 300);
        assertThat(report.at("/totals/drift").asLong()).isPositive();
    }

    @Test
    void aMassDeletionThatShrinksTheTableListsNoKeyTwice() {
        JsonNode report = scanWhile(
                        () -> {
                            server.load(KEYS - 40, i -> List.of("UNLINK", "key:" + (40 + i)));
                            Await.pause(Duration.ofMillis(300));
                        },
                        "--top",
                        10_000)
                .expect(0)
                .json();

        List<String> listed = Nodes.texts(report.get("bigKeys"), "key");
        assertThat(listed)
                .doesNotHaveDuplicates()
                .containsAll(IntStream.range(0, 40).mapToObj(i -> "key:" + i).toList());
        assertThat(report.at("/shards/0/coverage/keysAfter").asInt()).isEqualTo(40);
        assertThat(report.at("/totals/drift").asLong()).isPositive();
    }

    @Test
    void maxDurationEndsTheScanAsIncomplete() {
        relay.after(MIDWAY_BYTES, () -> Await.pause(Duration.ofSeconds(30)));

        JsonNode report = server.scan(relay.mapping(), "--max-duration", "500ms", "--timeout", "60s")
                .expect(4)
                .json();

        assertThat(report.at("/gaps/0").asText()).contains("stopped early");
    }

    @Test
    void aSignalStillWritesThePartialReport(@TempDir Path folder) throws IOException {
        CountDownLatch midway = new CountDownLatch(1);
        relay.after(MIDWAY_BYTES, () -> {
            midway.countDown();
            Await.pause(Duration.ofSeconds(60));
        });
        Path file = folder.resolve("report.json");
        try (Program scan = Program.start(
                Map.of(),
                "scan",
                "--cluster",
                server.address(),
                relay.mapping(),
                "--heat",
                "off",
                "--max-load",
                100,
                "--timeout",
                "60s",
                "--output",
                file)) {
            Await.until("the scan is under way", () -> midway.getCount() == 0);
            Program.signal(scan.process().pid(), "TERM");

            assertThat(scan.finish().expect(143).out()).contains("INCOMPLETE");
        }
        JsonNode report = ReportSchema.check(new ObjectMapper().readTree(file.toFile()));
        assertThat(report.get("complete").asBoolean()).isFalse();
        assertThat(report.at("/totals/keys").asInt()).isBetween(1, KEYS - 1);
    }

    @Test
    void hugeAndOddNamesFitASmallHeapAndASmallReport() {
        server.load(12, i -> List.of("SET", "huge:" + i + ":" + "n".repeat(1 << 20), 1));
        server.load(200, i -> List.of("SET", "{" + ":".repeat(5000) + i + "}" + "/a".repeat(3000), 1));

        Run run = Program.run(
                        Map.of("JAVA_OPTS", "-Xmx64m"),
                        "scan",
                        "--cluster",
                        server.address(),
                        "--heat",
                        "off",
                        "--max-load",
                        100,
                        "--format",
                        "json")
                .expect(0);

        assertThat(run.json().at("/totals/keys").asInt()).isEqualTo(KEYS + 212);
        assertThat(run.json().at("/bigKeys/0/key").asText())
                .startsWith("huge:")
                .contains("bytes, crc32")
                .hasSizeLessThan(300);
        assertThat(run.out().length()).isLessThan(5_000_000);
    }
}
