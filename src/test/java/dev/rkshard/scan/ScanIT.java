package dev.rkshard.scan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

/** What a scan of a cluster at rest finds. */
class ScanIT {
    private final TestCluster cluster = TestCluster.shared();

    @Test
    void countsAndBytesAreExactPerShardAndSlot() {
        cluster.load(
                6000,
                i -> i % 2 == 0
                        ? List.of("SET", "user:" + i, "v".repeat(i % 300))
                        : List.of("HSET", "cart:{" + i % 500 + "}:" + i, "a", i));

        JsonNode report = cluster.scan().expect(0).json();

        assertThat(report.at("/totals/keys").asLong()).isEqualTo(6000);
        assertThat(report.at("/totals/drift").asLong()).isZero();
        for (int i = 0; i < 3; i++) {
            Jedis node = cluster.node(i);
            JsonNode shard = Nodes.one(report.get("shards"), "shard", cluster.address(i));
            assertThat(shard.get("keys").asLong()).isEqualTo(node.dbSize());
            assertThat(shard.get("bytes").asLong())
                    .isEqualTo(node.keys("*").stream()
                            .mapToLong(key -> node.memoryUsage(key, 0))
                            .sum());
        }
        for (JsonNode slot : report.get("slots")) {
            int number = slot.get("slot").asInt();
            assertThat(slot.get("keys").asLong())
                    .isEqualTo(cluster.node(cluster.indexOfSlot(number)).clusterCountKeysInSlot(number));
        }
        assertThat(Nodes.list(report.get("slots")).stream()
                        .mapToLong(slot -> slot.get("keys").asLong())
                        .sum())
                .isEqualTo(6000);
        assertThat(report.get("findings")).isEmpty();
        assertThat(report.get("bigKeys").size()).isGreaterThanOrEqualTo(20);
    }

    @Test
    void anEmptyClusterSaysSo() {
        assertThat(cluster.scan("--format", "text").expect(0).out())
                .contains("There are no keys.")
                .doesNotContain("NaN", "null");
    }

    @Test
    void aScanCanBeNarrowedByNameShardOrSlot() {
        cluster.load(3000, i -> List.of("SET", (i % 3 == 0 ? "cart:" : "user:") + i, i));
        int slot = KeyName.utf8("cart:0").slot();

        assertThat(cluster.scan("--match", "cart:*")
                        .expect(0)
                        .json()
                        .at("/totals/keys")
                        .asLong())
                .isEqualTo(1000);
        assertThat(cluster.scan("--shard", cluster.address(1))
                        .expect(0)
                        .json()
                        .at("/totals/keys")
                        .asLong())
                .isEqualTo(cluster.node(1).dbSize());
        assertThat(Nodes.texts(cluster.scan("--slot", slot).expect(0).json().get("slots"), "slot"))
                .containsExactly(String.valueOf(slot));
        assertThat(cluster.scan("--shard", "redis://:secret@127.0.0.1:1")
                        .expect(2)
                        .err())
                .contains(cluster.address(2))
                .doesNotContain("secret");
    }

    @Test
    void aLargeShardCostsOneCommandForMostKeysAndLabelsWhatIsSampled() {
        cluster.load(
                100_000, i -> i % 4 == 0 ? List.of("SET", "{b}:" + i, i) : List.of("SET", "{b}:" + i, i, "EX", 3600));
        cluster.load(1, i -> List.of("SADD", "{b}:rare", 1));

        JsonNode patterns = cluster.scan().expect(0).json().get("patterns");

        assertThat(patterns.at("/0/keys").asInt()).isEqualTo(100_000);
        assertThat(patterns.at("/0/sampled").asBoolean()).isTrue();
        assertThat(patterns.at("/0/noTtlShare").asDouble()).isCloseTo(0.25, withinPercentage(8));
        assertThat(patterns.at("/1/types/set").asDouble()).isEqualTo(1);
        assertThat(cluster.node(0).info("commandstats")).containsPattern("cmdstat_type:calls=[12]\\d{4},");
    }

    @Test
    void aSavedReportRendersAsTheScanDidAndKeepsBinaryNames(@TempDir Path folder) throws IOException {
        byte[] name = {'k', 0, (byte) 0xff, '\033', '\\'};
        cluster.load(6000, i -> List.of("HSET", name, i, i));
        Path file = Files.writeString(folder.resolve("report.json"), "old");

        String text =
                cluster.scan("--format", "text", "--output", file).expect(0).out();

        assertThat(text).contains("k\\x00\\xff\\x1b\\\\").doesNotContain("\033");
        assertThat(Run.of("report", file).expect(0).out()).isEqualTo(text);
        assertThat(Run.of("report", file, "--format", "json", "--fail-on", "warning")
                        .expect(1)
                        .out())
                .isEqualTo(Files.readString(file));
        assertThat(folder.toFile().list()).containsExactly("report.json");
    }
}
