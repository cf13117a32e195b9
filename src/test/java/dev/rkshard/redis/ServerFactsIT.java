package dev.rkshard.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.base.Cancellation;
import dev.rkshard.model.cluster.ServerBuild;
import dev.rkshard.support.TestCluster;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.params.ScanParams;

/** Holds the table against real servers, wherever a fact can be tried. */
class ServerFactsIT {
    private static final int ELEMENTS = 4096;

    @Test
    void theUsualServerDoesAsTheTableSays() {
        check(TestCluster.program());
    }

    @Tag("extra")
    @ParameterizedTest
    @ValueSource(strings = {"RKSHARD_REDIS_8", "RKSHARD_REDIS_8_6", "RKSHARD_VALKEY_8", "RKSHARD_VALKEY_9"})
    void newerServersDoAsTheTableSays(String variable) {
        check(Path.of(requireNonNull(System.getenv(variable), variable)));
    }

    private static void check(Path program) {
        try (TestCluster cluster = TestCluster.start(program, 1, 0);
                Connector connector = new Connector(cluster.settings(), new Cancellation());
                NodeConnection connection = connector.open(cluster.server(0).address())) {
            ServerBuild build = requireNonNull(ServerInfo.read(connection).build());
            Jedis node = cluster.node(0);
            cluster.load(ELEMENTS, i -> List.of("HSET", "hash", "f" + i, ""));
            cluster.load(ELEMENTS, i -> List.of("SADD", "set", "m" + i));
            cluster.load(ELEMENTS, i -> List.of("ZADD", "zset", i, "m".repeat(i) + i));
            cluster.load(200, i -> List.of("SET", "key:" + i, i));
            byte[] dump = node.dump("key:1");

            Map<ServerFacts, Boolean> seen = new EnumMap<>(ServerFacts.class);
            seen.put(ServerFacts.COMMANDLOG, accepts(node, "COMMANDLOG LEN large-request"));
            seen.put(ServerFacts.HSCAN_NOVALUES, accepts(node, "HSCAN hash 0 NOVALUES"));
            seen.put(ServerFacts.CLUSTER_SHARDS, accepts(node, "CLUSTER SHARDS"));
            seen.put(ServerFacts.EVAL_RO, accepts(node, "EVAL_RO return 0"));
            seen.put(ServerFacts.FUNCTIONS, accepts(node, "FUNCTION LIST"));
            seen.put(ServerFacts.IMPORTS_SLOTS, accepts(node, "CLUSTER MIGRATION STATUS ALL"));
            seen.put(ServerFacts.EXPORTS_SLOTS, accepts(node, "CLUSTER GETSLOTMIGRATIONS"));
            seen.put(
                    ServerFacts.CLUSTER_DATABASES,
                    !node.configGet("cluster-databases").isEmpty());
            seen.put(ServerFacts.KEEPS_SIZES, node.memoryUsage("zset", 1).equals(node.memoryUsage("zset", 0)));
            List<Long> slots = node.scan("0", new ScanParams().count(1000)).getResult().stream()
                    .map(node::clusterKeySlot)
                    .toList();
            seen.put(
                    ServerFacts.SLOT_TABLES,
                    slots.equals(slots.stream().sorted().toList()));
            // Lean is only what an element may be, so a server can refute these two but not confirm them.
            if (node.memoryUsage("set", 0) < 36 * ELEMENTS) {
                seen.put(ServerFacts.LEAN_SETS, true);
            }
            if (node.memoryUsage("hash", 0) < 36 * ELEMENTS) {
                seen.put(ServerFacts.LEAN_TABLES, true);
            }
            int slot = (int) node.clusterKeySlot("set");
            node.clusterDelSlots(slot);
            seen.put(ServerFacts.HIDES_STRANDED_KEYS, node.clusterCountKeysInSlot(slot) == 0);

            assertThat(seen).allSatisfy((fact, holds) -> assertThat(fact.holdsFor(build))
                    .as("%s on %s", fact, build)
                    .isEqualTo(holds));
            // A serialized value ends in two bytes of version and eight of checksum.
            assertThat(ServerFacts.valueFormat(build)).isEqualTo(dump[dump.length - 10]);
        }
    }

    private static boolean accepts(Jedis node, String command) {
        String[] words = command.split(" ", -1);
        try {
            node.sendCommand(() -> words[0].getBytes(UTF_8), Arrays.copyOfRange(words, 1, words.length));
            return true;
        } catch (JedisDataException e) {
            return false;
        }
    }
}
