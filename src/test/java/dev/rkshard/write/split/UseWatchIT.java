package dev.rkshard.write.split;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.support.Await;
import dev.rkshard.support.Run;
import dev.rkshard.support.Standalone;
import dev.rkshard.support.TestCluster;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/** "Unused" needs evidence from every node that can serve the key. */
class UseWatchIT {
    @TempDir
    Path folder;

    private Migration copied(TestCluster cluster) {
        Migration migration = Migration.ofHash(cluster, folder, "cart", 10);
        migration.step("copy").expect(0);
        cluster.node(1).readonly();
        Await.until("the replica has the source", () -> cluster.node(1).exists("cart"));
        return migration;
    }

    /** Retires while the node serves another key all the time, and with {@code rareReads} the old one about once a second. */
    private static Run retireWhileBusy(Migration migration, Jedis node, boolean rareReads, Object... options) {
        CompletableFuture<Run> retire =
                Await.inBackground(() -> migration.step("retire", "--quiet-for", "3s", options));
        for (int turn = 0; !retire.isDone(); turn++) {
            node.hget(
                    rareReads && turn % 400 == 399 ? "cart" : migration.pieces().get(0), "f1");
            Await.pause(Duration.ofMillis(1));
        }
        return retire.join();
    }

    @ParameterizedTest
    @CsvSource({"allkeys-lru,1", "allkeys-lfu,1", "allkeys-lfu,0"})
    void aRareReaderOnAnyNodeStopsARetire(String policy, int node) {
        try (TestCluster cluster = TestCluster.start(1, 1, "--maxmemory-policy", policy)) {
            Migration migration = copied(cluster);
            assertThat(retireWhileBusy(migration, cluster.node(node), true)
                            .expect(1)
                            .err())
                    .contains("in use on " + cluster.address(node));
            retireWhileBusy(migration, cluster.node(node), false).expect(0);
        }
    }

    @Test
    void aNodeThatWasNotHeardIsNotQuiet() {
        try (TestCluster cluster = TestCluster.start(1, 1, "--maxmemory-policy", "allkeys-lfu")) {
            Migration migration = copied(cluster);
            cluster.node(1).aclSetUser("default", "-monitor");
            assertThat(retireWhileBusy(migration, cluster.node(1), false)
                            .expect(1)
                            .err()
                            .replaceAll("\\s+", " "))
                    .contains(cluster.address(1) + " has the policy allkeys-lfu", "--assume-unused");

            cluster.server(1).kill();
            assertThat(migration
                            .step("retire", "--quiet-for", "200ms")
                            .expect(1)
                            .err())
                    .contains(cluster.address(1));
            assertThat(migration
                            .step("retire", "--quiet-for", "200ms", "--assume-unused")
                            .expect(0)
                            .out())
                    .contains("could not be watched");
        }
    }

    @Test
    void aStandaloneServersReplicaIsWatchedToo() {
        try (Standalone master = new Standalone("--repl-diskless-sync-delay", "0");
                Standalone replica = new Standalone(
                        "--replicaof",
                        "127.0.0.1",
                        Integer.toString(master.server().address().port()))) {
            master.load(10, i -> List.of("HSET", "cart", "f" + i, i));
            Await.until("the replica has the source", () -> replica.client().exists("cart"));
            Path plan = folder.resolve("plan.json");
            List<String> server = List.of("--cluster", master.address());
            Run.of("plan", "split", "cart", "--no-scan", "--heat", "off", "--output", plan, server)
                    .expect(0);
            Run.of("split", "copy", plan, "--yes", "--settle", "1ms", server).expect(0);
            CompletableFuture<Run> retire = Await.inBackground(() -> Run.of("split", "retire", plan, "--yes", server));
            Await.until("retire gives up", () -> replica.client().hget("cart", "f1") != null && retire.isDone());
            assertThat(retire.join().expect(1).err()).contains("in use on " + replica.address());
        }
    }

    @Test
    @Tag("extra")
    void aReaderIsHeardWhereReadsLeaveNoIdleTime() {
        try (TestCluster cluster = TestCluster.start(
                Path.of(System.getenv("RKSHARD_REDIS_8_6")), 1, 1, "--maxmemory-policy", "allkeys-lrm")) {
            assertThat(retireWhileBusy(copied(cluster), cluster.node(0), true)
                            .expect(1)
                            .err())
                    .contains("still in use");
        }
    }

    @Tag("extra")
    @ParameterizedTest
    @ValueSource(strings = {"RKSHARD_REDIS_8", "RKSHARD_REDIS_8_6", "RKSHARD_VALKEY_9"})
    void fieldsThatExpireAreNoUseButAWriteAmongThemIs(String server) {
        try (TestCluster cluster = TestCluster.start(Path.of(System.getenv(server)), 1, 1)) {
            Migration migration = Migration.ofHash(cluster, folder, "cart", 2000);
            cluster.load(2000, i -> List.of("HPEXPIRE", "cart", 100 * (i + 1), "FIELDS", 1, "f" + i));
            Path record = folder.resolve("verified.txt");
            migration.step("copy", "--settle", "200ms").expect(0);
            migration.step("verify", "--settle", "200ms", "--record", record).expect(0);
            // Renewed in the pieces alone, these outlive their copies in the old key.
            cluster.load(200, i -> List.of("HEXPIRE", migration.pieceOf("f" + i), 5000, "FIELDS", 1, "f" + i));

            Run written = migration.confirming(
                    () -> cluster.node(0).hset("cart", "late", "write"),
                    "retire",
                    "--quiet-for",
                    0,
                    "--assume-unused",
                    "--verified",
                    record);
            assertThat(written.expect(1).err()).contains("was written during the check");
            cluster.node(0).hdel("cart", "late");
            migration
                    .step("retire", "--settle", "200ms", "--quiet-for", "1s", "--verified", record)
                    .expect(0);
            migration.step("purge").expect(0);
        }
    }
}
