package dev.rkshard.write.split;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.support.TestCluster;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
}
