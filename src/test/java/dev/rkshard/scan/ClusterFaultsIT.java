package dev.rkshard.scan;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.demo.LocalServer;
import dev.rkshard.support.Await;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Relay;
import dev.rkshard.support.ReportSchema;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.args.ClusterFailoverOption;
import redis.clients.jedis.params.MigrateParams;

/** The cluster changes under a scan. It must end complete with every key counted once, or incomplete and say so. */
class ClusterFaultsIT {
    private static final int KEYS = 30_000;
    private static final int MIDWAY_BYTES = 150_000;
    /** Its slot belongs to the first master. */
    private static final String TAG = "{b}";

    private static final int SLOT = 3300;

    private static void load(TestCluster cluster) {
        cluster.load(KEYS, i -> List.of("SET", i < 400 ? TAG + i : "key:" + i, i));
        cluster.load(6000, i -> List.of("HSET", TAG + "wide", i, i));
    }

    private static Run scanWhile(TestCluster cluster, int node, Runnable change, Object... options) {
        try (Relay relay = new Relay(cluster.server(node).address()).after(MIDWAY_BYTES, change)) {
            Run run = cluster.scan(relay.mapping(), "--timeout", "60s", options);
            relay.assertActed();
            return run;
        }
    }

    @Test
    void replicasAndFailovers() {
        try (TestCluster cluster = TestCluster.start(3, 1, "--cluster-node-timeout", "60000")) {
            load(cluster);
            cluster.forEachMaster(
                    node -> assertThat(node.waitReplicas(1, 30_000)).isEqualTo(1));

            JsonNode before = cluster.scan("--cluster", cluster.address(4), "--prefer-replicas")
                    .expect(0)
                    .json();
            assertThat(before.at("/totals/keys").asInt()).isEqualTo(KEYS + 1);
            assertThat(before.at("/shards/0/shard").asText()).isEqualTo(cluster.address(0));
            assertThat(before.at("/shards/0/coverage/scannedNode").asText()).isEqualTo(cluster.address(3));
            assertThat(cluster.node(0).info("commandstats")).doesNotContain("cmdstat_scan");

            JsonNode demoted = scanWhile(cluster, 0, () -> {
                        cluster.node(3).clusterFailover(ClusterFailoverOption.TAKEOVER);
                        Await.until(
                                "the old master follows",
                                () -> cluster.node(0).info("replication").contains("role:slave"));
                    })
                    .expect(0)
                    .json();
            assertThat(demoted.at("/totals/keys").asInt()).isEqualTo(KEYS + 1);
            assertThat(demoted.at("/shards/0/shard").asText()).isEqualTo(cluster.address(3));
            assertThat(Nodes.texts(demoted.get("findings"), "id"))
                    .isNotEmpty()
                    .isEqualTo(Nodes.texts(before.get("findings"), "id"));

            JsonNode killed = scanWhile(cluster, 1, () -> {
                        cluster.server(1).kill();
                        cluster.node(4).clusterFailover(ClusterFailoverOption.TAKEOVER);
                    })
                    .expect(0)
                    .json();
            assertThat(killed.at("/totals/keys").asInt()).isEqualTo(KEYS + 1);
            assertThat(killed.at("/shards/1/shard").asText()).isEqualTo(cluster.address(4));
        }
    }

