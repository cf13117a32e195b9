package dev.rkshard.heat;

import static dev.rkshard.heat.Sampled.calls;
import static dev.rkshard.heat.Sampled.monitorNotes;
import static dev.rkshard.heat.Sampled.scan;
import static dev.rkshard.support.Impostor.array;
import static dev.rkshard.support.Impostor.bulk;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.support.Impostor;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Standalone;
import dev.rkshard.support.TestCluster;
import dev.rkshard.support.Workload;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Servers whose INFO, logs or statistics are not those of plain Redis. */
class UnusualServersIT {
    private static JsonNode scanAs(TestCluster cluster, UnaryOperator<Impostor> disguise, Object... options) {
        try (Impostor impostor = disguise.apply(new Impostor(cluster.server(0).address()))) {
            return scan(cluster.seed(), "--map-address", cluster.seed() + "=" + impostor.address(), options);
        }
    }

    /** The node is too busy to be heard all the time, so only a right scale gives the rate. */
    private static void assertTrueRate(TestCluster cluster, String command, Function<TestCluster, JsonNode> scan) {
        try (Workload load = Workload.of(cluster, 1000, 60_000, i -> List.of(command, "flag"))) {
            JsonNode report = scan.apply(cluster);

            assertThat(Nodes.one(report.at("/heat/sources"), "source", "monitor")
                            .get("sampledShare")
                            .asDouble())
                    .isLessThan(0.9);
            assertThat(report.at("/hotKeys/0/opsPerSec").asDouble())
                    .isCloseTo(report.at("/shards/0/load/commandsPerSec").asDouble(), withinPercentage(10));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"Cluster is disabled. Use --cluster_mode=yes to enable.", "cluster mode is not enabled"})
    void dragonflyAndKvrocksConnect(String clusterError) {
        try (Standalone server = new Standalone();
                Impostor impostor = new Impostor(server.server().address())
                        .info(info -> info.replace("cluster_enabled:0", "dragonfly_version:df-v1.30.0"))
                        .answer("info default", bulk(""))
                        .answer("cluster", "-ERR " + clusterError + "\r\n")) {
            server.load(10, i -> List.of("SET", "k" + i, i));

            JsonNode report = scan(impostor.address());

            assertThat(report.at("/totals/keys").asInt()).isEqualTo(10);
            assertThat(report.at("/totals/usedMemory").asLong()).isPositive();
            assertThat(report.at("/shards/0/load/cpuPercent").isNull()).isTrue();
        }
    }

    @Test
    void withoutCommandStatisticsRatesAreScaledByAllCommands() {
        try (TestCluster one = TestCluster.start(1, 0)) {
            assertTrueRate(
                    one,
                    "GET",
                    cluster -> scanAs(cluster, fake -> fake.info(info -> info.replaceAll("cmdstat_.*\r\n", ""))));
        }
    }

    @Tag("extra")
    @Test
    void upperCaseModuleCommandsAreCountedInFull() {
        try (TestCluster one = TestCluster.start(Path.of(requireNonNull(System.getenv("RKSHARD_REDIS_8"))), 1, 0)) {
            assertTrueRate(one, "VCARD", cluster -> scan(cluster.seed()));
        }
    }

    @Test
    void redisEightZeroWithAModuleIsNeverMonitored() {
        UnaryOperator<String> withModules = info -> info.replaceAll(".*_version:.*\r\n|module:.*\r\n", "")
                + "module:name=timeseries,ver=80000\r\nmodule:name=vectorset,ver=1\r\n";
        try (TestCluster cluster = TestCluster.start(1, 0);
                Workload load = Workload.of(cluster, 100, 2000, i -> List.of("GET", "flag"));
                Impostor old = new Impostor(cluster.server(0).address())
                        .info(info -> withModules.apply(info) + "redis_version:8.0.3\r\n")) {
            for (String mode : List.of("auto", "monitor")) {
                assertThat(monitorNotes(cluster.scan(
                                        "--heat",
                                        mode,
                                        "--heat-window",
                                        "500ms",
                                        "--map-address",
                                        cluster.seed() + "=" + old.address())
                                .expect(0)
                                .json()))
                        .contains("can crash Redis 8.0", "(timeseries)");
            }
            assertThat(calls(cluster.node(0), "monitor")).isZero();

            assertThat(scanAs(cluster, fake -> fake.info(info -> withModules.apply(info) + "redis_version:8.2.0\r\n"))
                            .at("/hotKeys/0/key")
                            .asText())
                    .isEqualTo("flag");
        }
    }

