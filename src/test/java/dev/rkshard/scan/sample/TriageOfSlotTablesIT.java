package dev.rkshard.scan.sample;

import static dev.rkshard.scan.sample.MixedKeys.triage;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.model.cluster.Address;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Relay;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** Where each slot has a table of its own, a sample of slots can pass a wide tag by. */
@Tag("extra")
class TriageOfSlotTablesIT {
    private static TestCluster start(String variable, String... options) {
        return TestCluster.start(Path.of(requireNonNull(System.getenv(variable), variable)), 1, 0, options);
    }

    private static void load(TestCluster cluster) {
        cluster.load(150_000, i -> List.of("SET", i % 3 == 0 ? "order:{acme}:" + i : "user:" + i, "v"));
    }

    private static void assertFindsTheTag(Run run) {
        assertThat(Nodes.one(run.expect(0).json().get("tags"), "tag", "acme")
                        .get("keys")
                        .asInt())
                .isBetween(45_000, 55_000);
    }

    @Test
    void slotsAreCountedOnASlowMasterAndElseTheSampleSaysWhatItLacks() {
        try (TestCluster cluster = start("RKSHARD_REDIS_8");
                Relay relay = new Relay(Address.parse(cluster.seed())).delay(Duration.ofMillis(60))) {
            load(cluster);
            assertFindsTheTag(triage(cluster.seed(), relay.mapping()));

            cluster.node(0).aclSetUser("default", "-cluster|countkeysinslot");
            assertThat(triage(cluster.seed()).out()).contains("could not be counted");
        }
    }

    @Test
    void eachDatabaseHasItsOwnCounts() {
        try (TestCluster cluster = start("RKSHARD_VALKEY_9", "--cluster-databases", "4");
                Jedis other = cluster.connect(0)) {
            load(cluster);
            other.select(2);
            other.set("page:1", "v");

            assertFindsTheTag(triage(cluster.seed()));
        }
    }

    @Test
    void slotsThatShowOnlyExpiredKeysStillCount() {
        try (TestCluster cluster = start("RKSHARD_REDIS_8", "--enable-debug-command", "yes")) {
            cluster.node(0).sendCommand(() -> "DEBUG".getBytes(UTF_8), "SET-ACTIVE-EXPIRE", "0");
            cluster.load(
                    400_000, i -> i % 4 == 0 ? List.of("SET", "live:" + i, i) : List.of("SET", "old:" + i, i, "PX", 1));

            assertThat(triage(cluster.seed())
                            .expect(0)
                            .json()
                            .at("/patterns/0/keys")
                            .asInt())
                    .isBetween(92_000, 108_000);
        }
    }
}
