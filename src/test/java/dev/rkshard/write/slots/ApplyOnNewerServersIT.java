package dev.rkshard.write.slots;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rkshard.support.Await;
import dev.rkshard.support.GrowingCluster;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.util.JedisClusterCRC16;

@Tag("extra")
class ApplyOnNewerServersIT {
    @TempDir
    Path folder;

    private static Path server(String name) {
        return Path.of(System.getenv("RKSHARD_" + name));
    }

    @ParameterizedTest
    @ValueSource(strings = {"REDIS_8", "REDIS_8_6", "VALKEY_8", "VALKEY_9"})
    void killsUnderWrites(String name) {
        ApplyUnderFireIT.killRepeatedly(server(name), folder);
    }

    @ParameterizedTest
    @CsvSource({"REDIS_8_6,0", "REDIS_8_6,1", "VALKEY_8,0", "VALKEY_8,1", "VALKEY_9,0", "VALKEY_9,1"})
    void crashes(String name, int failing) {
        ApplyUnderFireIT.failOver(server(name), folder, failing, true);
    }

    @ParameterizedTest
    @ValueSource(strings = {"REDIS_8_6", "VALKEY_9"})
    void atomicMigrationTakesLargeKeysAndRefusesStrays(String name) {
        try (TestCluster cluster = TestCluster.start(server(name), 3, 0)) {
            List<String> tags = Moves.tags(cluster, 2);
            Jedis source = cluster.node(0);
            Jedis target = cluster.node(1);
            source.set(tags.get(0), "v".repeat(11 << 20));
            Moves.ofTags(cluster, folder, tags.subList(0, 1)).apply().expect(0);
            assertThat(Moves.calls(source, "migrate")).isZero();
            assertThat(target.strlen(tags.get(0))).isEqualTo(11 << 20);

            Moves moves = Moves.ofTags(cluster, folder, tags.subList(1, 2));
            target.clusterSetSlotImporting(moves.slots.get(0), source.clusterMyId());
            target.asking();
            target.set(tags.get(1), "stray");
            target.clusterSetSlotStable(moves.slots.get(0));
            assertThat(moves.apply().expect(1).err()).contains("1 stray key");
            moves.assertUntouched(source, target);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"REDIS_8_6", "VALKEY_9"})
    void growthThatNoSampleShowsEvictsNothing(String name) {
        try (TestCluster cluster = TestCluster.start(server(name), 3, 0)) {
            String tag = Moves.tags(cluster, 1).get(0);
            Moves moves = Moves.ofTags(cluster, folder, List.of(tag));
            cluster.load(20_000, i -> List.of("SET", tag + i, i % 1500 == 0 ? "v".repeat(1_000_000) : "v"));
            Jedis target = cluster.node(1);
            target.configSet("maxmemory", "12mb", "maxmemory-policy", "allkeys-lru");

            assertThat(moves.apply("--max-load", 100).expect(1).err()).contains("maxmemory of 12.0 MiB");
            assertThat(target.info("stats")).contains("evicted_keys:0");

            target.configSet("maxmemory", "100mb");
            moves.apply("--max-load", 100).expect(0);
            assertThat(target.dbSize()).isEqualTo(20_000);
        }
    }

    @Test
    void aSourceThatCanHaveSeveralDatabasesUsesMigrateAlthoughTheyAreEmpty() {
        try (TestCluster cluster = TestCluster.start(server("VALKEY_9"), 3, 0, "--cluster-databases", "2")) {
            List<String> tags = Moves.tags(cluster, 1);
            cluster.node(0).set(tags.get(0), "v");

            assertThat(Moves.ofTags(cluster, folder, tags).apply().expect(0).err())
                    .contains("by MIGRATE, since the source can have several databases");

            assertThat(Moves.calls(cluster.node(0), "cluster|migrateslots")).isZero();
            assertThat(cluster.node(1).get(tags.get(0))).isEqualTo("v");
        }
    }

