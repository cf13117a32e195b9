package dev.rkshard.write.split;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.support.Await;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import java.nio.file.Path;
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
        Run retire = migration.confirming(
                () -> source.hset("cart", "late", "write"), "retire", "--quiet-for", 0, "--assume-unused");
        assertThat(retire.expect(1).err()).contains("was written during the check");
        assertThat(source.hget("cart", "late")).isEqualTo("write");
    }

    @Test
    void retireSeesAPieceThatIsLostWhileItAsks() {
        Migration migration = copied();
        String piece = migration.pieces().get(0);
        migration
                .confirming(() -> cluster.owner(piece).unlink(piece), "retire", "--quiet-for", 0, "--assume-unused")
                .expect(1);
        assertThat(source.hlen("cart")).isEqualTo(100);
    }

    @Test
    void purgeSeesAPieceThatIsLostWhileItAsks() {
        Migration migration = copied();
        migration.retireNow().expect(0);
        String piece = migration.pieces().get(0);
        migration.confirming(() -> cluster.owner(piece).unlink(piece), "purge").expect(1);
        assertThat(source.hlen(RETIRED)).isEqualTo(100);
    }

    @Test
    void abortKeepsPiecesThatAreRead() {
        Migration migration = copied();
        CompletableFuture<Run> abort = Await.inBackground(() -> migration.step("abort"));
        Await.until(
                "abort gives up",
                () -> cluster.owner(migration.pieceOf("f1")).hexists(migration.pieceOf("f1"), "f1") && abort.isDone());
        assertThat(abort.join().expect(1).err()).contains("still in use");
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
        Run abort = migration.confirming(() -> migration.setInPiece("late", "write"), "abort");
        assertThat(abort.expect(1).err()).contains("is still being written");
        assertThat(migration.fields()).containsEntry("late", "write");
    }
}
