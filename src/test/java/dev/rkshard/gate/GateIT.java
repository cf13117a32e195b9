package dev.rkshard.gate;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.support.Await;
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
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GateIT {
    private static final List<String> LOW_LIMIT = List.of("--max-hash-fields", "10");

    private final TestCluster cluster = TestCluster.shared();

    @TempDir
    Path folder;

    private void hash(String key, int fields) {
        cluster.owner(key).unlink(key);
        cluster.load(fields, i -> List.of("HSET", key, "f" + i, "v"));
    }

    private Path file(String name, String content) throws IOException {
        return Files.writeString(folder.resolve(name), content);
    }

    private Path saved(Object... options) {
        Path report = folder.resolve("old.json");
        cluster.scan(LOW_LIMIT, "--output", report, options).expect(0);
        return report;
    }

    private Run against(Path baseline, Object... options) {
        return cluster.scan(LOW_LIMIT, "--baseline", baseline, options);
    }

    private Path edited(Path report, Consumer<ObjectNode> edit) throws IOException {
        ObjectNode tree = (ObjectNode) new ObjectMapper().readTree(report.toFile());
        edit.accept(tree);
        return file("edited.json", tree.toString());
    }

    @Test
    void optionsBeatTheFile() throws IOException {
        hash("cart:1", 50);
        Path config = file(
                "c.yaml", "gate:\n  fail-on: warning\nlimits:\n  max-hash-fields: 10\nscan:\n  heat-window: 200 ms\n");

        Run byFile = cluster.scan("--config", config, "--heat", "monitor").expect(1);
        Run byOptions = cluster.scan(
                        "--config", config, "--heat", "monitor", "--heat-window", "100ms", "--max-hash-fields", "50")
                .expect(0);

        assertThat(byFile.err()).contains("traffic for 200ms", "Gate failed: 1 finding", "cart:1");
        assertThat(byOptions.err()).contains("traffic for 100ms", "Gate passed");
        cluster.scan("--config", config, "--fail-on", "critical").expect(0);
    }

    @Test
    void theSampleConfigEnforcesBudgetsAndAcceptsItsRanking() {
        cluster.load(10_001, i -> List.of("ZADD", "ranking:sales", i, i));
        Run accepted = cluster.scan("--config", "samples/rkshard.yaml").expect(0);
        assertThat(accepted.json().at("/findings/0/accepted").asText()).startsWith("Read by rank");
        assertThat(accepted.json().get("verdict").asText()).contains("1 accepted finding");

        cluster.owner("session:1").set("session:1", "x");
        hash("cart:7", 501);

        assertThat(cluster.scan("--config", "samples/rkshard.yaml").expect(1).err())
                .contains("missing-ttl", "over-budget", "1 accepted");
    }

    @Test
    void acceptingAKeyAcceptsTheSkewThatItCauses() throws IOException {
        hash("cart:1", 400);
        cluster.owner("x").set("x", "y");
        Path config = file(
                "c.yaml",
                "accept:\n- {code: big-key, subject: 'cart:*', reason: known}\n- {id: big-key-0, reason: stale}\n");

        Run run = cluster.scan(LOW_LIMIT, "--min-skew-bytes", "1kb", "--config", config, "--fail-on", "warning")
                .expect(0);

        assertThat(Nodes.texts(run.json().get("findings"), "code")).contains("skewed-slot", "skewed-shard");
        assertThat(run.err()).contains("line 3: This accepts no finding").doesNotContain("line 2");
    }

    @Test
    void theConfigChoosesWhatGates() throws IOException {
        hash("cart:1", 50);
        Path hot = edited(saved(), report -> ((ObjectNode) report.at("/findings/0"))
                .put("code", "skewed-slot")
                .put("unit", "ops-per-sec"));

        Run.of("report", hot, "--fail-on", "warning").expect(1);
        Run.of("report", hot, "--config", file("c.yaml", "gate: {fail-on: warning, codes: [skewed-slot]}"))
                .expect(1);
        Run.of("report", hot, "--config", file("c.yaml", "gate: {fail-on: warning, codes: [big-key]}"))
                .expect(0);
        Run.of("report", hot, "--config", file("c.yaml", "gate: {fail-on: warning, traffic: no}"))
                .expect(0);
    }

    @Test
    void aBaselineFailsOnlyOnWhatIsNewOrAFifthWorse() {
        hash("cart:1", 100);
        Path baseline = saved();

        hash("cart:1", 119);
        against(baseline).expect(0);
        assertThat(against(baseline, "--critical-key-bytes", "1").expect(1).err())
                .contains("worse: warning to critical");
        hash("cart:1", 120);
        assertThat(against(baseline).expect(1).err()).contains("worse: 100 elements to 120 elements");
        against(baseline, "--fail-on", "critical").expect(0);
        hash("cart:1", 100);
        hash("wishes:1", 11);
        assertThat(against(baseline).expect(1).err()).contains("wishes:1 (new)", "1 finding", "the baseline. 1 in the");
    }

    @Test
    void anotherKeyInTheSameSlotIsNew() {
        hash("{a}:1", 20);
        Path baseline = saved();
        String twin = IntStream.range(2, 1_000_000)
                .mapToObj(i -> "k" + i)
                .filter(key -> KeyName.utf8(key).slot() == KeyName.utf8("k1").slot())
                .findFirst()
                .orElseThrow();
        hash("k1", 20);
        saved();
        cluster.owner("k1").unlink("k1");
        hash(twin, 20);

        assertThat(against(baseline).expect(1).err()).contains(twin + " (new)");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPatternsKeysAreComparedAcrossTheLineWhereTheyBecomeOneFinding(boolean redacted) {
        List<String> redact = redacted ? List.of("--redact") : List.of();
        IntStream.rangeClosed(1, 10).forEach(i -> hash("zorblax:" + i, 20));
        Path baseline = saved(redact);

        hash("zorblax:11", 20);
        against(baseline).expect(0);
        hash("zorblax:12", 20);
        assertThat(against(baseline).expect(1).err()).contains("10 to 12 keys");
        IntStream.rangeClosed(6, 12).forEach(i -> hash("zorblax:" + i, 1));
        assertThat(against(baseline).expect(0).json().get("findings")).hasSize(5);
        hash("quuxify:1", 20);
        assertThat(against(baseline).expect(1).err()).contains("1 finding", "quuxify:1");

        saved(redact);
        hash("zorblax:6", 20);
        against(baseline).expect(1);
    }

    @Test
    void aRedactedReportIsABaselineAndARedactedRunNamesNothing() {
        hash("user:alice@example.com:cart", 20);
        List<String> scope = List.of("--match", "user:alice*");
        Path baseline = saved("--redact", scope);
        against(baseline, scope).expect(0);
        against(baseline, "--match", "user:bob*").expect(2);

        saved(scope);
        hash("user:alice@example.com:cart", 40);
        Run run = against(baseline, "--redact", scope).expect(1);

        assertThat(run.err()).contains("worse");
        assertThat(run.err() + run.out()).doesNotContain("alice");
    }

    @Test
    void reportsOfAnotherScopeAreNotCompared() {
        Path baseline = saved("--slot", "0-99");

        assertThat(against(baseline).expect(2).err()).contains("different scope", "slots 0-99");
        assertThat(against(baseline, "--slot", "0-99", "--match", "a*")
                        .expect(2)
                        .err())
                .contains("--match");
    }

    @Test
    void whatWasNotMeasuredNeverPasses() throws IOException {
        Path whole = saved();
        Path partial = edited(whole, report -> report.put("complete", false));
        Run.of("report", partial, "--baseline", whole).expect(4);
        assertThat(against(partial).expect(2).err()).contains("cannot be a baseline");

        Path unsized = edited(whole, report -> ((ObjectNode) report.at("/shards/0/coverage")).put("unmeasuredKeys", 3));
        assertThat(Run.of("report", unsized, "--baseline", whole).expect(4).err())
                .contains("Sizes could not be measured");
    }

    @Test
    void aSavedReportIsJudgedAgainOrRefused() throws IOException {
        hash("cart:1", 200);
        Path report = saved();

        Run.of("report", report, "--fail-on", "critical", "--config", file("c.yaml", "limits: {max-hash-fields: 10}"))
                .expect(0);
        Run again = Run.of(
                "report", report, "--baseline", report, "--config", file("c.yaml", "limits: {critical-key-bytes: 1}"));
        assertThat(again.expect(1).err()).contains("warning to critical");
        assertThat(Run.of("report", report, "--config", file("c.yaml", "limits: {max-hash-fields: 5}"))
                        .expect(2)
                        .err())
                .contains("max-hash-fields to 5", "made with 10");
        assertThat(Run.of("report", report, "--config", file("c.yaml", "budgets: [{pattern: a, require-ttl: true}]"))
                        .expect(2)
                        .err())
                .contains("budgets");
    }

    @Test
    void unchangedDataPassesAfterAFailover() {
        try (TestCluster replicated = TestCluster.start(3, 1)) {
            replicated.load(2000, i -> List.of("HSET", "cart:{b}", "f" + i, "v"));
            replicated.load(300, i -> List.of("SET", "user:" + i, "v"));
            List<String> limits = List.of("--max-hash-fields", "10", "--min-skew-bytes", "1kb");
            Path before = folder.resolve("before.json");
            Path after = folder.resolve("after.json");
            JsonNode first =
                    replicated.scan(limits, "--output", before).expect(0).json();
            assertThat(Nodes.one(first.get("findings"), "code", "skewed-shard")
                            .get("subject")
                            .asText())
                    .isEqualTo(replicated.address(0));

            Await.until(
                    "the replica is in step",
                    () -> replicated.node(3).dbSize() == replicated.node(0).dbSize()
                            && replicated.node(3).info("replication").contains("master_link_status:up"));
            replicated.node(3).clusterFailover(redis.clients.jedis.args.ClusterFailoverOption.TAKEOVER);
            Await.until("every node knows", () -> IntStream.range(0, 6).allMatch(node -> replicated
                    .node(node)
                    .clusterNodes()
                    .lines()
                    .anyMatch(line -> line.contains(replicated.address(0) + "@") && line.contains("slave"))));

            JsonNode second = replicated
                    .scan(limits, "--baseline", before, "--output", after)
                    .expect(0)
                    .json();
            assertThat(Nodes.one(second.get("findings"), "code", "skewed-shard")
                            .get("subject")
                            .asText())
                    .isEqualTo(replicated.address(3));
            JsonNode diff =
                    Run.of("diff", before, after, "--format", "json").expect(0).json();
            assertThat(diff.get("findings")).isEmpty();
            assertThat(Nodes.one(diff.get("shards"), "formerly", replicated.address(0))
                            .at("/keys/change")
                            .asLong(-1))
                    .isZero();
        }
    }
}
