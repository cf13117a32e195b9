package dev.rkshard.write.split;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rkshard.model.Cancellation;
import dev.rkshard.redis.Cluster;
import dev.rkshard.report.split.SplitPlanFile;
import dev.rkshard.support.Await;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import dev.rkshard.write.Operator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

class RetireIT {
    private static final String RETIRED = "{cart}:rkshard-retired";

    private final TestCluster cluster = TestCluster.shared();
    private final Jedis source = cluster.owner("cart");

    @TempDir
    Path folder;

    private Migration copied() {
        Migration migration = Migration.ofHash(cluster, folder, "cart", 100);
        migration.step("copy").expect(0);
        return migration;
    }

    private CompletableFuture<Run> watching(Migration migration, String quietFor) {
        source.configResetStat();
        CompletableFuture<Run> retire = Await.inBackground(() -> migration.step("retire", "--quiet-for", quietFor));
        Await.until("retire watches", () -> source.info("commandstats").contains("cmdstat_object"));
        return retire;
    }

    @Test
    void anUnusedSourceIsRenamedWithoutItsTtlAndAbortGivesBothBack() {
        source.hset("cart", "f0", "v0");
        source.expire("cart", 5000);
        long expiry = source.pexpireTime("cart");
        Migration migration = copied();
        Map<String, String> content = source.hgetAll("cart");

        migration.step("retire", "--quiet-for", "200ms").expect(0);
        assertThat(source.exists("cart")).isFalse();
        assertThat(source.ttl(RETIRED)).isEqualTo(-1);
        assertThat(migration.retireNow().expect(0).out()).contains("already retired");
        assertThat(migration.step("copy", "--source-wins").expect(1).err()).contains("is retired");

        migration.step("abort").expect(0);
        assertThat(source.hgetAll("cart")).isEqualTo(content).isEqualTo(migration.fields());
        assertThat(source.pexpireTime("cart")).isBetween(expiry - 1, expiry + 1000);

        migration.step("abort").expect(0);
        assertThat(migration.allKeys()).containsExactly("cart");
        assertThat(migration.step("abort").expect(0).out()).contains("nothing to undo");
    }

    @Test
    void aReaderStopsIt() {
        CompletableFuture<Run> retire = watching(copied(), "60s");

        Await.until("retire gives up", () -> source.hget("cart", "f1") != null && retire.isDone());

        assertThat(retire.join().expect(1).err()).contains("still in use");
    }

    @Test
    void aWriteThatNoWatchOfReadsSeesIsStillNotLost() {
        Migration migration = copied();
        ReadWatch blindToTheWrite = (keys, time) -> {
            source.hset("cart", "late", "write");
            return null;
        };
        source.configSet("maxmemory-policy", "allkeys-lfu");
        try (Cluster connected = Cluster.connect(cluster.settings(), new Cancellation());
                Split split = new Split(
                        connected,
                        SplitPlanFile.read(migration.file),
                        new SplitSettings(100, Duration.ZERO, Duration.ZERO))) {
            Retire retire = new Retire(
                    split,
                    new Retire.Terms(Duration.ofSeconds(1), false, null, 0, false),
                    agreeing(() -> {}),
                    blindToTheWrite);

            assertThatThrownBy(retire::run).hasMessageContaining("was written during the check");
        } finally {
            source.configSet("maxmemory-policy", "noeviction");
        }
        assertThat(source.hget("cart", "late")).isEqualTo("write");
    }

    private static Operator agreeing(Runnable meanwhile) {
        return new Operator() {
            @Override
            public void confirm(String action) {
                meanwhile.run();
            }

            @Override
            public void note(String message) {}
        };
    }

    @Test
    void underLfuItListensAndWhereItCannotTheUserHasToSaySo() {
        Migration migration = copied();
        source.configSet("maxmemory-policy", "allkeys-lfu");
        cluster.forEachMaster(node -> node.aclSetUser("deaf", "on", ">pw", "~*", "+@all", "-monitor"));
        try {
            CompletableFuture<Run> listening = watching(migration, "1s");
            Await.until("retire gives up", () -> source.hget("cart", "f1") != null && listening.isDone());
            assertThat(listening.join().expect(1).err()).contains("still in use");

            List<String> deaf = List.of("--user", "deaf", "--pass", "pw", "--quiet-for", "100ms");
            assertThat(migration.step("retire", deaf).expect(1).err()).contains("LFU", "--assume-unused");
            assertThat(migration
                            .step("retire", deaf, "--assume-unused")
                            .expect(0)
                            .out())
                    .contains("could not be watched");

            migration.step("abort").expect(0);
            assertThat(migration
                            .step("retire", "--quiet-for", "300ms")
                            .expect(0)
                            .err())
                    .contains("Listening with MONITOR");
        } finally {
            source.configSet("maxmemory-policy", "noeviction");
            cluster.forEachMaster(node -> node.aclDelUser("deaf"));
        }
    }

