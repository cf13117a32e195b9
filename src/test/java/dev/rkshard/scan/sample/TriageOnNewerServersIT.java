package dev.rkshard.scan.sample;

import static dev.rkshard.scan.sample.MixedKeys.triage;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.ReportSchema;
import dev.rkshard.support.TestCluster;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/** Servers that keep a table for each slot, histograms of lengths, or each slot's memory. */
@Tag("extra")
class TriageOnNewerServersIT {
    private static TestCluster start(String variable, String... options) {
        return TestCluster.start(Path.of(requireNonNull(System.getenv(variable), variable)), 1, 0, options);
    }

    @ParameterizedTest
    @ValueSource(strings = {"RKSHARD_REDIS_8", "RKSHARD_REDIS_8_6", "RKSHARD_VALKEY_8", "RKSHARD_VALKEY_9"})
    void slotsAreSampledFairly(String variable) {
        try (TestCluster cluster = start(variable)) {
            MixedKeys.load(cluster);
            long before = Nodes.info(cluster.node(0), "total_commands_processed");

            JsonNode report =
                    ReportSchema.check(triage(cluster.seed()).expect(0).json());

            assertThat(Nodes.info(cluster.node(0), "total_commands_processed") - before)
                    .isLessThan(50_000);
            MixedKeys.assertEstimates(report, cluster.scan().json());
        }
    }

    @Test
    void histogramsRuleOutBigKeysOrShowThem() {
        try (TestCluster cluster = start("RKSHARD_REDIS_8")) {
            MixedKeys.load(cluster);
            assertThat(triage(cluster.seed()).expect(0).json().get("verdict").asText())
                    .contains("histograms rule out");

            // Its length says nothing of its bytes.
            cluster.load(1, i -> List.of("HSET", "small", "a", "b"));
            assertThat(triage(cluster.seed()).expect(0).json().get("verdict").asText())
                    .contains("cannot see a cold big key");

            cluster.load(20 * 130, i -> List.of("RPUSH", "queue:" + i % 20, i));
            JsonNode report =
                    triage(cluster.seed(), "--max-list-items", "100").expect(0).json();
            assertThat(Nodes.one(report.get("findings"), "code", "unseen-big-key")
                            .get("message")
                            .asText())
                    .contains("list of at least 128 items");
        }
    }

    @Test
    void aSlotsMemoryLeadsToAColdBigKey() {
        try (TestCluster cluster = start("RKSHARD_REDIS_8_6", "--cluster-slot-stats-enabled", "yes")) {
            MixedKeys.load(cluster);
            cluster.load(30_000, i -> List.of("HSET", "archive", i, "x".repeat(100)));
            cluster.node(0).slowlogReset();

            JsonNode report = triage(cluster.seed()).expect(0).json();

            assertThat(Nodes.one(report.get("findings"), "code", "big-key")
                            .get("subject")
                            .asText())
                    .isEqualTo("archive");
            assertThat(Nodes.where(report.get("findings"), "code", "unseen-big-key"))
                    .isEmpty();
        }
    }

    @Test
    void aTagsLongNamesEvictNothingAndEveryDatabaseIsSampled() {
        try (TestCluster cluster =
                start("RKSHARD_VALKEY_9", "--maxmemory-policy", "allkeys-lru", "--cluster-databases", "4")) {
            Jedis node = cluster.node(0);
            cluster.load(100, i -> List.of("SET", "{a}" + i + "k".repeat(256 << 10), i));
            node.select(3);
            cluster.load(60_000, i -> List.of("SET", "key:" + i, i));
            node.configSet("maxmemory", String.valueOf(Nodes.info(node, "used_memory") + (5 << 20)));

            JsonNode report = triage(cluster.seed()).expect(0).json();

            assertThat(Nodes.one(report.get("patterns"), "pattern", "key:<id>")
                            .get("keys")
                            .asInt())
                    .isBetween(45_000, 75_000);
            assertThat(Nodes.info(node, "evicted_keys")).isZero();
        }
    }
}
