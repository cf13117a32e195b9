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
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import redis.clients.jedis.Jedis;

/** A key expires or is evicted whole. Its pieces must not go one by one. */
class PartialLossIT {
    private final TestCluster cluster = TestCluster.shared();
    private final Jedis source = cluster.owner("cart");

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "allkeys-lfu,1gb,false,true",
        "volatile-lru,1gb,true,true",
        "volatile-lru,1gb,false,false",
        "allkeys-lru,0,true,false",
        "noeviction,1gb,true,false"
    })
    void aKeyThatCanBeEvictedIsCopiedOnlyAsACache(String policy, String maxmemory, boolean ttl, boolean evictable) {
        Jedis other = cluster.node((cluster.indexOf("cart") + 1) % 3);
        other.configSet(Map.of("maxmemory-policy", policy, "maxmemory", maxmemory));
        try {
            Migration migration = Migration.ofHash(cluster, folder, "cart", 50);
            if (ttl) {
                source.expire("cart", 5000);
            }
            if (evictable) {
                assertThat(migration.plan.get("warnings").toString()).contains("evicts under " + policy);
                assertThat(migration.step("begin").expect(1).err()).contains("evict");
                assertThat(migration.step("copy").expect(1).err()).contains("evict");
                assertThat(migration.allKeys()).containsExactly("cart");
            }
            migration.step("copy", evictable ? List.of("--cache") : List.of()).expect(0);
        } finally {
            other.configSet(Map.of("maxmemory-policy", "noeviction", "maxmemory", "0"));
        }
    }

    private Migration copiedWithTtl() {
        Migration migration = Migration.ofHash(cluster, folder, "cart", 50);
        source.expire("cart", 86_400);
        migration.step("copy").expect(0);
        return migration;
    }

    private void renew(List<String> keys, int seconds) {
        keys.forEach(key -> cluster.owner(key).expire(key, seconds));
    }

    @Test
    void aRenewalMustReachEveryPiece() {
        Migration migration = copiedWithTtl();
        renew(List.of("cart", migration.pieces().get(0)), 86_402);
        assertThat(migration.step("verify").expect(1).flowed())
                .contains("3 pieces of cart would expire at another time");
        renew(migration.pieces(), 86_402);
        migration.step("verify").expect(0);
    }

    @Test
    void aSecondCopyFollowsTheOldKeysTtlButUndoesNoRenewalOfThePieces() {
        Migration migration = copiedWithTtl();
        String piece = migration.pieces().get(0);
        renew(List.of("cart"), 3600);
        migration.step("copy").expect(0);
        assertThat(cluster.owner(piece).ttl(piece)).isBetween(3000L, 3600L);

        renew(migration.pieces(), 200_000);
        assertThat(migration.step("copy").expect(1).err()).contains("another TTL");
        assertThat(cluster.owner(piece).ttl(piece)).isGreaterThan(199_000L);
    }

    @Test
    void aCopyRefusesWhileTheTtlSlides() {
        Migration migration = Migration.ofHash(cluster, folder, "cart", 50);
        source.expire("cart", 86_400);
        CompletableFuture<Run> copy = Await.inBackground(() -> migration.step("copy", "--settle", "500ms"));
        Await.until("the copy ends", () -> source.expire("cart", 86_400) == 1 && copy.isDone());
        assertThat(copy.join().expect(1).err()).contains("The expiry of cart moves");
    }

    @Test
    void aTtlThatBeginsToSlideAfterTheCutoverStopsRetireAndPurge() {
        Migration migration = copiedWithTtl();
        Path record = folder.resolve("verified.txt");
        migration.step("verify", "--record", record).expect(0);
        renew(migration.pieces().subList(0, 1), 86_460);
        assertThat(migration.retireNow("--verified", record).expect(1).err()).contains("expires sooner");
        renew(migration.pieces(), 3600);
        migration.retireNow("--verified", record).expect(0);
        renew(migration.pieces().subList(0, 1), 3660);
        assertThat(migration.step("purge").expect(1).err()).contains("expires sooner");
    }

    @Test
    void copyBackDoesNotLetTheOldKeyExpireBeforeItsPieces() {
        Migration migration = copiedWithTtl();
        Path record = folder.resolve("verified.txt");
        migration.step("verify", "--record", record).expect(0);
        renew(migration.pieces(), 200_000);
        migration.step("copy-back", "--verified", record).expect(0);
        assertThat(source.ttl("cart")).isBetween(199_000L, 200_000L);
    }
}
