package dev.rkshard.scan.sample;

import static dev.rkshard.scan.sample.MixedKeys.triage;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.ReportSchema;
import dev.rkshard.support.Standalone;
import dev.rkshard.support.TestCluster;
import dev.rkshard.support.Workload;
import java.util.List;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** Where a sample could mislead, or do harm. */
class TriageTrapsIT {
    @Test
    void aSmallClusterIsReadWholeAndItsCalmNodesAreHeard() {
        TestCluster cluster = TestCluster.shared();
        cluster.load(3000, i -> List.of("SET", "user:" + i, i));
        try (Workload load = Workload.of(cluster, 100, 300, i -> List.of("GET", "user:7"))) {
            JsonNode report = ReportSchema.check(
                    triage(cluster.seed(), "--heat-window", "1s").expect(0).json());

            assertThat(report.get("complete").asBoolean(true)).isFalse();
            assertThat(report.at("/totals/bytes"))
                    .isEqualTo(cluster.scan().json().at("/totals/bytes"));
            assertThat(report.at("/patterns/0/bytesError").isNull()).isTrue();
            assertThat(report.at("/hotKeys/0/key").asText()).isEqualTo("user:7");
            assertThat(report.get("verdict").asText())
                    .contains("every one was sized")
                    .doesNotContain("No problems");
        }
    }

    @Test
    void keysDrawnByLuckCountOnceInEveryDatabase() {
        try (Standalone server = new Standalone()) {
            server.load(60_000, i -> List.of("SET", "user:" + i, i));
            List<String> words = List.of("archive", "backup", "catalog", "digest", "export", "feed", "graph");
            server.load(words.size(), i -> List.of("SETRANGE", words.get(i), 2 << 20, "x"));
            server.client().select(5);
            server.load(30_000, i -> List.of("SET", "job:" + i, i));
            server.client().slowlogReset();

            JsonNode report = triage(server.address()).expect(0).json();

            for (String word : words) {
                assertThat(Nodes.where(report.get("patterns"), "pattern", word))
                        .allSatisfy(pattern ->
                                assertThat(pattern.get("keys").asInt()).isOne());
            }
            assertThat(Nodes.one(report.get("patterns"), "pattern", "job:<id>")
                            .get("keys")
                            .asInt())
                    .isBetween(29_900, 30_100);
            long truth = server.scan().json().at("/totals/bytes").asLong();
            assertThat(report.at("/totals/bytes").asLong()).isLessThan(truth + truth / 50);
        }
    }

    @Test
    void expiredKeysAreNotPutDownToTheLiveOnes() {
        try (Standalone server = new Standalone("--enable-debug-command", "yes")) {
            server.load(1, i -> List.of("DEBUG", "SET-ACTIVE-EXPIRE", 0));
            server.load(
                    100_000, i -> i % 5 == 0 ? List.of("SET", "live:" + i, i) : List.of("SET", "old:" + i, i, "PX", 1));

            JsonNode report = triage(server.address()).expect(0).json();

            assertThat(Nodes.texts(report.get("patterns"), "pattern")).containsExactly("live:<id>");
            assertThat(report.at("/patterns/0/keys").asInt()).isBetween(17_000, 23_000);
            assertThat(Nodes.one(report.at("/shards/0/memoryParts"), "part", "expired")
                            .get("bytes")
                            .asLong())
                    .isGreaterThan(1 << 20);
        }
    }

    @Test
    void aFullShardsCauseIsItsFamilyWithoutTtlOrElseUnexplained() {
        try (TestCluster cluster = TestCluster.start(2, 0)) {
            cluster.load(80_000, i -> List.of("SET", "event:" + i, "e".repeat(100)));
            Jedis node = cluster.owner("archive");
            node.configSet("maxmemory", String.valueOf(Nodes.info(node, "used_memory") - 100_000));

            JsonNode leaking = triage(cluster.seed()).expect(0).json();

            assertThat(Nodes.texts(leaking.get("findings"), "code"))
                    .containsExactlyInAnyOrder("memory-pressure", "family-without-ttl");

            node.configSet("maxmemory", "0");
            cluster.load(7, i -> List.of("SETRANGE", "{archive}" + i, 8 << 20, "x"));
            node.slowlogReset();
            // A lower load makes for a small sample, which misses most of them.
            JsonNode skewed = triage(cluster.seed(), "--max-load", 1).expect(0).json();

            assertThat(Nodes.one(skewed.get("findings"), "code", "unexplained-memory")
                            .get("command")
                            .asText())
                    .contains("scan --shard " + cluster.address(cluster.indexOf("archive")));
            assertThat(Nodes.one(skewed.get("findings"), "code", "skewed-shard")
                            .at("/diagnosis/cause")
                            .asText())
                    .isEqualTo("unknown");
        }
    }

