package dev.rkshard.heat;

import static dev.rkshard.heat.Sampled.calls;
import static dev.rkshard.heat.Sampled.monitorNotes;
import static dev.rkshard.heat.Sampled.scan;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.support.Await;
import dev.rkshard.support.Caller;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import dev.rkshard.support.Workload;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/** By default a node is heard only where that is needed, and nothing known of it speaks against it. */
class WhenToListenIT {
    private static final int CALM = 100;
    private static final int BUSY = 2000;
    private static final String LONG_SCRIPT = "for i = 1, 200000 do redis.call('EXISTS', 'x') end";

    private static Workload reads(TestCluster cluster, String key, int perSecond) {
        return Workload.of(cluster, 100, perSecond, i -> List.of("GET", key));
    }

    private static void assertLeftOut(TestCluster cluster, int perSecond, String why) {
        try (Workload load = reads(cluster, "flag", perSecond)) {
            JsonNode report = scan(cluster.seed());

            assertThat(calls(cluster.node(0), "monitor")).isZero();
            assertThat(monitorNotes(report)).contains(why);
            assertThat(report.at("/shards/0/opsPerSec").asDouble()).isPositive();
            assertThat(report.get("verdict").asText())
                    .doesNotEndWith("No problems found.")
                    .contains(perSecond == CALM ? "Heat was not measured" : "Hot keys were not measured");
        }
    }

    @ParameterizedTest
    @CsvSource({"STRING,''", "HASH,''", "STRING,flag*"})
    void aCalmNodeThatHoldsALargeValueIsNotHeard(String type, String match) {
        try (TestCluster cluster = TestCluster.start(1, 0);
                Workload load = reads(cluster, "flag", CALM)) {
            cluster.load(1000, i -> List.of("HSET", "doc", i, i));
            try (Jedis writer = cluster.connect(0)) {
                if (type.equals("STRING")) {
                    writer.setrange("model", 400_000, "x");
                } else {
                    writer.eval("redis.call('HSET', 'doc', 'blob', string.rep('x', 1500000))");
                    writer.slowlogReset();
                    writer.configResetStat();
                }
            }

            JsonNode report = match.isEmpty() ? scan(cluster.seed()) : scan(cluster.seed(), "--match", match);
            Run watch = Run.of("watch", "--cluster", cluster.seed(), "--heat-window", "300ms", "--count", 2);

            assertThat(calls(cluster.node(0), "monitor")).isZero();
            assertThat(List.of(monitorNotes(report), watch.expect(0).out()))
                    .allMatch(notes -> notes.contains("may hold a value"));
        }
    }

    @Test
    void aCalmNodeWithSmallValuesIsHeardAfterItsWalk() {
        try (TestCluster cluster = TestCluster.start(2, 0);
                Workload calm = reads(cluster, "{b}calm", CALM)) {
            cluster.load(30_000, i -> List.of("HSET", "{b}wide", "field" + i, i));
            cluster.load(4000, i -> List.of("HSET", "{b}catalog", i, "x".repeat(700)));
            cluster.load(1, i -> List.of("SET", "{b}calm", "text"));

            assertThat(scan(cluster.seed()).at("/hotKeys/0/bytes").asLong()).isPositive();
            assertThat(scan(cluster.seed(), "--match", "*calm")
                            .at("/hotKeys/0/key")
                            .asText())
                    .isEqualTo("{b}calm");
            assertThat(Run.of("watch", "--cluster", cluster.seed(), "--heat-window", "500ms", "--count", 1)
                            .expect(0)
                            .out())
                    .contains("{b}calm");
            try (Workload busy = reads(cluster, "{a}busy", BUSY)) {
                Run run = cluster.scan("--heat", "auto", "--heat-window", "1s").expect(0);

                assertThat(run.err()).contains("{a}busy").doesNotContain("{b}calm");
                assertThat(Nodes.texts(run.json().get("hotKeys"), "key")).containsExactly("{a}busy", "{b}calm");
                assertThat(run.json().at("/hotKeys/1/bytes").asLong()).isPositive();
            }
        }
    }

    @Test
    void aWaveOnACalmNodeIsHeardWhileItLasts() {
        try (TestCluster cluster = TestCluster.start(1, 0);
                Workload calm = reads(cluster, "flag", CALM)) {
            Jedis node = cluster.node(0);
            node.setrange("model", 400_000, "x");
            CompletableFuture<Run> scan =
                    Await.inBackground(() -> cluster.scan("--heat", "auto", "--heat-window", "4s"));
            Await.until("the window is under way", () -> calls(node, "slowlog|get") > 0);
            Await.pause(Duration.ofMillis(500));
            assertThat(calls(node, "monitor")).isZero();
            long sent;
            try (Workload wave = reads(cluster, "sale", 4000)) {
                Await.until("the wave is over", () -> wave.sent() >= 6000);
                sent = wave.sent();
            }

            assertThat(Nodes.one(scan.join().expect(0).json().get("hotKeys"), "key", "sale")
                            .get("opsPerSec")
                            .asDouble())
                    .isCloseTo(sent / 4.0, withinPercentage(25));
        }
    }