    @Test
    void piecesThatHaveMovedOnNeedARecordedVerify() throws IOException {
        Migration migration = copied();
        Path record = folder.resolve("verified.txt");
        migration.step("verify", "--record", record).expect(0);
        source.hset("cart", "f9", "both");
        migration.setInPiece("f9", "both");
        migration.setInPiece("f1", "newer");
        migration.deleteInPiece("f2");
        migration.setInPiece("new", "member");
        assertThat(migration.retireNow().expect(1).err()).contains("2 members", "--verified");

        source.hset("cart", "f3", "only in the source");
        assertThat(migration.retireNow("--verified", record).expect(1).err()).contains("1 member ");
        assertThat(migration.retireNow("--verified", migration.file).expect(2).err())
                .contains("not written by split verify");
        source.hset("cart", "f3", "v3");

        Files.writeString(record, "\ufeff" + Files.readString(record).replace("\n", "\r\n\r\n"));
        assertThat(migration.retireNow("--verified", record).expect(0).flowed())
                .contains("2 since the recorded verify");
        assertThat(migration.fields()).containsEntry("f1", "newer");
    }

    @Test
    void aLostPieceOrAnEarlierExpiryIsNoProgress() {
        Migration migration = copied();
        String piece = migration.pieces().get(0);
        Path record = folder.resolve("verified.txt");
        migration.step("verify", "--record", record).expect(0);

        cluster.owner(piece).expire(piece, 1000);
        assertThat(migration.retireNow().expect(1).err()).contains("expires sooner");
        cluster.owner(piece).unlink(piece);
        assertThat(migration.retireNow("--verified", record).expect(1).err()).contains("evicted or lost");

        migration.retireNow("--accept-differences", 100, "--allow-empty-pieces").expect(0);
        assertThat(migration.step("purge").expect(1).err()).contains("evicted or lost");
        assertThat(source.hlen(RETIRED)).isEqualTo(100);
    }

    @Test
    void nothingIsOverwrittenOrPurgedThatIsNotTheRetiredSource() {
        Migration migration = copied();
        source.set(RETIRED, "someone else's");
        assertThat(migration.retireNow().expect(1).err()).contains("would overwrite it");
        assertThat(migration.step("purge").expect(1).err()).contains("is not retired");
        source.unlink(RETIRED);
        migration.retireNow().expect(0);

        source.hset("cart", "straggler", "1");
        for (Run step : List.of(migration.step("purge"), migration.step("abort"), migration.retireNow())) {
            assertThat(step.expect(1).err()).contains("has reappeared");
        }
        assertThat(source.hgetAll("cart")).containsOnlyKeys("straggler");
        assertThat(source.hlen(RETIRED)).isEqualTo(100);

        source.unlink("cart");
        migration.step("purge").expect(0);
        migration.step("purge").expect(0);
        assertThat(migration.allKeys()).containsExactlyInAnyOrderElementsOf(migration.pieces());
        assertThat(source.info("commandstats")).doesNotContain("cmdstat_del:");
    }

    @Test
    void afterThePurgeNoStepTouchesThePieces() {
        Migration migration = copied();
        migration.retireNow().expect(0);
        migration.step("purge").expect(0);

        migration.step("abort", "--source-wins").expect(1);
        source.hset("cart", "straggler", "1");
        migration.step("abort", "--source-wins").expect(1);
        migration.step("copy", "--dual-write").expect(1);

        assertThat(migration.fields()).hasSize(100);
    }

    @Test
    void aTtlThatRanOutDoesNotTakeTheRestoredSourceWithIt() {
        Migration migration = copied();
        migration.retireNow().expect(0);
        source.hset("{cart}:rkshard-split", "expiry", "1000");

        assertThat(migration.step("abort").expect(0).out()).contains("without its TTL");
        assertThat(source.hlen("cart")).isEqualTo(100);
    }

    @Test
    void abortKeepsPiecesThatMayBeNewer() {
        Migration migration = copied();
        Path record = folder.resolve("verified.txt");
        migration.deleteInPiece("f5");
        migration.step("abort").expect(1);
        source.hdel("cart", "f5");
        migration.step("verify", "--record", record).expect(0);
        source.hset("cart", "f1", "newer in the source");
        migration.setInPiece("f2", "only in the piece");
        assertThat(migration.step("abort", "--verified", record).expect(1).err())
                .contains("1 member ");
        assertThat(migration.fields()).hasSize(99);

        source.hset("cart", "f2", "only in the piece");
        migration.step("abort", "--verified", record).expect(0);
        assertThat(migration.allKeys()).containsExactly("cart");
    }

    @Test
    void abortKeepsAPieceThatIsWrittenAfterItsCheck() {
        Migration migration = copied();
        try (Cluster connected = Cluster.connect(cluster.settings(), new Cancellation());
                Split split = new Split(
                        connected,
                        SplitPlanFile.read(migration.file),
                        new SplitSettings(100, Duration.ZERO, Duration.ZERO))) {
            Abort abort = new Abort(split, null, false, agreeing(() -> migration.setInPiece("late", "write")));

            assertThatThrownBy(abort::run).hasMessageContaining("is still being written");
        }
        assertThat(migration.fields()).containsEntry("late", "write");
    }
}
