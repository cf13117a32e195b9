package dev.rkshard.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.base.Cancellation;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.support.Relay;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/** Every reader and writer of single keys goes through this client, so a moving slot is tested here for all. */
class KeyClientIT {
    private static final KeyName KEY = KeyName.utf8("{moving}set");
    private static final int MEMBERS = 6000;

    private final TestCluster cluster = TestCluster.start(3, 0);
    private final int from = cluster.indexOf("moving");
    private final int to = (from + 1) % 3;
    private final Jedis source = cluster.node(from);
    private final Jedis target = cluster.node(to);

    @BeforeEach
    void openTheSlot() {
        cluster.load(MEMBERS, i -> List.of("SADD", KEY, "member" + i));
        target.clusterSetSlotImporting(KEY.slot(), source.clusterMyId());
        source.clusterSetSlotMigrating(KEY.slot(), target.clusterMyId());
    }

    @AfterEach
    void stop() {
        cluster.close();
    }

    private void migrate() {
        source.migrate("127.0.0.1", cluster.server(to).address().port(), KEY.toString(), 0, 10_000);
    }

    private void closeTheSlot() {
        List.of(target, source).forEach(node -> node.clusterSetSlotNode(KEY.slot(), target.clusterMyId()));
    }

    @Test
    void requestsFollowAKeyHoweverNodesAreNamed() {
        try (Cluster connected = Cluster.connect(cluster.settings(), new Cancellation());
                KeyClient client = KeyClient.forWriting(connected, 0, 100, Duration.ofMillis(300))) {
            Request length = Request.on(KEY, ReadCommand.SCARD);
            assertThat(client.attempt(length).from().address()).hasToString(cluster.address(from));
            migrate();
            for (String endpoint : List.of("ip", "unknown-endpoint", "hostname")) {
                source.configSet("cluster-preferred-endpoint-type", endpoint);
                assertThat(client.call(length).asLong()).isEqualTo(MEMBERS);
            }

            source.clusterSetSlotStable(KEY.slot());
            source.set("{moving}stays", "v");
            source.clusterSetSlotMigrating(KEY.slot(), target.clusterMyId());
            Request both = Request.on(KEY, ReadCommand.EXISTS, "{moving}stays");
            assertThatThrownBy(() -> client.call(both)).hasMessageContainingAll("TRYAGAIN", "Gave up after");

            source.del("{moving}stays");
            closeTheSlot();
            assertThat(client.call(both).asLong()).isOne();
            assertThat(client.ownerOf(KEY)).hasToString(cluster.address(to));
            assertThat(client.lostConnections()).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aWalkStartsAgainWhenItsKeyMovesOrItsConnectionIsLost(boolean moves) {
        try (Cluster connected = Cluster.connect(cluster.settings(), new Cancellation());
                KeyClient client = KeyClient.forReading(connected, 0, 100)) {
            List<KeyName> members = new ArrayList<>();
            Pager.inBatches(client, KEY, KeyType.SET, batch -> {
                if (members.isEmpty() && moves) {
                    migrate();
                } else if (members.isEmpty()) {
                    source.sendCommand(() -> "CLIENT".getBytes(UTF_8), "KILL", "TYPE", "normal");
                }
                batch.forEach(element -> members.add(element.member()));
            });

            assertThat(members).hasSizeGreaterThan(MEMBERS);
            assertThat(Set.copyOf(members)).hasSize(MEMBERS);
            assertThat(client.lostConnections()).isEqualTo(moves ? 0 : 1);
        }
    }

    @Test
    void inspectAndPlanSplitFollowAKeyThatMovesWhileTheyReadIt() {
        for (String command : List.of("inspect", "plan split --no-scan --shards 4")) {
            try (Relay relay = new Relay(cluster.server(from).address()).after(70_000, this::migrate)) {
                JsonNode result = Run.of(
                                command.split(" ", -1),
                                KEY,
                                "--cluster",
                                cluster.address(to),
                                relay.mapping(),
                                "--format",
                                "json",
                                "--max-load",
                                100)
                        .expect(0)
                        .json();

                relay.assertActed();
                if (command.equals("inspect")) {
                    assertThat(result.get("shard").asText()).isEqualTo(cluster.address(to));
                    assertThat(result.at("/contents/walked").asInt()).isEqualTo(MEMBERS);
                } else {
                    assertThat(result.get("targets").findValues("elements").stream()
                                    .mapToInt(JsonNode::asInt)
                                    .sum())
                            .isEqualTo(MEMBERS);
                }
            }
            target.asking();
            target.del(KEY.toString());
            source.clusterSetSlotStable(KEY.slot());
            openTheSlot();
        }
    }
}