    @Test
    void aBusyNodeIsHeardNoLongerThanTheEstimateNeeds() {
        try (TestCluster cluster = TestCluster.start(1, 0);
                Workload load = reads(cluster, "flag", Workload.FLAT_OUT)) {
            cluster.node(0).setrange("model", 8 << 20, "x");

            JsonNode report = cluster.scan("--heat", "auto", "--heat-window", "4s")
                    .expect(0)
                    .json();

            assertThat(Nodes.one(report.at("/heat/sources"), "source", "monitor")
                            .get("requests")
                            .asLong())
                    .isBetween(4000L, 50_000L);
        }
    }

    @ParameterizedTest
    @CsvSource({"100,1,false", "2000,2,false", "100,1,true"})
    void aNodeThatRunsLongScriptsIsNotHeard(int perSecond, int runs, boolean onlyInTheStatistics) {
        try (TestCluster cluster = TestCluster.start(1, 0)) {
            IntStream.range(0, runs).forEach(run -> cluster.node(0).eval(LONG_SCRIPT));
            if (onlyInTheStatistics) {
                cluster.load(5000, i -> List.of("EVAL", "return 1", 0));
                cluster.node(0).slowlogReset();
                cluster.node(0).configSet("slowlog-log-slower-than", "-1");
            }

            assertLeftOut(cluster, perSecond, "has run a script");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"script", "transaction"})
    void oneLongStepDoesNotSilenceABusyNode(String kind) {
        try (TestCluster cluster = TestCluster.start(1, 0)) {
            if (kind.equals("script")) {
                cluster.node(0).eval(LONG_SCRIPT);
            } else {
                try (Jedis loader = cluster.connect(0)) {
                    Caller.transaction(loader, 60_000, "v");
                }
            }
            try (Workload load = reads(cluster, "flag", BUSY)) {
                assertThat(scan(cluster.seed()).at("/hotKeys/0/key").asText()).isEqualTo("flag");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"MGET", "PUBLISH"})
    void longReadsAndMediumMessagesAreNoLargeWrites(String command) {
        List<String> words = command.equals("MGET")
                ? Stream.concat(Stream.of(command), IntStream.range(0, 200).mapToObj(i -> "{p}:details:en-US:v2:" + i))
                        .toList()
                : List.of(command, "events", "x".repeat(4000));
        try (TestCluster cluster = TestCluster.start(1, 0);
                Workload load = Workload.of(cluster, 100, BUSY, i -> i % 4 == 0 ? words : List.of("GET", "flag"))) {
            JsonNode report = scan(cluster.seed());

            assertThat(monitorNotes(report)).doesNotContain("large writes");
            assertThat(report.at("/hotKeys/0/key").asText()).isEqualTo("flag");
        }
    }

    @Test
    void aBarelyBusyNodeIsWalkedFirst() {
        try (TestCluster cluster = TestCluster.start(1, 0)) {
            cluster.node(0).setrange("model", 8 << 20, "x");
            try (Workload load = reads(cluster, "flag", 650)) {
                assertThat(monitorNotes(scan(cluster.seed()))).contains("may hold a value");
                assertThat(calls(cluster.node(0), "monitor")).isZero();
            }
        }
    }

    @Test
    void aNodeWithoutRoomForTheBufferIsNotHeard() {
        try (TestCluster cluster = TestCluster.start(1, 0, "--maxmemory", "4mb")) {
            assertLeftOut(cluster, BUSY, "of memory free");
        }
    }

    @Test
    void aFullCacheIsStillHeard() {
        try (TestCluster cluster = TestCluster.start(1, 0, "--maxmemory", "8mb", "--maxmemory-policy", "allkeys-lru")) {
            cluster.load(15_000, i -> List.of("SET", "cache:" + i, "x".repeat(1000)));
            cluster.node(0).setrange("page", 300_000, "x");
            try (Workload load = reads(cluster, "flag", 800)) {
                assertThat(scan(cluster.seed()).at("/hotKeys/0/key").asText()).isEqualTo("flag");
            }
        }
    }

    @Tag("extra")
    @ParameterizedTest
    @ValueSource(strings = {"RKSHARD_REDIS_8", "RKSHARD_REDIS_8_6"})
    void keySizeHistogramsSpareABusyNodeWithAHugeString(String variable) {
        try (TestCluster cluster = TestCluster.start(Path.of(requireNonNull(System.getenv(variable))), 1, 0)) {
            cluster.node(0).setrange("model", 9 << 20, "x");

            assertLeftOut(cluster, BUSY, "a value of about 8.0 MiB");
        }
    }

    @Tag("extra")
    @Test
    void theCommandLogSparesABusyNodeWithRepeatedLargeWrites() {
        try (TestCluster cluster =
                TestCluster.start(Path.of(requireNonNull(System.getenv("RKSHARD_VALKEY_9"))), 1, 0)) {
            cluster.node(0).publish("models", "x".repeat(1_500_000));
            Await.pause(Duration.ofSeconds(2));
            cluster.node(0).publish("models", "x".repeat(1_500_000));

            assertLeftOut(cluster, BUSY, "log shows large writes");
        }
    }
}