    /** Valkey's masters cannot log in to each other without primaryauth. */
    @Test
    void migrateTakesOverWhereAtomicMigrationCannotLogIn() {
        try (TestCluster cluster = TestCluster.start(server("VALKEY_9"), 3, 0)) {
            List<String> tags = Moves.tags(cluster, 1);
            Moves moves = Moves.ofTags(cluster, folder, tags);
            cluster.node(0).set(tags.get(0), "v");
            cluster.forEachMaster(node -> node.configSet("requirepass", "s3cret"));

            assertThat(moves.apply("--pass", "s3cret").expect(0).err()).contains("Using MIGRATE");

            assertThat(cluster.node(1).get(tags.get(0))).isEqualTo("v");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void databasesFirstUsedAfterPlanningOrDuringTheMovesGoAlong(boolean password) {
        try (TestCluster cluster = TestCluster.start(server("VALKEY_9"), 3, 0, "--cluster-databases", "4")) {
            List<String> tags = Moves.tags(cluster, 400);
            Moves moves = Moves.ofTags(cluster, folder, tags);
            Jedis source = cluster.node(0);
            Jedis target = cluster.node(1);
            for (int db : List.of(0, 1)) {
                source.select(db);
                tags.forEach(tag -> source.set(tag, "db" + db));
            }
            if (password) {
                cluster.forEachMaster(node -> node.configSet("requirepass", "s3cret"));
            }
            source.select(3);
            CompletableFuture<Run> apply = Await.inBackground(
                    () -> moves.apply("--max-load", 40, password ? List.of("--pass", "s3cret") : List.of()));
            Await.until(
                    "the first slot has moved",
                    () -> Moves.owned(target).contains(moves.slots.get(0)) || apply.isDone());
            String last = tags.get(399);
            target.select(3);
            (Moves.owned(source).contains(JedisClusterCRC16.getSlot(last)) ? source : target).set(last, "db3");

            apply.join().expect(0);

            for (int db : List.of(0, 1, 3)) {
                target.select(db);
                assertThat(target.get(last)).isEqualTo("db" + db);
                assertThat(target.dbSize()).isEqualTo(db == 3 ? 1 : 400);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "REDIS_8,REDIS_8_6,0",
        "REDIS_8_6,REDIS_8,1",
        "VALKEY_8,VALKEY_9,0",
        "VALKEY_9,VALKEY_8,1",
        "REDIS_8,VALKEY_9,1"
    })
    void slotsMoveOnlyToAVersionThatCanLoadTheirValues(String from, String to, int exit) {
        try (GrowingCluster cluster = new GrowingCluster(server(from), server(to))) {
            String key = Moves.tags(cluster.three, 1).get(0);
            Jedis source = cluster.nodes().get(0);
            Jedis target = cluster.nodes().get(3);
            source.set(key, "v");
            Moves moves =
                    new Moves(source, target, cluster.three.seed(), folder, List.of(JedisClusterCRC16.getSlot(key)));

            assertThat(moves.apply().expect(exit).err()).contains(exit == 0 ? "by MIGRATE" : "cannot load the values");

            assertThat((exit == 0 ? target : source).get(key)).isEqualTo("v");
            if (exit != 0) {
                moves.assertUntouched(source, target);
                target.clusterSetSlotImporting(moves.slots.get(0), source.clusterMyId());
                target.asking();
                assertThatThrownBy(() -> target.restore(key, 0, source.dump(key)))
                        .as("the refusal was needed")
                        .hasMessageContaining("payload version");
            }
        }
    }

    @Test
    void aNearlyFullSourceIsEmptiedByMigrateAndEvictsNothing() {
        try (TestCluster cluster = TestCluster.start(server("REDIS_8_6"), 3, 0)) {
            List<String> tags = Moves.tags(cluster, 6);
            cluster.load(3600, i -> List.of("SET", tags.get(i % 6) + i, "v".repeat(1000)));
            Jedis source = cluster.node(0);
            source.configSet(
                    "maxmemory-policy",
                    "allkeys-lru",
                    "maxmemory",
                    String.valueOf(Nodes.info(source, "used_memory") + 600_000));

            assertThat(Moves.ofTags(cluster, folder, tags).apply().expect(0).err())
                    .contains("by MIGRATE, since the source is near");
            assertThat(cluster.node(1).dbSize()).isEqualTo(3600);
        }
    }
}
