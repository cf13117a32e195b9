package dev.rkshard.write.slots;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.demo.LocalServer;
import dev.rkshard.support.Await;
import dev.rkshard.support.Certificates;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.util.JedisClusterCRC16;

/** MIGRATE must use the target's port of the kind that the cluster uses, whichever kind rkshard came in by. */
class ApplyOverTlsIT {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"yes", "no"})
    void mastersWithBothPortsAndAPassword(String tlsCluster) throws Exception {
        Certificates files = Certificates.create(folder);
        try (LocalServer first = start(files, tlsCluster);
                LocalServer second = start(files, tlsCluster);
                Jedis source = connect(first);
                Jedis target = connect(second)) {
            source.clusterAddSlotsRange(0, 16_000);
            target.clusterAddSlotsRange(16_001, 16_383);
            source.sendCommand(
                    () -> "CLUSTER".getBytes(UTF_8),
                    "MEET",
                    "127.0.0.1",
                    String.valueOf(second.address().port()),
                    target.configGet("cluster-port").get("cluster-port"));
            Await.until("the cluster is up", () -> Stream.of(source, target)
                    .allMatch(node -> node.clusterInfo().contains("cluster_state:ok")));
            Stream.of(source, target).forEach(Moves::denyAtomicMigration);
            source.set("cart", "full");
            Moves moves = new Moves(
                    source, target, first.address().toString(), folder, List.of(JedisClusterCRC16.getSlot("cart")));

            assertThat(moves.apply("--pass", "s3cret").expect(0).err()).doesNotContain("s3cret");

            moves.assertDone(source, target);
            assertThat(target.get("cart")).isEqualTo("full");
        }
    }

    private static LocalServer start(Certificates files, String tlsCluster) throws IOException {
        List<Integer> ports;
        try (ServerSocket one = free();
                ServerSocket two = free()) {
            ports = List.of(one.getLocalPort(), two.getLocalPort());
        }
        return LocalServer.start(
                TestCluster.program(),
                Run.words(
                        "--cluster-enabled",
                        "yes",
                        "--requirepass",
                        "s3cret",
                        "--tls-port",
                        ports.get(0),
                        "--cluster-port",
                        ports.get(1),
                        "--tls-cluster",
                        tlsCluster,
                        "--tls-cert-file",
                        files.certificate(),
                        "--tls-key-file",
                        files.key(),
                        "--tls-ca-cert-file",
                        files.authority()));
    }

    private static ServerSocket free() throws IOException {
        return new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    }

    private static Jedis connect(LocalServer server) {
        return new Jedis(
                server.address().host(),
                server.address().port(),
                DefaultJedisClientConfig.builder()
                        .password("s3cret")
                        .timeoutMillis(60_000)
                        .build());
    }
}
