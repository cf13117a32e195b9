package dev.rkshard.heat;

import static dev.rkshard.heat.Sampled.calls;
import static dev.rkshard.heat.Sampled.isMonitored;
import static dev.rkshard.heat.Sampled.monitorNotes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.support.Await;
import dev.rkshard.support.Caller;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import dev.rkshard.support.Workload;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import redis.clients.jedis.Jedis;

/** Large writes, heavy steps and batches among a busy node's small requests. */
class HeavyCommandsIT {
    private static final String FAN_OUT = "for i = 1, 1500 do redis.call('SET', KEYS[1], ARGV[1]) end";

    private static Workload reads(TestCluster cluster, int perSecond) {
        return Workload.of(cluster, 100, perSecond, i -> List.of("GET", "flag"));
    }

    private static JsonNode scan(TestCluster cluster) {
        return cluster.scan("--heat", "auto", "--heat-window", "2s").expect(0).json();
    }

    static Stream<Named<Consumer<Jedis>>> heavyJobs() {
        return Stream.of(
                Named.of("a short script", client -> client.eval(FAN_OUT, 1, "inbox", "x".repeat(20_000))),
                Named.of("a short transaction", client -> Caller.transaction(client, 1000, "x".repeat(6000))),
                Named.of("a long transaction", client -> Caller.transaction(client, 50_000, "x")),
                Named.of("a large write", client -> client.set("model", "x".repeat(1_500_000))));
    }

    @ParameterizedTest
    @MethodSource("heavyJobs")
    void aHeavyJobKeepsMonitorOffWhateverElseGoesOn(Consumer<Jedis> step) {
        try (TestCluster cluster = TestCluster.start(1, 0);
                Workload load = reads(cluster, 8000);
                Caller job = Caller.repeating(cluster, 400, step)) {
            cluster.node(0).eval("for i = 1, 4000000 do end");

            assertThat(monitorNotes(scan(cluster))).contains("left out");
            assertThat(calls(cluster.node(0), "monitor")).isZero();
        }
    }

    @Test
    void aStrainedNodeIsHeardWhileItsLargeValueIsOnlyRead() {
        String value = "x".repeat(6 << 20);
        try (TestCluster cluster = TestCluster.start(1, 0)) {
            cluster.node(0).set("model", value);
            try (Caller reader = Caller.repeating(cluster, 30, client -> client.get("model"))) {
                assertThat(scan(cluster).at("/hotKeys/0/key").asText()).isEqualTo("model");

                cluster.node(0).set("model", value);
                Await.until(
                        "INFO shows the write",
                        () -> cluster.node(0).info("clients").matches("(?s).*client_recent_max_input_buffer:\\d{7}.*"));
                long bursts = calls(cluster.node(0), "monitor");
                assertThat(monitorNotes(scan(cluster))).contains("left out");
                assertThat(calls(cluster.node(0), "monitor")).isEqualTo(bursts);
            }
        }
    }

    @Test
    void aStepThatNothingForetoldEndsMonitorForGood() {
        try (TestCluster cluster = TestCluster.start(1, 0);
                Workload load = reads(cluster, 2000)) {
            CompletableFuture<Run> watch = Await.inBackground(
                    () -> Run.of("watch", "--cluster", cluster.seed(), "--heat-window", "1s", "--count", 4));
            Await.until("a burst runs", () -> isMonitored(cluster.node(0)));
            cluster.node(0).eval(FAN_OUT, 1, "inbox", "x".repeat(4000));
            Await.pause(Duration.ofSeconds(1));
            long bursts = calls(cluster.node(0), "monitor");

            assertThat(watch.join().expect(0).out().lines().toList().get(3))
                    .contains("stopped")
                    .doesNotContain("has run a script");
            assertThat(calls(cluster.node(0), "monitor")).isEqualTo(bursts);
        }
    }

    @Test
    void aSampleThatWasCutShortStandsOnlyForItsOwnTime() {
        try (TestCluster cluster = TestCluster.start(1, 0);
                Workload load = reads(cluster, 2000)) {
            CompletableFuture<JsonNode> scan = Await.inBackground(() -> scan(cluster));
            Await.until("some bursts are over", () -> calls(cluster.node(0), "monitor") > 3);
            cluster.node(0).set("manifest", "x".repeat(600_000));
            cluster.load(60_000, i -> List.of("SET", "import:" + i, i));

            assertThat(Nodes.one(scan.join().get("hotKeys"), "key", "flag")
                            .get("opsPerSec")
                            .asDouble())
                    .isCloseTo(2000, withinPercentage(40));
        }
    }

    @Test
    void theGateDoesNotPassABusyNodeThatWasNotHeard() {
        try (TestCluster cluster = TestCluster.start(1, 0, "--rename-command", "MONITOR", "");
                Workload load = reads(cluster, 2000)) {
            assertThat(cluster.scan("--heat", "auto", "--heat-window", "500ms", "--fail-on", "warning")
                            .expect(4)
                            .err())
                    .contains("cannot pass");
            cluster.scan("--heat", "off", "--fail-on", "warning").expect(0);
        }
    }
}
