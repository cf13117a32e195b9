package dev.rkshard.diff;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiffIT {
    private final TestCluster cluster = TestCluster.shared();

    @TempDir
    Path folder;

    /** A report dated this day of January. */
    private Path scan(int day, Object... options) throws IOException {
        ObjectNode report = (ObjectNode) cluster.scan("--top", "20", "--max-hash-fields", "100", options)
                .expect(0)
                .json();
        report.put("startedAt", "2026-01-0" + day + "T00:00:00Z");
        return Files.writeString(folder.resolve(day + ".json"), report.toString());
    }

    private static Path edit(Path file, Consumer<ObjectNode> edit) throws IOException {
        ObjectNode report = (ObjectNode) new ObjectMapper().readTree(file.toFile());
        edit.accept(report);
        return Files.writeString(file, report.toString());
    }

    private static JsonNode diff(Path older, Path newer) {
        return Run.of("diff", older, newer, "--format", "json").expect(0).json();
    }

    private void fields(String key, int count) {
        cluster.load(count, i -> List.of("HSET", key, "f" + i, "v".repeat(200)));
    }

    @Test
    void saysWhenReportsAreOfDifferentClusters() throws IOException {
        fields("cart:1", 150);
        Path older = scan(1);
        fields("cart:1", 160);
        assertThat(diff(older, scan(2)).toString()).doesNotContain("different clusters");
        Path other = folder.resolve("other.json");
        try (TestCluster second = TestCluster.start(TestCluster.program(), 3, 0)) {
            second.load(160, i -> List.of("HSET", "cart:1", "f" + i, "v".repeat(200)));
            second.scan("--max-hash-fields", "100", "--redact", "-o", other).expect(0);
        }

        JsonNode diff = diff(older, other);

        assertThat(diff.get("differentClusters").asBoolean()).isTrue();
        assertThat(diff.at("/notes/0").asText()).contains("different clusters: they have no master in common");
        assertThat(diff.get("forecasts")).isEmpty();
        assertThat(Run.of("diff", older, other).expect(0).out())
                .startsWith("rkshard: These reports seem to be of DIFFERENT CLUSTERS");
        assertThat(Run.of("report", other, "--baseline", older).expect(0).err()).contains("different clusters");
    }

    @Test
    void newMastersAtTheSameAddressesMayBeEither() throws IOException {
        fields("cart:1", 50);
        Path older = edit(
                scan(1), report -> report.get("shards").forEach(shard -> ((ObjectNode) shard).put("nodeId", "gone")));
        fields("cart:1", 90);

        JsonNode diff = diff(older, scan(2));

        assertThat(diff.get("differentClusters").asBoolean()).isFalse();
        assertThat(diff.at("/notes/0").asText()).contains("may be of different clusters");
    }

    @Test
    void dumpsWithoutNodesAreToldApartByTheirKeys() throws IOException {
        cluster.load(100, i -> List.of("SET", "invoice:" + i, "v"));
        Path dumps = folder.resolve("dumps.json");
        Run.of("scan", "--rdb", "samples/rdb", "-o", dumps).expect(0);

        assertThat(diff(dumps, scan(1)).at("/notes/0").asText()).contains("no key pattern in common");
        assertThat(diff(dumps, dumps).toString()).doesNotContain("different clusters");
    }

    @Test
    void growthIsExactByPatternKeyTagAndShard() throws IOException {
        cluster.load(100, i -> List.of("SET", "order:{shop}:" + i, "v"));
        fields("cart:1", 150);
        fields("wishes", 150);
        long cartBefore = cluster.trueBytes("cart:1");
        Path older = scan(1);
        cluster.load(130, i -> List.of("SET", "order:{shop}:" + i, "v"));
        fields("cart:1", 300);
        fields("feed", 101);
        cluster.owner("wishes").unlink("wishes");
        Path newer = scan(3);

        JsonNode diff = diff(older, newer);

        long orders = IntStream.range(100, 130)
                .mapToLong(i -> cluster.trueBytes("order:{shop}:" + i))
                .sum();
        assertThat(diff.at("/totals/keys/change").asLong()).isEqualTo(30);
        assertThat(Nodes.one(diff.get("patterns"), "name", "order:{shop}:<id>")
                        .at("/bytes/change")
                        .asLong())
                .isEqualTo(orders);
        assertThat(Nodes.one(diff.get("patterns"), "name", "wishes")
                        .get("presence")
                        .asText())
                .isEqualTo("gone");
        assertThat(Nodes.one(diff.get("tags"), "name", "shop")
                        .at("/bytes/change")
                        .asLong())
                .isEqualTo(orders);
        assertThat(Nodes.one(diff.get("keys"), "key", "cart:1")
                        .at("/bytes/change")
                        .asLong())
                .isEqualTo(cluster.trueBytes("cart:1") - cartBefore);
        assertThat(Nodes.one(diff.get("shards"), "shard", cluster.address(cluster.indexOf("{shop}")))
                        .at("/keys/change")
                        .asLong())
                .isBetween(29L, 31L);
        assertThat(Nodes.list(diff.get("findings")).stream()
                        .map(finding -> finding.get("status").asText() + " "
                                + finding.get("subject").asText()))
                .containsExactly("new feed", "worse cart:1", "gone wishes");
        assertThat(Run.of("diff", older, newer).expect(0).flowed())
                .contains("1 new, 1 worse, 1 gone", "from 150 elements to 300 elements");
    }

    @Test
    void aKeyThatLeftTheTopListIsNotDeleted() throws IOException {
        cluster.owner("note:0").set("note:0", "v".repeat(500));
        Path older = scan(1);
        cluster.load(30, i -> List.of("SET", "note:" + (i + 1), "v".repeat(2000)));
        Path newer = scan(2);

        JsonNode key = Nodes.one(diff(older, newer).get("keys"), "key", "note:0");

        assertThat(key.get("presence").asText()).isEqualTo("left-list");
        assertThat(key.at("/bytes/after").isNull()).isTrue();
        assertThat(key.at("/bytes/change").isNull()).isTrue();
        assertThat(Run.of("diff", older, newer).flowed())
                .contains("note:0 left the top list, and may still exist")
                .doesNotContain("deleted");
    }

    @Test
    void countsTheDaysUntilALimitABudgetAndMaxmemory() throws IOException {
        Path config = Files.writeString(folder.resolve("c.yaml"), "budgets: [{pattern: 'cart:*', max-bytes: 1mb}]");
        fields("cart:1", 40);
        long before = cluster.trueBytes("cart:1");
        Path older = edit(scan(1, "--config", config), report -> ((ObjectNode) report.at("/shards/0"))
                .put("usedMemory", 100_000_000));
        fields("cart:1", 60);
        long after = cluster.trueBytes("cart:1");
        Path newer = edit(scan(3, "--config", config), report -> ((ObjectNode) report.at("/shards/0"))
                .put("usedMemory", 200_000_000)
                .put("maxMemory", 500_000_000));

        JsonNode forecasts = diff(older, newer).get("forecasts");

        assertThat(Nodes.one(forecasts, "limitName", "max-hash-fields")
                        .get("days")
                        .asDouble())
                .isEqualTo(4);
        assertThat(Nodes.one(forecasts, "limitName", "maxmemory").get("days").asDouble())
                .isEqualTo(6);
        assertThat(Nodes.one(forecasts, "limitName", "max-bytes").get("days").asDouble())
                .isCloseTo((1_048_576.0 - after) / ((after - before) / 2.0), withinPercentage(0.01));
        assertThat(diff(newer, older).get("forecasts")).isEmpty();
    }

    @Test
    void aLengthThatWasNotCountedFollowsFromTheBytes() throws IOException {
        fields("cart:1", 40);
        Path older = edit(scan(1), report -> ((ObjectNode) report.at("/bigKeys/0")).putNull("elements"));
        fields("cart:1", 60);
        Path newer = scan(3);

        assertThat(Nodes.one(diff(older, newer).get("forecasts"), "limitName", "max-hash-fields")
                        .get("days")
                        .asDouble())
                .isCloseTo(4, withinPercentage(15));
        edit(newer, report -> ((ObjectNode) report.at("/bigKeys/0")).putNull("elements"));
        assertThat(diff(older, newer).get("forecasts")).isEmpty();
    }

    @Test
    void anIncompleteReportShowsNothingAsShrunkOrGone() throws IOException {
        fields("cart:1", 150);
        Path older = scan(1);
        cluster.owner("cart:1").unlink("cart:1");
        Path newer = edit(scan(2), report -> report.put("complete", false));

        JsonNode diff =
                Run.of("diff", older, newer, "--format", "json").expect(4).json();

        assertThat(diff.at("/findings/0/status").asText()).isEqualTo("unchecked");
        assertThat(diff.at("/totals/bytes/change").isNull()).isTrue();
        assertThat(diff.get("patterns")).isEmpty();
        assertThat(Run.of("diff", older, newer).expect(4).out()).contains("INCOMPLETE");
    }

    @Test
    void refusesAnotherScopeAndKeepsItsInputs() throws IOException {
        Path older = scan(1, "--match", "a*");

        assertThat(Run.of("diff", older, scan(2)).expect(2).err()).contains("different scope");
        assertThat(Run.of("diff", older, older, "--output", older).expect(2).err())
                .contains("a file that this command reads");
    }

    @Test
    void aRedactedReportIsComparedWithoutShowingTheOthersNames() throws IOException {
        cluster.load(50, i -> List.of("SET", "zorblax:" + i, "v"));
        fields("user:alice@example.com", 150);
        Path older = scan(1, "--redact");
        fields("user:alice@example.com", 300);

        JsonNode diff = diff(older, scan(2));

        assertThat(diff.toString()).doesNotContain("alice", "zorblax");
        assertThat(diff.at("/keys/0/elements/change").asLong()).isEqualTo(150);
        assertThat(Nodes.texts(diff.get("patterns"), "presence")).containsOnly("both");
    }

    @Test
    void namesStayTextInEveryFormat() throws IOException {
        Path older = scan(1);
        fields("a|b\n\033[2J<img src=x>`" + "long".repeat(40), 150);
        Path markdown = folder.resolve("diff.md");

        String text =
                Run.of("diff", older, scan(2), "--output", markdown).expect(0).out();

        assertThat(text).contains("a|b\\x0a\\x1b[2J").doesNotContain("\033");
        assertThat(text.lines()).allMatch(line -> line.length() <= 100);
        assertThat(Files.readString(markdown)).contains("| `` a\\|b\\x0a\\x1b[2J<img src=x>`");
    }
}
