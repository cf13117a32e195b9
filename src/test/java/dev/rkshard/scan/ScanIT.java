package dev.rkshard.scan;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.TestCluster;
import java.util.List;
import org.junit.jupiter.api.Test;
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
}
