package dev.rkshard.inspect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

class InspectIT {
    private final TestCluster cluster = TestCluster.shared();

    private Run inspect(String key, Object... options) {
        return Run.of("inspect", key, "--cluster", cluster.seed(), "--max-load", "100", options);
    }

    private JsonNode profile(String key, Object... options) {
        return inspect(key, "--format", "json", options).expect(0).json();
    }

    private void loadCart() {
        cluster.load(6000, i -> List.of("HSET", "cart:{7}", "sku:" + (100_000 + i), "secret-val"));
        cluster.owner("{7}").hset("cart:{7}", "alice", "secret".repeat(200_000));
    }

    @Test
    void aHashWithOneHugeFieldIsSeenForWhatItIs() {
        loadCart();
        cluster.owner("{7}").expire("cart:{7}", 3600);
        cluster.owner("{7}").set("recent:{7}", "secret");

        JsonNode profile = profile("cart:{7}", "--members");

        assertThat(profile.get("elements").asInt()).isEqualTo(6001);
        assertThat(profile.get("encoding").asText()).isEqualTo("hashtable");
        assertThat(profile.get("ttlMillis").asLong()).isBetween(1L, 3_600_000L);
        assertThat(profile.get("bytes").asLong()).isCloseTo(cluster.trueBytes("cart:{7}"), withinPercentage(10));
        assertThat(profile.get("shard").asText()).isEqualTo(cluster.address(cluster.indexOf("{7}")));
        assertThat(profile.at("/contents/median").asInt()).isEqualTo(20);
        assertThat(profile.at("/contents/largest").asInt()).isEqualTo(1_200_005);
        assertThat(profile.at("/contents/largestMembers/0/name").asText()).isEqualTo("alice");
        assertThat(Nodes.texts(profile.at("/contents/distribution"), "elements"))
                .containsExactly("6000", "1");
        assertThat(Nodes.one(profile.at("/contents/patterns"), "pattern", "sku:<id>")
                        .get("elements")
                        .asInt())
                .isEqualTo(6000);
        assertThat(Nodes.one(profile.at("/neighbours/largest"), "key", "recent:{7}")
                        .get("sharesTag")
                        .asBoolean())
                .isTrue();
        assertThat(profile.toString()).doesNotContain("secret");
    }

    @ParameterizedTest
    @ValueSource(strings = {"text", "json"})
    void memberNamesAreShownOnlyOnRequest(String format) {
        loadCart();
        cluster.owner("team").sadd("team", "alice", "bob", "alice:1");

        assertThat(inspect("cart:{7}", "--format", format).expect(0).out())
                .contains("sku:<id>")
                .doesNotContain("alice", "sku:1", "secret");
        assertThat(inspect("team", "--format", format).expect(0).out()).doesNotContain("alice", "bob");
        assertThat(inspect("team", "--format", format, "--members").expect(0).out())
                .contains("alice", "bob");
    }

    @ParameterizedTest
    @ValueSource(strings = {"SADD", "ZADD", "RPUSH", "XADD"})
    void everyElementOfEveryTypeIsWalked(String command) {
        cluster.load(3000, i -> {
            String element = (i == 2500 ? "x".repeat(5000) : "m") + (10_000 + i);
            return switch (command) {
                case "ZADD" -> List.of(command, "key", i, element);
                case "XADD" -> List.of(command, "key", "*", "", element);
                default -> List.of(command, "key", element);
            };
        });

        JsonNode profile = profile("key");

        assertThat(profile.at("/contents/walked").asInt()).isEqualTo(3000);
        assertThat(profile.at("/contents/bytes").asInt()).isEqualTo(2999 * 6 + 5005);
        assertThat(profile.at("/contents/largestMembers/0/index").asInt(-1))
                .isEqualTo(command.matches("RPUSH|XADD") ? 2500 : -1);
        assertThat(profile.get("bytes").asLong()).isCloseTo(cluster.trueBytes("key"), withinPercentage(15));
        if (command.matches("RPUSH|XADD")) {
            assertThat(inspect("key", "--members").expect(0).out())
                    .contains("index 2500")
                    .doesNotContain("xxx", "m1");
        }
    }

    @Test
    void aStringWithABinaryNameIsMeasuredUnread() {
        byte[] name = {'k', 27, (byte) 0xff};
        cluster.owner(name).set(name, "secret".repeat(300_000).getBytes(UTF_8));

        Run run = inspect("k\\x1b\\xff").expect(0);

        assertThat(run.flowed())
                .contains("string of 1,800,000 bytes", "TTL none", "Compress it")
                .doesNotContain("secret", "\033");
        assertThat(cluster.owner(name).info("commandstats")).doesNotContain("cmdstat_get");
    }

    @Test
    void aWalkThatStopsEarlyIsMarked() {
        loadCart();

        assertThat(inspect("cart:{7}", "--max-elements", "100").expect(4).flowed())
                .contains("Partial The figures below cover only");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ip", "unknown-endpoint", "hostname"})
    void aKeyIsFollowedIntoAMigration(String endpointType) {
        int slot = KeyName.utf8("moving").slot();
        int targetIndex = (cluster.indexOf("moving") + 1) % 3;
        Jedis source = cluster.owner("moving");
        Jedis target = cluster.node(targetIndex);
        target.clusterSetSlotImporting(slot, source.clusterMyId());
        source.clusterSetSlotMigrating(slot, target.clusterMyId());
        try {
            source.configSet("cluster-preferred-endpoint-type", endpointType);
            target.asking();
            target.sadd("moving", "a", "b");

            JsonNode profile = profile("moving");

            assertThat(profile.get("shard").asText()).isEqualTo(cluster.address(targetIndex));
            assertThat(profile.at("/contents/walked").asInt()).isEqualTo(2);
        } finally {
            source.configSet("cluster-preferred-endpoint-type", "ip");
            source.clusterSetSlotStable(slot);
            target.clusterSetSlotStable(slot);
        }
    }

    @Test
    void deniedCommandsLeaveFiguresUnknown() {
        loadCart();
        cluster.forEachMaster(
                node -> node.aclSetUser("walker", "on", ">pw", "~*", "+cluster|nodes", "+type", "+hscan", "+info"));
        try {
            JsonNode profile = profile("cart:{7}", "--user", "walker", "--pass", "pw");

            assertThat(profile.at("/contents/walked").asInt()).isEqualTo(6001);
            assertThat(List.of("bytes", "elements", "ttlMillis", "encoding", "neighbours"))
                    .allMatch(field -> profile.get(field).isNull());
            assertThat(inspect("cart:{7}", "--user", "walker", "--pass", "pw")
                            .expect(0)
                            .flowed())
                    .contains("Memory not measured");
        } finally {
            cluster.forEachMaster(node -> node.aclDelUser("walker"));
        }
    }

    @Test
    void aMissingKeyIsNamed() {
        assertThat(inspect("nothing").expect(2).err()).contains("There is no key nothing");
    }
}
