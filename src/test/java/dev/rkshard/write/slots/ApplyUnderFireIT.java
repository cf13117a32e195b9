package dev.rkshard.write.slots;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.rkshard.support.Await;
import dev.rkshard.support.Program;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import redis.clients.jedis.Jedis;

/** Kills and failovers in the middle of the moves. */
class ApplyUnderFireIT {
    private static final String[] QUICK_FAILOVER = {"--cluster-node-timeout", "2000"};

    @TempDir
    Path folder;

    static void killRepeatedly(Path program, Path folder) {
        try (TestCluster cluster = TestCluster.start(program, 3, 0)) {
            List<String> tags = Moves.tags(cluster, 600);
            Moves moves = Moves.ofTags(cluster, folder, tags);
            Random random = new Random(3);
            try (Ledger ledger = new Ledger(cluster, tags, 12_000)) {
                for (int kill = 0; kill < 3; kill++) {
                    try (Program apply = Program.start(Map.of(), moves.words("--max-load", 50))) {
                        Await.until(
                                "it moves",
                                () -> apply.errSoFar().contains("This moves")
                                        || !apply.process().isAlive());
                        Await.pause(Duration.ofMillis(50 + random.nextInt(250)));
                        apply.process().destroyForcibly().onExit().join();
                    }
                }
                moves.apply("--max-load", 100).expect(0);

                moves.assertDone(cluster.node(0), cluster.node(1));
                ledger.assertHeldBy(cluster.node(1));
            }
        }
    }

    @Test
    void killedAgainAndAgainUnderWritesItLosesAndRevivesNothing() {
        killRepeatedly(TestCluster.program(), folder);
    }

    /** The replica of master {@code failing} takes over once keys have begun to arrive. */
    static void failOver(Path program, Path folder, int failing, boolean crash) {
        try (TestCluster cluster = TestCluster.start(program, 3, 1, QUICK_FAILOVER)) {
            List<String> tags = Moves.tags(cluster, 400);
            Moves moves = Moves.ofTags(cluster, folder, tags);
            cluster.load(12_000, i -> List.of("SET", tags.get(i % 400) + i, i));
            cluster.node(0).waitReplicas(1, 30_000);
            CompletableFuture<Run> apply = Await.inBackground(() -> moves.apply("--max-load", 50));
            Await.until("keys arrive", () -> cluster.node(4).dbSize() > 0 || apply.isDone());
            if (crash && failing == 1) {
                // What a master has not passed on dies with it, with or without a move.
                Program.signal(cluster.server(0).pid(), "STOP");
                Await.until(
                        "the replica has all",
                        () -> cluster.node(4).dbSize() == cluster.node(1).dbSize());
                cluster.server(1).kill();
                Program.signal(cluster.server(0).pid(), "CONT");
            } else if (crash) {
                cluster.server(0).kill();
            } else {
                cluster.node(3 + failing).clusterFailover();
            }
            Await.until(
                    "the replica has taken over",
                    () -> cluster.node(3 + failing).info("replication").contains("role:master"));

            if (apply.join().err().contains("--keep-doubtful-keys") && crash && failing == 0) {
                // The source died between telling its replica of a MIGRATE and answering it.
                Run.of("apply", moves.file, "--cluster", cluster.address(2), "--yes", "--keep-doubtful-keys")
                        .expect(0);
            } else {
                apply.join().expect(0);
            }
            if (crash && apply.join().err().contains("Trying again")) {
                assertThat(apply.join().err())
                        .contains((failing == 0 ? "from" : "to") + " failed over during this run");
            }

            Jedis source = cluster.node(failing == 0 ? 3 : 0);
            Jedis target = cluster.node(failing == 1 ? 4 : 1);
            moves.assertDone(source, target);
            assertThat(target.dbSize()).isEqualTo(12_000);
            assertThat(Run.of("apply", moves.file, "--cluster", cluster.address(2))
                            .expect(0)
                            .out())
                    .startsWith("Nothing to do");
        }
    }

    @ParameterizedTest
    @CsvSource({"0,true", "1,true", "0,false", "1,false"})
    void itGoesOnThroughAFailover(int failing, boolean crash) {
        failOver(TestCluster.program(), folder, failing, crash);
    }

