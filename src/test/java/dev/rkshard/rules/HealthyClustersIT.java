package dev.rkshard.rules;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import dev.rkshard.support.Workload;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.StreamEntryID;

/** Clusters with nothing wrong get no warning, from a scan or a triage. */
@SuppressWarnings("try")
class HealthyClustersIT {
    private static void assertHealthy(TestCluster cluster, IntFunction<List<?>> request) {
        try (Workload unused = Workload.of(cluster, 3000, 1500, request)) {
            for (String command : List.of("scan", "triage")) {
                JsonNode report = Run.of(
                                command, "--cluster", cluster.seed(), "--heat-window", "1s", "--format", "json")
                        .expect(0)
                        .json();
                assertThat(report.get("findings"))
                        .as(command)
                        .allMatch(finding -> finding.get("severity").asText().equals("info"));
            }
        }
    }

    @Test
    void aCacheThatIsFullAndEvicts() {
        try (TestCluster cluster =
                TestCluster.start(3, 0, "--maxmemory", "20mb", "--maxmemory-policy", "allkeys-lru")) {
            cluster.load(60_000, i -> List.of("SET", "page:" + i, "p".repeat(1200)));
            assertThat(Nodes.info(cluster.node(0), "evicted_keys")).isPositive();
            assertHealthy(cluster, i -> List.of("SET", "page:" + i, "p".repeat(1200)));
        }
    }

    @Test
    void sessionsThatExpireOnNearlyFullMasters() {
        try (TestCluster cluster = TestCluster.start(3, 0, "--maxmemory-policy", "volatile-lru")) {
            cluster.load(45_000, i -> List.of("SET", "session:" + i, "s".repeat(600), "EX", 3600));
            cluster.forEachMaster(
                    node -> node.configSet("maxmemory", String.valueOf(Nodes.info(node, "used_memory") * 100 / 90)));
            assertHealthy(cluster, i -> List.of("GET", "session:" + i));
        }
    }

    @Test
    void aStoreOfPermanentRecordsWithReplicasAndAnAof() {
        try (TestCluster cluster = TestCluster.start(3, 1, "--appendonly", "yes", "--maxmemory", "200mb")) {
            cluster.load(60_000, i -> List.of("HSET", "user:" + i, "name", "n" + i, "bio", "b".repeat(400)));
            assertHealthy(cluster, i -> List.of("HINCRBY", "user:" + i, "visits", 1));
        }
    }

    @Test
    void manyTenantsWithATagEach() {
        TestCluster cluster = TestCluster.shared();
        cluster.load(60_000, i -> switch (i % 3) {
            case 0 -> List.of("SET", "{tenant:" + i % 2000 + "}:order:" + i, "o".repeat(i % 900));
            case 1 -> List.of("ZADD", "{tenant:" + i % 2000 + "}:recent", i, "order:" + i);
            default -> List.of("RPUSH", "{tenant:" + i % 2000 + "}:log", "event " + i);
        });
        assertHealthy(cluster, i -> List.of("ZCARD", "{tenant:" + i % 2000 + "}:recent"));
    }

    @Test
    void streamsWhoseGroupsKeepUp() {
        TestCluster cluster = TestCluster.shared();
        cluster.load(60_000, i -> List.of("XADD", "events:" + i % 300, "*", "body", "e".repeat(200)));
        IntStream.range(0, 300).mapToObj(i -> "events:" + i).forEach(stream -> {
            cluster.owner(stream).xgroupCreate(stream, "billing", StreamEntryID.XGROUP_LAST_ENTRY, false);
            cluster.owner(stream).xgroupCreateConsumer(stream, "billing", "worker");
        });
        assertHealthy(cluster, i -> List.of("XLEN", "events:" + i % 300));
    }
}