    @Test
    void migrationsStrandedKeysAndADownCluster() {
        try (TestCluster cluster =
                TestCluster.start(3, 0, "--cluster-allow-replica-migration", "no", "--enable-debug-command", "yes")) {
            load(cluster);
            Jedis source = cluster.node(0);
            Jedis target = cluster.node(1);
            target.clusterSetSlotImporting(SLOT, source.clusterMyId());
            source.clusterSetSlotMigrating(SLOT, target.clusterMyId());
            migrate(cluster, 150);

            JsonNode halfMoved = cluster.scan().expect(0).json();
            assertThat(halfMoved.at("/totals/keys").asInt()).isEqualTo(KEYS + 1);
            assertThat(Nodes.texts(halfMoved.get("findings"), "code")).containsExactly("big-key");

            JsonNode moving = scanWhile(cluster, 1, () -> {
                        migrate(cluster, 1000);
                        Stream.of(1, 0, 2)
                                .forEach(node -> cluster.node(node).clusterSetSlotNode(SLOT, target.clusterMyId()));
                    })
                    .expect(4)
                    .json();
            assertThat(moving.at("/gaps/0").asText()).contains("slot " + SLOT, "migrating");
            assertThat(Nodes.one(moving.get("slots"), "slot", SLOT).get("keys").asLong())
                    .isLessThanOrEqualTo(target.clusterCountKeysInSlot(SLOT));
            assertThat(Nodes.texts(moving.get("findings"), "code")).doesNotContain("stranded-keys");

            source.clusterSetSlotImporting(SLOT, target.clusterMyId());
            source.asking();
            source.set(TAG + "lost", "1");
            source.clusterSetSlotStable(SLOT);
            JsonNode stranded = cluster.scan().expect(0).json();
            assertThat(stranded.at("/totals/keys").asInt()).isEqualTo(KEYS + 1);
            assertThat(Nodes.one(stranded.get("findings"), "code", "stranded-keys")
                            .get("subject")
                            .asText())
                    .isEqualTo(cluster.address(0));

            cluster.forEachMaster(node -> node.configSet("cluster-node-timeout", "300"));
            cluster.server(2).kill();
            Await.until(
                    "the cluster is down",
                    () -> source.clusterInfo().contains("state:fail")
                            && target.clusterInfo().contains("state:fail"));
            JsonNode down = ReportSchema.check(
                    cluster.scan("--retry-for", "1s").expect(4).json());
            assertThat(down.get("gaps").toString()).contains("CLUSTERDOWN", cluster.address(2));
            assertThat(down.at("/shards/1/keys").asLong()).isEqualTo(target.dbSize());
            assertThat(down.at("/totals/bytes").isNull()).isTrue();
        }
    }

    @Test
    void eachSpellOfClusterDownIsWaitedFor() {
        try (TestCluster cluster = TestCluster.start(1, 0)) {
            load(cluster);
            Runnable outage = () -> {
                Jedis node = cluster.connect(0);
                node.clusterDelSlots(SLOT);
                Await.until("the cluster is down", () -> node.clusterInfo().contains("state:fail"));
                CompletableFuture<String> unused = Await.inBackground(() -> {
                    try (node) {
                        Await.pause(Duration.ofMillis(300));
                        return node.clusterAddSlots(SLOT);
                    }
                });
            };
            // The second comes when the patience for the first would have run out.
            try (Relay relay = new Relay(cluster.server(0).address())) {
                relay.after(MIDWAY_BYTES, () -> {
                    outage.run();
                    relay.after(3 * MIDWAY_BYTES, () -> {
                        Await.pause(Duration.ofMillis(4200));
                        outage.run();
                    });
                });

                JsonNode report = cluster.scan(relay.mapping(), "--timeout", "60s")
                        .expect(0)
                        .json();

                relay.assertActed();
                assertThat(report.at("/shards/0/coverage/unmeasuredKeys").asInt(-1))
                        .isZero();
            }
        }
    }

    private static void migrate(TestCluster cluster, int count) {
        cluster.node(0)
                .migrate(
                        "127.0.0.1",
                        cluster.server(1).address().port(),
                        0,
                        30_000,
                        new MigrateParams(),
                        cluster.node(0).clusterGetKeysInSlot(SLOT, count).toArray(String[]::new));
    }

    @Test
    void aMasterWithoutSlotsIsListedAndSkewsNothing() {
        try (TestCluster cluster = TestCluster.start(1, 0);
                LocalServer empty = LocalServer.start(TestCluster.program(), List.of("--cluster-enabled", "yes"))) {
            cluster.load(500, i -> List.of("SET", "key:" + i, i));
            cluster.node(0).clusterMeet("127.0.0.1", empty.address().port());
            Await.until(
                    "they have met",
                    () -> cluster.node(0)
                                    .clusterNodes()
                                    .lines()
                                    .filter(line -> line.contains("master"))
                                    .count()
                            == 2);

            JsonNode report = cluster.scan("--min-skew-bytes", "10kb").expect(0).json();

            assertThat(Nodes.one(report.get("shards"), "shard", empty.address())
                            .get("keys")
                            .asInt())
                    .isZero();
            assertThat(report.get("findings")).isEmpty();
        }
    }
}
