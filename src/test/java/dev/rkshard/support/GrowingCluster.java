package dev.rkshard.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.demo.LocalServer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;

/** A cluster of three masters that a fourth, without slots, has just joined. */
public final class GrowingCluster implements AutoCloseable {
    public final TestCluster three;

    private final LocalServer fourth;
    private final Jedis fourthClient;

    public GrowingCluster(Path program, String... options) {
        this(program, program, options);
    }

    public GrowingCluster(Path program, Path fourthProgram, String... options) {
        three = TestCluster.start(program, 3, 0, options);
        fourth = LocalServer.start(
                fourthProgram,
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

    public List<Jedis> nodes() {
        return List.of(three.node(0), three.node(1), three.node(2), fourthClient);
    }

    /** Every key's name, in hex, and its value. */
    public Map<String, String> contents() {
        Map<String, String> all = new HashMap<>();
        for (Jedis node : nodes()) {
            for (byte[] key : node.keys("*".getBytes(UTF_8))) {
                assertThat(all.put(
                                HexFormat.of().formatHex(key),
                                node.type(key).equals("set")
                                        ? new TreeSet<>(node.smembers(new String(key, UTF_8))).toString()
                                        : HexFormat.of().formatHex(node.get(key))))
                        .isNull();
            }
        }
        return all;
    }

    @Override
    public void close() {
        fourthClient.close();
        fourth.close();
        three.close();
    }
}
