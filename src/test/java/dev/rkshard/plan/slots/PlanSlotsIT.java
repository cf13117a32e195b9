package dev.rkshard.plan.slots;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.base.Cancellation;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.support.GrowingCluster;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

/** Carries slot plans out on a real cluster, and compares what then is with what was predicted. */
public class PlanSlotsIT {
    private static final String PASSWORD = "p \"w\\ '$(x)é";

    /** Names that are not plain text. */
    private static final List<String> AWKWARD = List.of(
            " two words ",
            "\\x0a1) \"x\"",
            "\\x0d\\x0a\\x00\\xff\\xfe",
            "\"'\\\\",
            "$(touch made)`touch made`",
            "*%s%n",
            "购物车",
            "\\\\x41",
            "x".repeat(9000));

    @TempDir
    Path folder;

    public static void loadTags(TestCluster cluster) {
        // Twelve tags of unequal weight, all on the first master; the first has more keys than one MIGRATE takes.
        List<String> tags = IntStream.range(0, 100)
                .mapToObj(i -> "{t" + i + "}")
                .filter(tag -> cluster.indexOf(tag) == 0)
                .limit(12)
                .toList();
        cluster.load(12 * 40, i -> List.of("SET", tags.get(i % 12) + i, "v".repeat(1000 + 20 * (i % 12))));
        cluster.load(12 * 120, i -> List.of("SADD", tags.get(i % 12) + "set" + i, i));
        cluster.load(
                12 * AWKWARD.size(),
                i -> List.of(
                        "SET",
                        KeyName.parse(tags.get(i % 12) + AWKWARD.get(i / 12)).bytes(),
                        i));
    }

    public static Map<Integer, String> owners(JsonNode report) {
        Map<Integer, String> owners = new HashMap<>();
        report.get("shards")
                .forEach(shard -> SlotSet.parse(shard.get("slotRanges").asText()).stream()
                        .forEach(slot -> owners.put(slot, shard.get("shard").asText())));
        return owners;
    }

    public static void assertCameTrue(JsonNode plan, JsonNode before, JsonNode after) {
        Map<Integer, String> expected = owners(before);
        plan.get("moves")
                .forEach(move ->
                        expected.put(move.get("slot").asInt(), move.get("to").asText()));
        assertThat(owners(after)).isEqualTo(expected);
        Nodes.assertBytesAsForecast(after, plan.get("shards"));
    }

    /** Those of them that this server knows. */
    private static String documentedRights(Jedis node) throws IOException {
        Set<String> known = Set.copyOf(node.commandList());
        return Pattern.compile("(?<=\\s|`)(~\\*|\\+[a-z|-]+)")
                .matcher(Files.readString(Path.of("docs/apply.md")).replace("\\|", "|"))
                .results()
                .map(match -> match.group())
                .filter(right -> right.equals("~*") || known.contains(right.substring(1)))
                .collect(Collectors.joining(" "));
    }

