package dev.rkshard.write.slots;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rkshard.support.Await;
import dev.rkshard.support.Program;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.args.ClientPauseMode;
import redis.clients.jedis.exceptions.JedisConnectionException;

/** The target stalls until MIGRATE gives up, and gets the keys afterwards. */
class StalledTargetIT {
    @TempDir
    Path folder;

    private final TestCluster cluster = TestCluster.start(3, 0);
    private final Jedis source = cluster.node(0);
    private final Jedis target = cluster.node(1);
    private final String tag = Moves.tags(cluster, 1).get(0);
    private final List<String> keys =
            IntStream.range(0, 6).mapToObj(i -> tag + i + " ;").toList();
    private Moves moves;

    @BeforeEach
    void openTheSlot() {
        moves = Moves.ofTags(cluster, folder, List.of(tag));
        keys.forEach(key -> source.set(key, "old"));
        moves.openAsKilled(source, target, moves.slots.get(0));
        // MIGRATE is held on the source until the target has stalled.
        source.clientPause(60_000, ClientPauseMode.WRITE);
    }

    @AfterEach
    void stop() {
        cluster.close();
    }

    private void stall(Runnable whileMigrateBlocks, Runnable afterItGaveUp) {
        Await.until("MIGRATE waits", () -> source.clientList().contains("cmd=migrate"));
        Program.signal(cluster.server(1).pid(), "STOP");
        try {
            // Its answer comes only after the MIGRATE.
            CompletableFuture<String> released = Await.inBackground(source::clientUnpause);
            whileMigrateBlocks.run();
            released.join();
            Await.until("MIGRATE gave up", () -> Moves.calls(source, "migrate") > 0);
            afterItGaveUp.run();
        } finally {
            Program.signal(cluster.server(1).pid(), "CONT");
        }
        Await.until("the copies have arrived", () -> Moves.calls(target, "restore-asking") >= keys.size());
    }

    private void stallUntilTheRunEnds(Runnable application) {
        CompletableFuture<Run> apply =
                Await.inBackground(() -> moves.apply("--timeout", "500ms", "--retry-for", "1ms"));
        stall(() -> assertThat(apply.join().expect(3).err()).contains(keys), application);
    }

    private List<String> values() {
        return keys.stream().map(target::get).toList();
    }

    @Test
    void theCopyOfAKeyThatIsDeletedMeanwhileIsRemoved() {
        CompletableFuture<Run> apply = Await.inBackground(() -> moves.apply("--timeout", "1s"));
        stall(() -> {}, () -> {
            source.del(keys.get(1), keys.get(2));
            source.set(keys.get(3), "newer");
        });

        apply.join().expect(0);
        assertThat(values()).containsExactly("old", null, null, "newer", "old", "old");
        assertThat(moves.journal()).doesNotExist();
    }

    @Test
    void theNextRunRemovesItTooAndCutsOffWhatIsStillOnItsWay() {
        try (Jedis delayed = cluster.connect(1)) {
            assertThatThrownBy(() -> delayed.sendCommand(() -> "RESTORE-ASKING".getBytes(UTF_8), "{b}", "0", ""))
                    .hasMessageContaining("MOVED");
            stallUntilTheRunEnds(() -> source.del(keys.get(0)));

            moves.apply().expect(0);
            assertThat(values()).containsExactly(null, "old", "old", "old", "old", "old");
            assertThatThrownBy(delayed::ping).isInstanceOf(JedisConnectionException.class);
        }
    }

    @Test
    void aKeyThatMayHaveBeenWrittenAnewStaysAndStopsEveryRunUntilItIsSettled() {
        stallUntilTheRunEnds(() -> source.del(keys.get(0), keys.get(1)));
        target.asking();
        target.set(keys.get(0), "old");

        for (int run = 0; run < 2; run++) {
            assertThat(moves.apply().expect(1).err())
                    .contains(keys.get(0), keys.get(1), "2 keys")
                    .doesNotContain(keys.get(2));
            moves.assertDone(source, target);
        }
        target.del(keys.get(1));
        assertThat(moves.apply().expect(1).err()).contains("1 key (" + keys.get(0) + ")");
        moves.apply("--keep-doubtful-keys").expect(0);
        assertThat(values()).containsExactly("old", null, "old", "old", "old", "old");
        assertThat(moves.journal()).doesNotExist();
    }

    @Test
    void aKeyThatWasMovedByHandSinceIsNotTakenForACopy() {
        stallUntilTheRunEnds(() -> {});
        source.sendCommand(
                () -> "MIGRATE".getBytes(UTF_8),
                "127.0.0.1",
                "" + cluster.server(1).address().port(),
                keys.get(0),
                "0",
                "9000",
                "REPLACE");

        assertThat(moves.apply().expect(1).err()).contains("1 key (" + keys.get(0) + ")");
        assertThat(values()).containsOnly("old");
    }

    @Test
    void afterAKillAllAreNamedEvenIfNoneIsLeftOnTheSource() {
        try (Program apply = Program.start(Map.of(), moves.words("--timeout", "1500ms"))) {
            stall(
                    () -> {
                        Await.pause(Duration.ofMillis(300));
                        apply.process().destroyForcibly().onExit().join();
                    },
                    () -> keys.forEach(source::del));
        }

        assertThat(moves.apply().expect(1).err()).contains(keys).contains("6 keys (listed above as in-doubt)");
        keys.forEach(target::del);
        moves.apply().expect(0);
        assertThat(moves.journal()).doesNotExist();
    }

    @Test
    void nothingIsSentToATargetThatAnswersButTakesNoWrites() {
        source.clientUnpause();
        target.clientPause(60_000, ClientPauseMode.WRITE);
        CompletableFuture<Run> apply = Await.inBackground(() -> moves.apply());
        Await.until("apply waits for the target", () -> target.clientList().contains("cmd=migrate"));

        assertThat(Moves.calls(source, "migrate")).isZero();
        target.clientUnpause();
        apply.join().expect(0);
    }
}
