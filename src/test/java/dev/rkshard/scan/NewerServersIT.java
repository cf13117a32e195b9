package dev.rkshard.scan;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.ReportSchema;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import dev.rkshard.support.Workload;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/** What only newer servers have. */
@Tag("extra")
class NewerServersIT {
    private static Path server(String variable) {
        return Path.of(requireNonNull(System.getenv(variable), variable));
    }

    @ParameterizedTest
    @ValueSource(strings = {"RKSHARD_REDIS_8", "RKSHARD_VALKEY_9"})
    void aTagsLongNamesEvictNothingFromAFullNode(String variable) {
        try (TestCluster cluster = TestCluster.start(server(variable), 1, 0, "--maxmemory-policy", "allkeys-lru")) {
            cluster.load(20_000, i -> List.of("SET", "key:" + i, i));
            cluster.load(200, i -> List.of("SET", "{a}" + i + "k".repeat(256 << 10), i));
            Jedis node = cluster.node(0);
            node.configSet("maxmemory", String.valueOf(Nodes.info(node, "used_memory") + (5 << 20)));

            JsonNode report = cluster.scan().expect(0).json();

            assertThat(report.at("/totals/keys").asInt()).isEqualTo(20_200);
            assertThat(Nodes.info(node, "evicted_keys")).isZero();
        }
    }

    @Test
    void everyDatabaseOfAValkeyClusterIsScanned() {
        try (TestCluster cluster = TestCluster.start(server("RKSHARD_VALKEY_9"), 3, 0, "--cluster-databases", "16")) {
            for (int db : List.of(0, 3, 15)) {
                cluster.forEachMaster(node -> node.select(db));
                cluster.load(1000, i -> List.of("SET", "key:" + i, i));
            }
            cluster.load(6000, i -> List.of("HSET", "wide", i, i));

            JsonNode report = cluster.scan().expect(0).json();

            assertThat(report.at("/totals/keys").asInt()).isEqualTo(3001);
            assertThat(report.at("/totals/drift").asInt(1)).isZero();
            assertThat(report.at("/bigKeys/0/db").asInt()).isEqualTo(15);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"RKSHARD_VALKEY_8", "RKSHARD_VALKEY_9"})
    void slotStatsFindTheHotSlotWithoutMonitor(String variable) {
        try (TestCluster cluster = TestCluster.start(
                        server(variable),
                        3,
                        0,
                        "--cluster-slot-stats-enabled",
                        "yes",
                        "--rename-command",
                        "MONITOR",
                        "");
                Workload load = Workload.of(
                        cluster, 1000, 6000, i -> List.of("GET", i % 4 == 0 ? "key:" + i : "{sku-731}:" + i))) {
            JsonNode report = ReportSchema.check(cluster.scan("--heat", "auto", "--heat-window", "1s")
                    .expect(0)
                    .json());

            assertThat(Nodes.where(report.at("/heat/sources"), "source", "slot-stats"))
                    .hasSize(3);
            assertThat(Nodes.one(report.get("slots"), "slot", 1729)
                            .at("/usage/inputBytesPerSec")
                            .asDouble())
                    .isPositive();
            assertThat(Nodes.one(report.get("findings"), "code", "skewed-slot")
                            .get("subject")
                            .asInt())
                    .isEqualTo(1729);
            assertThat(Nodes.one(report.get("findings"), "code", "skewed-shard")
                            .at("/diagnosis/cause")
                            .asText())
                    .isEqualTo("unknown");
        }
    }

    @Test
    void noCommandCrashesRedisEightOnAMigratingSlot() {
        try (TestCluster cluster = TestCluster.start(server("RKSHARD_REDIS_8"), 2, 0)) {
            cluster.load(6000, i -> List.of("HSET", "{b}wide", i, i));
            cluster.node(1).clusterSetSlotImporting(3300, cluster.node(0).clusterMyId());
            cluster.node(0).clusterSetSlotMigrating(3300, cluster.node(1).clusterMyId());

            cluster.scan().expect(0);
            Run.of("inspect", "{b}wide", "--cluster", cluster.seed());
            Run.of("plan", "split", "{b}wide", "--no-scan", "--cluster", cluster.seed());

            assertThat(cluster.node(0).hlen("{b}wide")).isEqualTo(6000);
        }
    }

    @Test
    void sizesThatTheServerKeepsAreTakenAsGiven() {
        try (TestCluster cluster = TestCluster.start(server("RKSHARD_REDIS_8_6"), 1, 0)) {
            cluster.load(7500, i -> List.of("RPUSH", "log", "x".repeat(i < 6000 ? 900 : 20_000)));
            cluster.load(60_000, i -> List.of("HSET", "wide", i, i));

            JsonNode keys = cluster.scan("--exact").expect(0).json().get("bigKeys");

            assertThat(Nodes.where(keys, "exact", true))
                    .hasSize(2)
                    .allMatch(key -> key.get("bytes").asLong()
                            == cluster.trueBytes(key.get("key").asText()));
            assertThat(cluster.node(0).info("commandstats")).doesNotContain("lrange", "hscan");
        }
    }

    @Test
    void aValueOfAModuleIsSizedOnceAndNotCalledExact() {
        try (TestCluster cluster = TestCluster.start(server("RKSHARD_REDIS_8"), 1, 0)) {
            cluster.load(500, i -> List.of("VADD", "vectors", "VALUES", 2, i + 1, i % 7, "e" + i));
            cluster.node(0).configSet(Map.of("slowlog-log-slower-than", "0", "slowlog-max-len", "1000"));

            JsonNode key = cluster.scan("--exact").expect(0).json().at("/bigKeys/0");

            assertThat(key.get("exact").asBoolean(true)).isFalse();
            assertThat(cluster.node(0).slowlogGet(1000))
                    .filteredOn(entry -> entry.getArgs().containsAll(List.of("MEMORY", "vectors")))
                    .hasSize(1);
        }
    }

    @Test
    void withNoTouchEvenBigKeysKeepTheirIdleTime() {
        try (TestCluster cluster = TestCluster.start(server("RKSHARD_VALKEY_9"), 1, 0)) {
            cluster.load(30_000, i -> List.of("HSET", "wide", i, i));
            Jedis node = cluster.node(0);
            node.restore(
                    "wide",
                    0,
                    node.dump("wide"),
                    redis.clients.jedis.params.RestoreParams.restoreParams()
                            .replace()
                            .idleTime(5000));

            assertThat(cluster.scan("--exact")
                            .expect(0)
                            .json()
                            .at("/bigKeys/0/elements")
                            .asInt())
                    .isEqualTo(30_000);
            assertThat(node.objectIdletime("wide")).isGreaterThan(4990);
        }
    }
}
