package dev.rkshard.scan;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.base.Cancellation;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.keys.Slots;
import dev.rkshard.model.survey.KeyListener;
import dev.rkshard.model.survey.KeySample;
import dev.rkshard.model.survey.ReplicaUse;
import dev.rkshard.model.survey.Scope;
import dev.rkshard.model.survey.Source;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.redis.Cluster;
import dev.rkshard.support.Caller;
import dev.rkshard.support.TestCluster;
import dev.rkshard.tally.TallySettings;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.args.ClientPauseMode;

class WalkOrderIT {
    private static final int KEYS = 20_000;

    private static void load(TestCluster cluster) {
        cluster.load(KEYS, i -> List.of("SET", i % 20 == 0 ? "{wide}:" + i : "key:" + i, "v"));
    }

    private static int slot(String name) {
        return KeyName.utf8(name).slot();
    }

    private static List<KeyName> walk(TestCluster servers, List<Integer> firstSlots) {
        List<KeyName> seen = new ArrayList<>();
        KeyListener listener = new KeyListener() {
            @Override
            public void key(String shard, KeySample sample) {
                seen.add(sample.key());
            }

            @Override
            public void discard(String shard) {
                seen.clear();
            }
        };
        try (Cluster cluster = Cluster.connect(servers.settings(), new Cancellation())) {
            ScanSettings settings = new ScanSettings(
                    new Source(Source.Kind.LIVE, true, List.of()),
                    Scope.ALL,
                    TallySettings.DEFAULT,
                    100,
                    false,
                    ReplicaUse.NEVER,
                    Duration.ZERO);
            Survey survey = new LiveScan(cluster, settings)
                    .run(
                            Instant.now(),
                            new TrafficQuestions(List.of(), Set.of(), false, firstSlots, Map.of()),
                            listener,
                            new ScanProgress())
                    .survey();
            assertThat(survey.totals().drift()).isZero();
        }
        return seen;
    }

    @Tag("extra")
    @ParameterizedTest
    @ValueSource(strings = {"RKSHARD_REDIS_8", "RKSHARD_REDIS_8_6", "RKSHARD_VALKEY_8", "RKSHARD_VALKEY_9"})
    void chosenSlotsComeFirstAndNoKeyTwice(String variable) {
        try (TestCluster cluster =
                TestCluster.start(Path.of(requireNonNull(System.getenv(variable), variable)), 1, 0)) {
            load(cluster);
            int empty = IntStream.range(1, Slots.COUNT)
                    .filter(slot -> cluster.node(0).clusterCountKeysInSlot(slot) == 0)
                    .findFirst()
                    .orElseThrow();

            List<KeyName> seen = walk(cluster, List.of(empty, 0, slot("wide"), slot("key:7"), Slots.COUNT - 1));
            assertThat(seen).hasSize(KEYS);
            assertThat(Set.copyOf(seen)).hasSize(KEYS);
            assertThat(seen.subList(0, KEYS / 20)).allMatch(key -> key.slot() == slot("wide"));

            cluster.node(0).configResetStat();
            JsonNode report = cluster.scan("--slot", empty + "," + slot("key:7"))
                    .expect(0)
                    .json();
            assertThat(report.at("/totals/keys").asLong())
                    .isEqualTo(cluster.node(0).clusterCountKeysInSlot(slot("key:7")));
            assertThat(report.at("/totals/drift").isNull()).isTrue();
            assertThat(cluster.node(0).info("commandstats")).containsPattern("cmdstat_scan:calls=\\d,");
        }
    }

    /** No server here claims a table for each slot without having them. */
    @Test
    void aServerWithOneTableLosesNoKey() {
        WalkOrder order = new WalkOrder(List.of(500, 900), SlotSet.of(List.of(500, 900)));

        assertThat(order.turn("8692", 77).test(500)).isFalse();
        assertThat(order.turn("900", 4).test(900)).isFalse();
        assertThat(order.cursor()).isEqualTo("0");
        assertThat(order.turn("12", 500).test(500)).isTrue();
        assertThat(order.cursor()).isEqualTo("12");
    }

    @Test
    @SuppressWarnings("try")
    void aBusyMasterIsSparedUnlessTheUserSaysOtherwise() {
        try (TestCluster cluster = TestCluster.start(1, 1)) {
            load(cluster);
            cluster.node(0).waitReplicas(1, 10_000);
            assertThat(scannedNode(cluster.scan().json())).isEqualTo(cluster.address(0));

            try (Caller busy =
                    Caller.of(cluster, 0, "worker", 4, Duration.ZERO, "EVAL", "for i = 1, 100000 do end", 0)) {
                for (String heat : List.of("off", "auto")) {
                    JsonNode report = cluster.scan(
                                    "--heat", heat, heat.equals("off") ? List.of() : List.of("--heat-window", "1s"))
                            .json();
                    assertThat(scannedNode(report)).isEqualTo(cluster.address(1));
                    assertThat(report.get("notes").toString()).contains("read from its replica " + cluster.address(1));
                    assertThat(report.at("/totals/keys").asInt()).isEqualTo(KEYS);
                }
                assertThat(scannedNode(cluster.scan("--no-prefer-replicas").json()))
                        .isEqualTo(cluster.address(0));
            }
        }
    }

    private static String scannedNode(JsonNode report) {
        return report.at("/shards/0/coverage/scannedNode").asText();
    }

    @Test
    void aReplicaThatIsBehindOrGivesNoSizesIsPassedOver() {
        try (TestCluster cluster = TestCluster.start(1, 1)) {
            load(cluster);
            cluster.node(0).waitReplicas(1, 10_000);
            cluster.node(1).aclSetUser("default", "-memory");
            assertThat(scannedNode(cluster.scan("--prefer-replicas").json())).isEqualTo(cluster.address(0));

            cluster.node(1).aclSetUser("default", "+memory");
            cluster.node(1).clientPause(30_000, ClientPauseMode.WRITE);
            cluster.node(0).set("late", "v");
            assertThat(cluster.scan("--prefer-replicas")
                            .json()
                            .at("/totals/keys")
                            .asInt())
                    .isEqualTo(KEYS + 1);
        }
    }
}
