package dev.rkshard.heat.cost;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.support.Caller;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.ReportSchema;
import dev.rkshard.support.TestCluster;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.io.IOUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The sources of cost that are not always there, or must not always be used. */
@SuppressWarnings("try")
class CostSourcesIT {
    private static final String QUEUE = "tasks:running";

    private static TestCluster withQueue(Path server, int replicas, String... options) {
        TestCluster cluster = TestCluster.start(server, 1, replicas, options);
        cluster.load(8000, i -> List.of("RPUSH", QUEUE, "task-%030d".formatted(i)));
        return cluster;
    }

    private static Caller searcher(TestCluster cluster) {
        return Caller.of(cluster, 0, "reaper", 10, Duration.ZERO, "LPOS", QUEUE, "none");
    }

    private static JsonNode scan(TestCluster cluster, String heat) {
        return ReportSchema.check(cluster.scan("--heat", heat, "--heat-window", "2s", "--busy-cpu", 5)
                .expect(0)
                .json());
    }

    private static JsonNode source(JsonNode report, String name) {
        return Nodes.one(report.at("/heat/sources"), "source", name);
    }

    private static Object hotKeys(TestCluster cluster, String... arguments) {
        return cluster.node(0).sendCommand(() -> "HOTKEYS".getBytes(UTF_8), arguments);
    }

    private static Object keysOfRun(TestCluster cluster) {
        List<?> run = (List<?>) ((List<?>) hotKeys(cluster, "GET")).get(0);
        return run.get(run.size() - 1);
    }

    @Test
    @Tag("extra")
    void hotKeysNamesTheKeyWithoutMonitorAndLeavesTheNodeAsItWas() {
        try (TestCluster cluster = withQueue(Path.of(System.getenv("RKSHARD_REDIS_8_6")), 0);
                Caller load = searcher(cluster)) {
            JsonNode report = scan(cluster, "lfu");

            assertThat(report.get("verdict").asText()).contains("LPOS on " + QUEUE, "from reaper");
            assertThat(source(report, "hotkeys").get("used").asBoolean()).isTrue();
            assertThat(hotKeys(cluster, "GET")).isNull();

            hotKeys(cluster, "START", "METRICS", "1", "CPU");
            hotKeys(cluster, "STOP");
            Object theirs = keysOfRun(cluster);

            assertThat(source(scan(cluster, "lfu"), "hotkeys").get("note").asText())
                    .contains("somebody else's");
            assertThat(keysOfRun(cluster)).usingRecursiveComparison().isEqualTo(theirs);
        }
    }

    @Test
    @Tag("extra")
    void slotStatsNamesTheSlotWithoutMonitor() {
        try (TestCluster cluster = withQueue(
                        Path.of(System.getenv("RKSHARD_VALKEY_9")),
                        0,
                        "--cluster-slot-stats-enabled",
                        "yes",
                        "--slowlog-log-slower-than",
                        "-1");
                Caller load = searcher(cluster)) {
            assertThat(scan(cluster, "lfu").get("verdict").asText())
                    .contains("LPOS", "in slot " + KeyName.utf8(QUEUE).slot());
        }
    }

    @Test
    void theSlowLogNamesTheKeyAndClientWithoutMonitor() {
        try (TestCluster cluster = withQueue(TestCluster.program(), 0);
                Caller load = Caller.of(
                        cluster, 0, "report", 1, Duration.ofMillis(5), "EVAL", "for i = 1, 5000000 do end", 1, QUEUE)) {
            assertThat(scan(cluster, "lfu").get("verdict").asText()).contains("EVAL", "on " + QUEUE, "from report");
        }
    }

    @Test
    void veryManyClientsAreListedInPages() throws IOException {
        List<Socket> idle = new ArrayList<>();
        try (TestCluster cluster = withQueue(TestCluster.program(), 0);
                Caller load = searcher(cluster)) {
            for (int i = 0; i < 2100; i++) {
                idle.add(new Socket(
                        InetAddress.getLoopbackAddress(),
                        cluster.server(0).address().port()));
            }

            JsonNode report = scan(cluster, "auto");

            assertThat(report.get("verdict").asText()).contains("from reaper");
            assertThat(report.at("/clients/1/connections").asInt()).isGreaterThanOrEqualTo(2100);
            assertThat(cluster.node(0).info("commandstats")).contains("cmdstat_client|list:calls=5,");
        } finally {
            IOUtils.close(idle.toArray(Socket[]::new));
        }
    }

    @Test
    void aBusyReplicaHasALedgerOfItsOwn() {
        try (TestCluster cluster = withQueue(TestCluster.program(), 1)) {
            cluster.node(0).waitReplicas(1, 30_000);
            try (Caller load = new Caller(() -> cluster.connect(1), "reader", Duration.ZERO, client -> {
                client.readonly();
                IntStream.range(0, 20).forEach(i -> client.lpos(QUEUE, "none"));
            })) {
                assertThat(scan(cluster, "auto").get("verdict").asText())
                        .contains(cluster.address(1) + ", a replica", "LPOS on " + QUEUE);
            }
        }
    }
}