    @Test
    void aLoggedKeyIsSizedAndNoClockIsTouched() {
        try (Standalone server =
                new Standalone("--maxmemory-policy", "allkeys-lfu", "--lfu-log-factor", "0", "--lfu-decay-time", "0")) {
            Jedis client = server.client();
            server.load(60_000, i -> List.of("SET", "user:" + i, i));
            client.configSet("slowlog-log-slower-than", "0");
            client.setrange("report:1", 8 << 20, "x");
            client.configSet("slowlog-log-slower-than", "10000");
            long uses = client.objectFreq("report:1");

            JsonNode report = triage(server.address()).expect(0).json();

            assertThat(Nodes.one(report.get("findings"), "code", "big-key")
                            .get("subject")
                            .asText())
                    .isEqualTo("report:1");
            assertThat(client.objectFreq("report:1")).isEqualTo(uses);
        }
    }

    @Test
    void longNamesEvictNothingFromAFullNode() {
        try (TestCluster cluster = TestCluster.start(1, 0, "--maxmemory-policy", "allkeys-lru")) {
            cluster.load(2000, i -> List.of("SET", i + "k".repeat(8 << 10), i));
            Jedis node = cluster.node(0);
            node.configSet("maxmemory", String.valueOf(Nodes.info(node, "used_memory") + (600 << 10)));

            JsonNode report = triage(cluster.seed()).expect(0).json();

            assertThat(report.at("/shards/0/coverage/sample/keys").asInt()).isPositive();
            assertThat(Nodes.info(node, "evicted_keys")).isZero();
        }
    }

    @Test
    void deniedCommandsLeaveFiguresUnknownAndAMasterOutOfReachIsAGap() {
        try (TestCluster cluster =
                TestCluster.start(2, 0, "--rename-command", "MEMORY", "", "--rename-command", "SLOWLOG", "")) {
            cluster.load(70_000, i -> List.of("SET", "user:" + i, i));
            cluster.forEachMaster(node -> node.aclSetUser("default", "-cluster|countkeysinslot"));

            JsonNode report =
                    ReportSchema.check(triage(cluster.seed()).expect(0).json());

            assertThat(report.at("/patterns/0/keys").asInt()).isBetween(69_000, 71_000);
            assertThat(report.at("/patterns/0/bytes").isNull()).isTrue();
            assertThat(report.get("verdict").asText()).contains("Sizes in bytes were not measured", "cannot see");

            cluster.server(1).close();

            assertThat(triage(cluster.seed()).expect(4).json().get("verdict").asText())
                    .contains("INCOMPLETE");
        }
    }

    @Test
    void withoutInfoTheSampleStillStandsForEveryKey() {
        try (TestCluster cluster = TestCluster.start(1, 0)) {
            cluster.load(60_000, i -> List.of("SET", "user:" + i, i));
            cluster.node(0).aclSetUser("no-info", "on", "nopass", "~*", "+@all", "-info");

            assertThat(triage(cluster.seed(), "--user", "no-info")
                            .expect(0)
                            .json()
                            .at("/patterns/0/keys")
                            .asInt())
                    .isBetween(54_000, 66_000);
        }
    }

    @Test
    void whereNothingIsEvictedASampledKeyIsJudgedByItsLength() {
        TestCluster cluster = TestCluster.shared();
        cluster.load(6000, i -> List.of("HSET", "cart:1", i, 1));

        assertThat(triage(cluster.seed()).expect(0).json().get("verdict").asText())
                .contains("6,000 fields");
    }

    @Test
    void keysThatAreStrandedOrOnTheirWayAreNamed() {
        try (TestCluster cluster = TestCluster.start(2, 0, "--enable-debug-command", "yes")) {
            cluster.node(0).sendCommand(() -> "DEBUG".getBytes(UTF_8), "POPULATE", "120000", "lost", "400");
            JsonNode stranded = triage(cluster.seed()).expect(0).json();
            assertThat(Nodes.one(stranded.get("findings"), "code", "stranded-keys")
                            .get("value")
                            .asInt())
                    .isBetween(55_000, 65_000);
            assertThat(stranded.get("verdict").asText()).contains("slots which it does not own");

            cluster.node(0).clusterSetSlotMigrating(7, cluster.node(1).clusterMyId());
            assertThat(triage(cluster.seed()).expect(4).err()).contains("slot 7 are migrating");
        }
    }
}
