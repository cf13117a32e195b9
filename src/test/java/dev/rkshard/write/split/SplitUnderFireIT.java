package dev.rkshard.write.split;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.model.cluster.Address;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.support.Await;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Program;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

/** The whole migration, with all that can go wrong on the way. */
class SplitUnderFireIT {
    private static final Map<String, String> SMALL_HEAP = Map.of("JAVA_OPTS", "-Xmx64m");

    @TempDir
    Path folder;

    @Test
    void killsAndFailoversUnderAWriterLoseNothing() {
        try (TestCluster cluster =
                TestCluster.start(3, 1, "--cluster-node-timeout", "2000", "--slowlog-max-len", "10000")) {
            cluster.load(DualWriter.FIELDS, i -> List.of("HSET", DualWriter.KEY, DualWriter.field(i), i));
            Migration migration = new Migration(cluster, folder, DualWriter.KEY);
            int source = cluster.indexOf(DualWriter.KEY);
            int victim = source == 1 ? 2 : 1;
            IntUnaryOperator masterOf = index -> index == source || index == victim ? index + 3 : index;
            Random random = new Random(11);
            Map<Integer, Long> record;

            try (DualWriter writer = new DualWriter(migration)) {
                Await.until("the writer is under way", () -> writer.writes() > 1000);
                long writesBefore = writer.writes();
                for (int kill = 0; kill < 3; kill++) {
                    try (Program copy = Program.start(SMALL_HEAP, migration.words("copy"), "--dual-write")) {
                        awaitScripts(cluster.node(victim), 1 + random.nextInt(400), copy);
                    }
                }
                try (Program copy = Program.start(SMALL_HEAP, migration.words("copy"), "--dual-write")) {
                    awaitScripts(cluster.node(victim), 100, copy);
                    // The source's master hands over in good order, since the writer's record counts on it.
                    cluster.node(source + 3).clusterFailover();
                    Await.until("the source's replica is master", () -> isMaster(cluster.node(source + 3)));
                    cluster.server(victim).kill();
                    assertThat(copy.finish().expect(0).err()).contains("master was lost");
                }
                Program.run(SMALL_HEAP, migration.words("verify")).expect(0);
                assertThat(writer.writes()).isGreaterThan(writesBefore);
                record = writer.finish();
            }

            Map<Integer, Long> held = new HashMap<>();
            for (String piece : migration.pieces()) {
                cluster.node(masterOf.applyAsInt(cluster.indexOf(piece)))
                        .hgetAll(piece.getBytes(UTF_8))
                        .forEach((field, value) -> {
                            assertThat(migration.pieceOf(field)).isEqualTo(piece);
                            held.put(ByteBuffer.wrap(field).getInt(4), Long.valueOf(new String(value, UTF_8)));
                        });
            }
            assertThat(held.size()).isEqualTo(record.size());
            assertThat(record.entrySet().stream()
                            .filter(field -> !field.getValue().equals(held.get(field.getKey()))))
                    .isEmpty();

            try (Program retire = Program.start(SMALL_HEAP, migration.words("retire"))) {
                Await.until("retire compares", () -> retire.errSoFar().contains("Comparing"));
                Await.pause(Duration.ofMillis(random.nextInt(1000)));
            }
            migration.step("retire", "--quiet-for", "1s").expect(0);
            migration.step("purge").expect(0);

            JsonNode report = cluster.scan().expect(0).json();
            assertThat(Nodes.where(report.get("findings"), "code", "big-key")).isEmpty();
            for (int i = 0; i < 3; i++) {
                int master = masterOf.applyAsInt(i);
                assertThat(Nodes.one(report.get("shards"), "shard", cluster.address(master))
                                .get("bytes")
                                .asDouble())
                        .isCloseTo(
                                Nodes.one(migration.plan.get("masters"), "shard", cluster.address(i))
                                        .get("bytesAfter")
                                        .asDouble(),
                                withinPercentage(10));
                assertThat(cluster.node(master).info("commandstats")).doesNotContain("cmdstat_del:");
            }
        }
    }

    private static boolean isMaster(Jedis node) {
        return node.info("replication").contains("role:master");
    }

    private static void awaitScripts(Jedis node, int more, Program copy) {
        long target = scripts(node) + more;
        Await.until(
                "the copy is under way",
                () -> scripts(node) >= target || !copy.process().isAlive());
        assertThat(copy.process().isAlive()).as(copy.errSoFar()).isTrue();
    }

    private static long scripts(Jedis node) {
        Matcher calls = Pattern.compile("cmdstat_eval:calls=(\\d+)").matcher(node.info("commandstats"));
        return calls.find() ? Long.parseLong(calls.group(1)) : 0;
    }

    @Test
    void aCopyFollowsSlotsThatAreMigrating() {
        try (TestCluster cluster = TestCluster.start(3, 0)) {
            Migration migration = Migration.ofHash(cluster, folder, "cart", 5000);
            Map<String, String> content = cluster.owner("cart").hgetAll("cart");
            String piece = migration.pieces().get(0);
            beginMigration(cluster, piece);
            beginMigration(cluster, "cart");

            CompletableFuture<Run> copy = Await.inBackground(() -> migration.step("copy", "--settle", "300ms"));
            Await.until(
                    "the source is being read",
                    () -> cluster.owner("cart").info("commandstats").contains("cmdstat_hmget"));
            moveKeys(cluster, "cart");
            copy.join().expect(0);
            migration.step("verify").expect(0);
            assertThat(migration.retireNow("--retry-for", "1s").exit()).isIn(1, 3);

            for (String key : List.of(piece, "cart")) {
                moveKeys(cluster, key);
                String id = cluster.node(next(cluster, key)).clusterMyId();
                cluster.node(next(cluster, key))
                        .clusterSetSlotNode(KeyName.utf8(key).slot(), id);
                cluster.forEachMaster(
                        node -> node.clusterSetSlotNode(KeyName.utf8(key).slot(), id));
            }
            migration.retireNow().expect(0);
            migration.step("purge").expect(0);

            Map<String, String> held = new HashMap<>();
            migration
                    .pieces()
                    .forEach(name ->
                            held.putAll((name.equals(piece) ? cluster.node(next(cluster, name)) : cluster.owner(name))
                                    .hgetAll(name)));
            assertThat(held).isEqualTo(content);
        }
    }

    private static int next(TestCluster cluster, String key) {
        return (cluster.indexOf(key) + 1) % 3;
    }

    private static void beginMigration(TestCluster cluster, String key) {
        Jedis to = cluster.node(next(cluster, key));
        to.clusterSetSlotImporting(KeyName.utf8(key).slot(), cluster.owner(key).clusterMyId());
        cluster.owner(key).clusterSetSlotMigrating(KeyName.utf8(key).slot(), to.clusterMyId());
    }

    private static void moveKeys(TestCluster cluster, String key) {
        Address to = cluster.server(next(cluster, key)).address();
        cluster.owner(key).clusterGetKeysInSlot(KeyName.utf8(key).slot(), 100).forEach(name -> cluster.owner(key)
                .migrate(to.host(), to.port(), name, 0, 60_000));
    }
}