    @Test
    void aKeyWrittenAnewOnASourceThatForgotTheMoveDoesNotSilentlyReplaceTheMovedOne() {
        try (TestCluster cluster = TestCluster.start(3, 1)) {
            String tag = Moves.tags(cluster, 1).get(0);
            Moves moves = Moves.ofTags(cluster, folder, List.of(tag));
            cluster.load(300, i -> List.of("HSET", tag + i, "old", i));
            moves.openAsKilled(cluster.node(0), cluster.node(1), moves.slots.get(0));
            Moves.migrate(cluster, tag + 1);
            Moves.migrate(cluster, tag + 2);
            Jedis heir = cluster.node(3);
            heir.clusterFailover();
            Await.until("all know the new master", () -> IntStream.range(0, 3)
                    .allMatch(i -> cluster.node(i).clusterNodes().contains("slave " + heir.clusterMyId())));
            // Valkey's replicas know of open slots, and so never serve one without its moved keys.
            boolean forgot = !heir.clusterNodes().contains("[");
            if (forgot) {
                heir.hset(tag + 1, "new", "x");
                assertThat(moves.apply().expect(1).err())
                        .contains("each have a copy of 1 key (" + tag + "1)", "Still open");
                cluster.node(1).asking();
                heir.hset(tag + 1, cluster.node(1).hgetAll(tag + 1));
                cluster.node(1).asking();
                cluster.node(1).unlink(tag + 1);
            }

            moves.apply().expect(0);

            moves.assertDone(heir, cluster.node(1));
            assertThat(cluster.node(1).dbSize()).isEqualTo(300);
            assertThat(cluster.node(1).hgetAll(tag + 1))
                    .containsEntry("old", "1")
                    .hasSize(forgot ? 2 : 1);
        }
    }

    @Test
    void conflictsAfterAFailoverAreAllNamedAndStopEveryRunUntilTheyAreGivenUp() throws IOException {
        try (TestCluster cluster = TestCluster.start(3, 1)) {
            String tag = Moves.tags(cluster, 1).get(0);
            Moves moves = Moves.ofTags(cluster, folder, List.of(tag));
            List<String> keys =
                    IntStream.range(0, 40).mapToObj(i -> tag + i + ";").toList();
            cluster.load(40, i -> List.of("SET", keys.get(i), "old"));
            moves.openAsKilled(cluster.node(0), cluster.node(1), moves.slots.get(0));
            keys.forEach(key -> Moves.migrate(cluster, key));
            Jedis heir = cluster.node(3);
            heir.clusterFailover();
            Await.until("all know the new master", () -> IntStream.range(0, 3)
                    .allMatch(i -> cluster.node(i).clusterNodes().contains("slave " + heir.clusterMyId())));
            assumeFalse(heir.clusterNodes().contains("["), "the replica forgot the open slot");
            keys.forEach(key -> heir.set(key, "new"));

            assertThat(moves.apply().expect(1).err())
                    .contains(keys)
                    .contains("Do not leave slots open")
                    .doesNotContain("--discard");
            // Either the cluster or the journal is enough to tell.
            Files.delete(moves.journal());
            assertThat(moves.apply().expect(1).err()).contains(keys);
            cluster.node(1).clusterSetSlotImporting(moves.slots.get(0), heir.clusterMyId());
            assertThat(moves.apply().expect(1).err()).contains(keys);
            cluster.node(1).asking();
            assertThat(cluster.node(1).get(keys.get(39))).isEqualTo("old");

            assertThat(moves.apply("--discard-target-copies", "--keep-doubtful-keys")
                            .expect(0)
                            .err())
                    .contains("discards the only copy of what " + cluster.address(1) + " holds in 40 keys");
            assertThat(keys).allMatch(key -> "new".equals(cluster.node(1).get(key)));
            assertThat(moves.journal()).doesNotExist();
        }
    }

    @Test
    void aTargetThatTheSourcesCrashTookDownIsBroughtBackByResuming() {
        try (TestCluster cluster = TestCluster.start(3, 1, QUICK_FAILOVER)) {
            List<String> tags = Moves.tags(cluster, 2);
            Moves moves = Moves.ofTags(cluster, folder, tags);
            cluster.load(20, i -> List.of("SET", tags.get(i % 2) + i, i));
            moves.openAsKilled(cluster.node(0), cluster.node(1), moves.slots.get(0));
            Moves.migrate(cluster, tags.get(0) + 0);
            cluster.node(0).waitReplicas(1, 30_000);
            cluster.server(0).kill();
            Await.until(
                    "the replica has taken over",
                    () -> cluster.node(3).info("replication").contains("role:master"));

            Run.of("apply", moves.file, "--cluster", cluster.address(1), "--yes")
                    .expect(0);

            moves.assertDone(cluster.node(3), cluster.node(1));
            assertThat(IntStream.range(0, 20))
                    .allMatch(i -> String.valueOf(i).equals(cluster.node(1).get(tags.get(i % 2) + i)));
        }
    }
}
