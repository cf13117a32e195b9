package dev.rkshard.write.split;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.support.TestCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import redis.clients.jedis.Jedis;

@org.junit.jupiter.api.Tag("extra")
class NewerServersIT {
    @ParameterizedTest
    @CsvSource({"RKSHARD_REDIS_8,true", "RKSHARD_REDIS_8_6,true", "RKSHARD_VALKEY_8,false", "RKSHARD_VALKEY_9,true"})
    void aWholeSplitKeepsScoresAndFieldTtls(String server, boolean fieldTtls, @TempDir Path folder) {
        try (TestCluster cluster = TestCluster.start(Path.of(requireNonNull(System.getenv(server), server)), 3, 0)) {
            cluster.load(6000, i -> List.of("HSET", "cart", "f" + i, "x".repeat(70) + i));
            cluster.load(1000, i -> List.of("ZADD", "cart:recent", i / 7.0, "f" + i));
            long expiry = System.currentTimeMillis() + 3_600_123;
            if (fieldTtls) {
                cluster.owner("cart").hpexpireAt("cart", expiry, "f1");
            }
            Migration migration = new Migration(cluster, folder, "cart", "--with", "cart:recent");
            String piece = migration.pieceOf("f1");

            migration.step("copy").expect(0);
            if (fieldTtls) {
                assertThat(cluster.owner(piece).hpexpireTime(piece, "f1")).containsExactly(expiry);
                cluster.owner(piece).hpexpireAt(piece, expiry + 60_000, "f1");
                assertThat(migration.step("copy").expect(1).err()).contains("would undo its writes");
                cluster.owner(piece).hpersist(piece, "f1");
                migration.step("verify").expect(1);
                migration.step("copy", "--source-wins").expect(0);
            }
            migration.step("verify").expect(0);
            migration.retireNow().expect(0);
            migration.step("abort").expect(0);
            migration.step("retire", "--quiet-for", "200ms").expect(0);
            migration.step("purge").expect(0);

            assertThat(migration.fields()).hasSize(6000);
            assertThat(cluster.owner(piece).zscore(piece.replace(":item", ":recent"), "f1"))
                    .isEqualTo(1 / 7.0);
            migration.rescanMatchesTheForecast();
        }
    }

    @Test
    void theFirstReleasesDigestOfFieldsThatExpireStillAccountsForThePieces() throws IOException {
        try (TestCluster cluster = TestCluster.start(Path.of(requireNonNull(System.getenv("RKSHARD_REDIS_8"))), 3, 0)) {
            Migration migration = Migration.released(cluster, Path.of("src/test/resources/released/cart-plan-v1.json"));
            Jedis source = cluster.owner("cart");
            String piece = migration.pieceOf("f1");
            long expiry = 4_102_444_800_000L;
            Runnable standAfterItsCopy = () -> {
                for (int i = 0; i < 40; i++) {
                    source.hset("cart", "f" + i, "v" + i);
                    migration.setInPiece("f" + i, "v" + i);
                }
                source.hpexpireAt("cart", expiry, "f1");
                cluster.owner(piece).hpexpireAt(piece, expiry, "f1");
                source.del("{cart}:rkshard-split");
                source.hset(
                        "{cart}:rkshard-split",
                        Map.of(
                                "plan",
                                migration.plan.get("id").asText(),
                                "phase",
                                "COPIED",
                                "digest",
                                "c1d0ba35b96504b1"));
                source.hset("cart", "f2", "changed");
            };

            standAfterItsCopy.run();
            cluster.owner(piece).hpexpireAt(piece, expiry + 60_000, "f1");
            assertThat(migration.step("copy").expect(1).err()).contains("would undo its writes");
            source.hpexpireAt("cart", expiry + 120_000, "f1");
            migration.step("copy").expect(0);
            assertThat(migration.fields()).containsEntry("f2", "changed");
            assertThat(cluster.owner(piece).hpexpireTime(piece, "f1")).containsExactly(expiry + 120_000);

            standAfterItsCopy.run();
            migration.step("abort").expect(0);
            assertThat(migration.allKeys()).containsExactly("cart");
        }
    }
}
