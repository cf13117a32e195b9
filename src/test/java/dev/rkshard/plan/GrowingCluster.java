package dev.rkshard.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.demo.LocalServer;
import dev.rkshard.support.Await;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;

/** A cluster of three masters that a fourth, without slots, has just joined. */
final class GrowingCluster implements AutoCloseable {
    final TestCluster three;

    private final LocalServer fourth;
    private final Jedis fourthClient;

    GrowingCluster(Path program, String... options) {
        three = TestCluster.start(program, 3, 0, options);
        fourth = LocalServer.start(
                program,
                Stream.concat(Stream.of("--cluster-enabled", "yes"), Stream.of(options))
                        .toList());
        fourthClient = new Jedis(fourth.address().host(), fourth.address().port(), 60_000);
        three.forEachMaster(node ->
                node.clusterMeet(fourth.address().host(), fourth.address().port()));
        Await.until("all four know each other", () -> nodes().stream()
                .allMatch(node -> node.clusterInfo().contains("cluster_state:ok")
                        && node.clusterNodes()
                                        .lines()
                                        .filter(line -> line.contains("master"))
                                        .count()
                                == 4));
    }

    List<Jedis> nodes() {
        return List.of(three.node(0), three.node(1), three.node(2), fourthClient);
    }

    /** Every key's name, in hex, and its serialized value. */
    Map<String, String> contents() {
        Map<String, String> all = new HashMap<>();
        for (Jedis node : nodes()) {
            for (byte[] key : node.keys("*".getBytes(UTF_8))) {
                assertThat(all.put(HexFormat.of().formatHex(key), HexFormat.of().formatHex(node.dump(key))))
                        .isNull();
            }
        }
        return all;
    }

    /** The client that goes with a server, or else the one on the PATH. */
    static String client(Path server) {
        return Stream.of("cli", "redis-cli", "valkey-cli")
                .map(server::resolveSibling)
                .filter(Files::isExecutable)
                .map(Path::toString)
                .findFirst()
                .orElse("redis-cli");
    }

    /** Both of the script's streams are in {@code out}. */
    static Run runScript(Path script, Map<String, String> environment) throws IOException, InterruptedException {
        Path log = script.resolveSibling("script.log");
        ProcessBuilder builder = new ProcessBuilder("sh", script.toString())
                .directory(script.getParent().toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().remove("REDISCLI_AUTH");
        builder.environment().put("REDIS_CLI", client(TestCluster.program()));
        builder.environment().putAll(environment);
        Process process = builder.start();
        try {
            assertThat(process.waitFor(180, TimeUnit.SECONDS))
                    .as("the script ends")
                    .isTrue();
            return new Run(process.exitValue(), Files.readString(log), "");
        } finally {
            process.destroyForcibly();
        }
    }

    @Override
    public void close() {
        fourthClient.close();
        fourth.close();
        three.close();
    }
}