    @Test
    void zeroCpuAndNetworkAreUnknownAlsoToTheGuards() {
        UnaryOperator<Impostor> zeros =
                fake -> fake.info(info -> info.replaceAll("(used_cpu_\\w+|total_net_\\w+):.*", "$1:0"));
        try (TestCluster cluster = TestCluster.start(1, 0);
                Workload load = Workload.of(cluster, 100, 2000, i -> List.of("GET", "flag"))) {
            JsonNode report = scanAs(cluster, zeros);
            assertThat(List.of("cpuPercent", "inputBytesPerSec", "outputBytesPerSec"))
                    .allMatch(figure -> report.at("/shards/0/load/" + figure).isNull());
            assertThat(report.at("/hotKeys/0/key").asText()).isEqualTo("flag");

            cluster.node(0).setrange("model", 400_000, "x");
            cluster.node(0).configResetStat();
            scanAs(cluster, zeros);
            assertThat(calls(cluster.node(0), "monitor")).isZero();
        }
    }

    @Test
    void oneOddSourceLeavesTheOthers() {
        String enterpriseEntry = array(List.of(
                ":7\r\n",
                ":" + Instant.now().plusSeconds(60).getEpochSecond() + "\r\n",
                ":15000\r\n",
                bulk("Complexity info: N:1"),
                array(List.of(bulk("GET"), bulk("flag")))));
        try (TestCluster cluster = TestCluster.start(1, 0);
                Workload load = Workload.of(cluster, 100, 2000, i -> List.of("GET", "flag"))) {
            assertThat(scanAs(cluster, fake -> fake.answer("slowlog", array(List.of(enterpriseEntry, ":1\r\n"))))
                            .at("/hotKeys/0/slowCommands")
                            .asInt())
                    .isEqualTo(1);

            JsonNode report = scanAs(cluster, fake -> fake.answer("slowlog", "+OK\r\n")
                    .answer("command", array(List.of(":0\r\n")))
                    .answer("cluster slot-stats", array(List.of(":1\r\n"))));
            assertThat(report.at("/hotKeys/0/key").asText()).isEqualTo("flag");
            assertThat(report.at("/hotKeys/0/slowCommands").isNull()).isTrue();
            assertThat(report.at("/shards/0/load/cpuPercent").isNumber()).isTrue();
        }
    }

    @ParameterizedTest
    @CsvSource({"cluster slot-stats,slot-stats", "slowlog,slowlog"})
    void aSourceThatNeverAnswersLeavesTheOthers(String command, String source) {
        try (TestCluster cluster = TestCluster.start(1, 0);
                Workload load = Workload.of(cluster, 100, 2000, i -> List.of("GET", "flag"));
                Impostor silent = new Impostor(cluster.server(0).address()).answer(command, "")) {
            JsonNode report = cluster.scan(
                            "--heat",
                            "monitor",
                            "--heat-window",
                            "1s",
                            "--timeout",
                            "1s",
                            "--map-address",
                            cluster.seed() + "=" + silent.address())
                    .expect(0)
                    .json();

            assertThat(Nodes.where(report.at("/heat/sources"), "used", false))
                    .extracting(unused -> unused.get("source").asText())
                    .contains(source)
                    .doesNotContain("info", "monitor");
            assertThat(report.at("/hotKeys/0/key").asText()).isEqualTo("flag");
            assertThat(report.at("/shards/0/load/cpuPercent").isNumber()).isTrue();
        }
    }

    @Tag("extra")
    @Test
    void slotStatisticsGiveWhicheverFiguresAreOn() {
        Path server = Path.of(requireNonNull(System.getenv("RKSHARD_REDIS_8_6")));
        try (TestCluster cluster = TestCluster.start(server, 1, 0, "--cluster-slot-stats-enabled", "net");
                Workload load = Workload.of(cluster, 100, 2000, i -> List.of("GET", "flag"))) {
            JsonNode usage = scan(cluster.seed()).at("/slots/0/usage");

            assertThat(usage.get("inputBytesPerSec").asDouble()).isPositive();
            assertThat(usage.get("cpuPercent").isNull()).isTrue();
        }
    }
}
