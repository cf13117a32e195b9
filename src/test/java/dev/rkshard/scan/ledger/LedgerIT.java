package dev.rkshard.scan.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.base.Cancellation;
import dev.rkshard.demo.Shop;
import dev.rkshard.model.cluster.Address;
import dev.rkshard.redis.Cluster;
import dev.rkshard.support.Await;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Standalone;
import dev.rkshard.support.TestCluster;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.args.FlushMode;

/** The ledger closes on each server's own way of storing and counting keys. */
class LedgerIT {
    @Test
    void closes() {
        check(TestCluster.program());
    }

    @Tag("extra")
    @ParameterizedTest
    @ValueSource(strings = {"RKSHARD_REDIS_8", "RKSHARD_REDIS_8_6", "RKSHARD_VALKEY_8", "RKSHARD_VALKEY_9"})
    void closesOnNewerServers(String variable) {
        check(Path.of(requireNonNull(System.getenv(variable), variable)));
    }

    private static void check(Path program) {
        try (TestCluster cluster = TestCluster.start(program, 3, 0)) {
            try (Cluster shop = Cluster.connect(cluster.settings(), new Cancellation())) {
                Shop.load(shop);
            }
            assertThat(remainders(cluster)).as("the demo").allMatch(share -> Math.abs(share) < 0.03);

            cluster.forEachMaster(node -> node.flushAll(FlushMode.SYNC));
            cluster.load(1_000_000, i -> switch (i % 4) {
                case 0 -> List.of("SET", "count:" + i, i % 50);
                case 1 -> List.of("SET", "session:" + i, "s".repeat(i % 200), "EX", 3600);
                case 2 -> List.of("HSET", "user:" + i, "name", "n".repeat(i % 60), "age", 40);
                default -> List.of("SADD", "tags:" + i, "a", "b");
            });
            assertThat(remainders(cluster)).as("small keys").allMatch(share -> Math.abs(share) < 0.03);

            // The allowance for the tables must not swallow what is really missing.
            Jedis first = cluster.node(0);
            long before = Nodes.info(first, "used_memory");
            try (Jedis watcher = cluster.connect(0)) {
                watcher.sendCommand(() -> "CLIENT".getBytes(UTF_8), "TRACKING", "on");
                IntStream.range(0, 150)
                        .forEach(batch -> watcher.mget(IntStream.range(0, 1000)
                                .mapToObj(i -> "{b}" + i + ":" + batch + "k".repeat(60))
                                .toArray(String[]::new)));
                long after = Nodes.info(first, "used_memory");
                assertThat(remainders(cluster).get(0))
                        .isCloseTo((double) (after - before) / after, within(0.06))
                        .isGreaterThan(0.1);
            }
        }
    }

    private static List<Double> remainders(TestCluster cluster) {
        return Nodes.list(cluster.scan().expect(0).json().get("shards")).stream()
                .map(shard -> Nodes.one(shard.get("memoryParts"), "part", "unexplained")
                                .get("bytes")
                                .asDouble()
                        / shard.get("usedMemory").asDouble())
                .toList();
    }

    @Tag("extra")
    @Test
    void repliesThatOnlyPointAtTheirValueTakeNoMemory() throws IOException {
        try (Standalone server = new Standalone(Path.of(requireNonNull(System.getenv("RKSHARD_VALKEY_9"))));
                Socket deaf = new Socket(
                        InetAddress.getLoopbackAddress(),
                        Address.parse(server.address()).port())) {
            server.client().set("page", "p".repeat(20_000));
            deaf.getOutputStream().write("GET page\r\n".repeat(2500).getBytes(UTF_8));
            Await.until("the replies wait", () -> Nodes.info(server.client(), "mem_clients_normal") > 16 << 20);

            JsonNode shard = server.scan().json().at("/shards/0");
            assertThat(shard.get("memoryParts"))
                    .allMatch(part -> Math.abs(part.get("bytes").asLong())
                            <= shard.get("usedMemory").asLong());
        }
    }
}