    @Test
    void applyFillsANewMasterAsPredictedWithTheDocumentedRights() throws Exception {
        try (GrowingCluster cluster = new GrowingCluster(TestCluster.program())) {
            loadTags(cluster.three);
            Map<String, String> contents = cluster.contents();
            cluster.nodes().forEach(node -> node.aclSetUser("mover", "on", ">" + PASSWORD, "~*", "+@all"));
            Path report = folder.resolve("report.json");
            Path file = folder.resolve("plan.json");
            JsonNode before = cluster.three
                    .scan("--user", "mover", "--pass", PASSWORD, "-o", report)
                    .expect(0)
                    .json();
            JsonNode plan = Run.of("plan", "slots", report, "--format", "json", "-o", file)
                    .expect(0)
                    .json();
            JsonNode sizing = Run.of("plan", "cluster", "--report", report, "--format", "json")
                    .expect(0)
                    .json();
            assertThat(Files.readString(file)).doesNotContain("$(x)", "{t");
            assertThat(Nodes.texts(plan.get("moves"), "to").stream().distinct()).hasSize(3);
            Function<String, Run> apply = password -> Run.with(
                    Map.of("REDISCLI_AUTH", password),
                    "",
                    new Cancellation(),
                    "apply",
                    file,
                    "--cluster",
                    cluster.three.seed(),
                    "--user",
                    "mover",
                    "--yes");
            for (Jedis node : cluster.nodes()) {
                node.aclSetUser("default", ">other");
                node.aclSetUser("mover", ("-@all " + documentedRights(node)).split("\\s+", -1));
            }

            assertThat(apply.apply("wrong").expect(3).err()).contains("rejected the login");

            // Without atomic migration, a target that may not receive keys is found out before a slot is opened.
            cluster.nodes().forEach(node -> node.aclSetUser("mover", "-restore-asking"));
            Run first = apply.apply(PASSWORD);
            if (!first.err().contains("by atomic migration") || first.err().contains("Using MIGRATE")) {
                assertThat(first.expect(3).err()).contains("+restore-asking");
            }
            assertThat(cluster.nodes()).noneMatch(node -> node.clusterNodes().contains("["));

            cluster.nodes().forEach(node -> node.aclSetUser("mover", "+restore-asking"));
            Run second = apply.apply(PASSWORD).expect(0);
            assertThat(first.err() + first.out() + second.err() + second.out()).doesNotContain("$(x)");
            assertThat(apply.apply(PASSWORD).expect(0).out()).startsWith("Nothing to do");

            cluster.nodes().forEach(node -> node.aclSetUser("default", "nopass"));
            assertThat(cluster.contents()).isEqualTo(contents);
            assertThat(cluster.nodes()).noneMatch(node -> node.clusterNodes().contains("["));
            JsonNode after = cluster.three.scan().expect(0).json();
            assertCameTrue(plan, before, after);
            long heaviest = Nodes.list(after.get("shards")).stream()
                    .mapToLong(shard -> shard.get("bytes").asLong())
                    .max()
                    .orElseThrow();
            assertThat((double) heaviest)
                    .isLessThan(1.05 * after.at("/totals/bytes").asLong() / 4);
            assertThat(heaviest)
                    .isCloseTo(
                            Nodes.one(sizing.get("candidates"), "masters", 4)
                                    .get("bytes")
                                    .asLong(),
                            withinPercentage(10));
            assertThat(Run.of("plan", "slots", "--cluster", cluster.three.seed(), "--heat", "off")
                            .expect(0)
                            .out())
                    .contains("No moves: bytes are balanced");
        }
    }

    @Test
    void wrongSourcesAndOutputsAreRefused() throws IOException {
        TestCluster cluster = TestCluster.shared();
        loadTags(cluster);
        Path report = folder.resolve("report.json");
        Path narrowed = folder.resolve("narrowed.json");
        cluster.scan("-o", report).expect(0);
        cluster.scan("--match", "{t1*", "-o", narrowed).expect(0);
        String saved = Files.readString(report);

        assertThat(Run.of("plan", "slots").expect(2).err()).contains("saved report");
        assertThat(Run.of("plan", "slots", narrowed).expect(2).err()).contains("narrowed");
        assertThat(Run.of("plan", "cluster", "--cluster", cluster.seed(), "--slot", "1")
                        .expect(2)
                        .err())
                .contains("every key");
        assertThat(Run.of("plan", "slots", report, "--cluster", cluster.seed())
                        .expect(2)
                        .err())
                .contains("one source");
        assertThat(Run.of("plan", "slots", report, "-o", report).expect(2).err())
                .contains("would replace a file that this command reads");
        assertThat(Run.of("plan", "slots", report, "-o", folder.resolve("plan.pdf"))
                        .expect(2)
                        .err())
                .contains(".json");
        assertThat(Run.of("plan", "cluster", report, "--headroom", "0.3")
                        .expect(2)
                        .err())
                .contains("30%");
        assertThat(Run.of("plan", "cluster", report, "--memory", "8").expect(2).err())
                .contains("8GiB");
        assertThat(report).hasContent(saved);

        Files.writeString(report, saved.replace("\"complete\": true", "\"complete\": false"));
        assertThat(Run.of("plan", "slots", report).expect(4).err()).contains("incomplete");
    }
}
