package dev.rkshard.scan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Program;
import dev.rkshard.support.ReportSchema;
import dev.rkshard.support.Run;
import dev.rkshard.support.Standalone;
import dev.rkshard.support.TestCluster;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/** Giant values, members and names are sized rightly, and never asked for. */
class GiantElementsIT {
    private static final int GIANT = 12 << 20;

    private static List<?> add(String command, int i, String element) {
        return switch (command) {
            case "HSET" -> List.of(command, "key", "f" + i, element);
            case "ZADD" -> List.of(command, "key", i, element);
            case "XADD" -> List.of(command, "key", "*", "f", element);
            default -> List.of(command, "key", element);
        };
    }

    private static Run run(Standalone server, Object... words) {
        return Run.of(words, "--cluster", server.address(), "--max-load", "100", "--format", "json");
    }

    @ParameterizedTest
    @ValueSource(strings = {"HSET", "SADD", "ZADD", "RPUSH", "XADD"})
    void noCommandFetchesAGiantElement(String command) {
        try (Standalone server = new Standalone()) {
            server.load(6000, i -> add(command, i, i == 4321 ? "x".repeat(GIANT) : "m" + i));
            long bytes = server.client().memoryUsage("key", 0);
            boolean hash = command.equals("HSET");

            JsonNode key = server.scan("--exact").expect(0).json().at("/bigKeys/0");
            JsonNode profile =
                    run(server, "inspect", "key").expect(hash ? 0 : 4).json();
            Run plan = run(server, "plan", "split", "key", "--no-scan");

            assertThat(Nodes.info(server.client(), "total_net_output_bytes")).isLessThan(GIANT / 2);
            assertThat(List.of(key, profile))
                    .allMatch(size -> size.get("bytes").asLong() == bytes
                            && size.get("exact").asBoolean());
            if (hash) {
                assertThat(profile.at("/contents/walked").asInt()).isEqualTo(6000);
                assertThat(profile.at("/contents/largest").asInt()).isEqualTo(GIANT + 5);
                assertThat(plan.expect(0).out()).contains("defeats any count");
            } else {
                assertThat(profile.get("notes").toString()).contains("One of its elements may take up to");
                plan.expect(command.matches("SADD|ZADD") ? 3 : 0);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"RPUSH,0,6000", "RPUSH,5999,6000", "XADD,0,50", "XADD,0,1", "XADD,5999,6000"})
    void norOneAtEitherEndOfASequence(String command, int position, int length) {
        try (Standalone server = new Standalone()) {
            Jedis node = server.client();
            server.load(length, i -> add(command, i, i == position ? "x".repeat(GIANT) : "m" + i));
            node.configSet("maxmemory", String.valueOf(Nodes.info(node, "used_memory") + GIANT));

            run(server, "inspect", "key").expect(4);

            assertThat(Nodes.info(node, "total_net_output_bytes")).isLessThan(GIANT / 2);
        }
    }

    @Test
    void aGiantBeyondTheSampleShowsInTheShardsOwnFigures(@TempDir Path folder) {
        try (Standalone server = new Standalone()) {
            server.client().eval("for i = 1, 240000 do redis.call('ZADD', 'key', i, 'm' .. i) end");
            Path saved = folder.resolve("report.json");
            JsonNode plain =
                    ReportSchema.check(server.scan("--output", saved).expect(0).json());
            boolean estimated = !plain.at("/bigKeys/0/exact").asBoolean();
            assertThat(plain.at("/totals/estimatedBytes").asLong())
                    .isEqualTo(estimated ? plain.at("/totals/bytes").asLong() : 0);
            assertThat(Run.of("report", saved).out().contains("1 key, ~")).isEqualTo(estimated);

            server.load(1, i -> add("ZADD", 300_000, "x".repeat(GIANT)));
            JsonNode report = server.scan().expect(0).json();

            assertThat(report.at("/totals/bytes").asLong())
                    .isEqualTo(server.client().memoryUsage("key", 0));
            assertThat(report.at("/totals/estimatedBytes").asLong(-1)).isZero();
        }
    }

    @Test
    void aKeyTooLongToMeasureIsNotReadWhereMemoryIsShort() {
        try (Standalone server = new Standalone()) {
            Jedis node = server.client();
            node.eval("for i = 1, 260000 do redis.call('ZADD', 'key', i, 'm' .. i) end");
            server.load(1, i -> add("ZADD", 300_000, "x".repeat(GIANT)));
            node.configSet("maxmemory", String.valueOf(Nodes.info(node, "used_memory") + GIANT / 2));

            JsonNode report = server.scan("--exact").expect(0).json();
            run(server, "inspect", "key").expect(4);

            assertThat(Nodes.info(node, "total_net_output_bytes")).isLessThan(GIANT / 2);
            if (report.at("/bigKeys/0/exact").asBoolean()) {
                assertThat(report.at("/totals/bytes").asLong()).isEqualTo(node.memoryUsage("key", 0));
            } else {
                assertThat(report.get("notes").toString()).contains("less than it reports for its data");
            }
        }
    }

    @Test
    void aStreamWithVeryManyConsumersIsSizedOnce() {
        try (Standalone server = new Standalone()) {
            Jedis node = server.client();
            server.load(20_000, i -> add("XADD", i, "m" + i));
            server.load(1, i -> List.of("XGROUP", "CREATE", "key", "group", 0));
            server.load(30_000, i -> List.of("XGROUP", "CREATECONSUMER", "key", "group", "consumer-".repeat(5) + i));
            node.configSet(Map.of("slowlog-log-slower-than", "0", "slowlog-max-len", "10000"));

            JsonNode key = server.scan("--exact").expect(0).json().at("/bigKeys/0");
            run(server, "inspect", "key", "--max-elements", 1);

            assertThat(node.slowlogGet(10_000))
                    .filteredOn(entry -> entry.getArgs().containsAll(List.of("MEMORY", "key")))
                    .hasSize(2);
            assertThat(key.get("bytes").asLong()).isCloseTo(node.memoryUsage("key", 0), withinPercentage(10));
        }
    }

    @Test
    void hugeNamesFitASmallHeapAndAreListedFewAtATime() {
        TestCluster cluster = TestCluster.shared();
        cluster.load(3000, i -> List.of("SET", "k" + i, i));
        cluster.load(100, i -> List.of("SET", "{b}" + i + "k".repeat(1 << 20), i));
        cluster.owner("{b}").set("{b}", "1");

        Run.of("inspect", "{b}", "--cluster", cluster.seed()).expect(0);
        assertThat(Nodes.info(cluster.owner("{b}"), "total_net_output_bytes")).isLessThan(4 << 20);

        Run scan = Program.run(
                Map.of("JAVA_OPTS", "-Xmx64m"),
                List.of("scan", "--cluster", cluster.seed(), "--heat", "off", "--max-load", 100, "--format", "json"));
        assertThat(scan.expect(0).json().at("/totals/keys").asInt()).isEqualTo(3101);
    }
}
