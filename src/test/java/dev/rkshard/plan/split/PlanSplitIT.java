package dev.rkshard.plan.split;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.report.TextDocument;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import dev.rkshard.write.split.Migration;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlanSplitIT {
    private final TestCluster cluster = TestCluster.shared();

    @TempDir
    Path folder;

    private Run plan(Object... arguments) {
        return Run.of("plan", "split", arguments, "--cluster", cluster.seed(), "--max-load", 100, "--no-scan");
    }

    /** With 256 pieces they are listpacks or intsets, and take a fraction of the source's memory. */
    @ParameterizedTest
    @CsvSource({"HSET,16", "HSET,256", "SADD,16", "SADD,256", "ZADD,16", "ZADD,256"})
    void theForecastHoldsOnceThePlanIsApplied(String add, int shards) {
        BiFunction<String, Integer, List<?>> member = (key, i) -> switch (add) {
            case "HSET" -> List.of(add, key, i, i % 3 == 0 ? "x".repeat(i % 20) : 1_000_000 + i);
            case "SADD" -> List.of(add, key, i);
            default -> List.of(add, key, i / 4.0, i);
        };
        cluster.load(12_000, i -> member.apply("big", i));
        cluster.load(100, i -> List.of("SET", "other:" + i, "x".repeat(100)));
        Migration migration = new Migration(cluster, folder, "big", "--shards", shards);

        cluster.load(12_000, i -> member.apply(migration.pieceOf(Integer.toString(i)), i));
        cluster.owner("big").unlink("big");

        assertThat(Nodes.where(migration.rescanMatchesTheForecast().get("findings"), "code", "big-key"))
                .isEmpty();
    }

    @Test
    void theCountIsScansAndNamesTheLimitThatDecided() {
        cluster.load(6000, i -> List.of("HSET", "cart:1001", "sku:" + i, "secret-value"));
        List<String> limits = List.of("--growth", "4", "--max-hash-fields", "500");
        JsonNode scanned = Nodes.one(cluster.scan(limits).json().get("bigKeys"), "key", "cart:1001");

        JsonNode byFields =
                plan("cart:1001", limits, "--format", "json").expect(0).json();
        Run byRequests = plan("cart:1001", "--peak-ops", "300k").expect(0);

        assertThat(byFields.get("shards").asInt())
                .isEqualTo(64)
                .isEqualTo(scanned.get("suggestedShards").asInt());
        assertThat(byFields.at("/sizing/decidedBy").asText()).isEqualTo("fields");
        assertThat(byFields.at("/masters/0/bytesBefore").isNull()).isTrue();
        assertThat(byRequests.flowed())
                .contains("into 128 pieces", "The limit on requests/s decides", "HGETALL", "group by slot and merge")
                .doesNotContain("secret-value", "sku:");
        assertThat(byRequests.out().lines()).allMatch(line -> TextDocument.width(line) <= 100);
    }

    @Test
    void aHotCounterGetsBucketsThatShareItsMeasuredRequests() throws IOException {
        cluster.owner("stock:{731}").set("stock:{731}", "500");
        Path log = Files.write(
                folder.resolve("monitor.log"),
                IntStream.range(0, 2000)
                        .mapToObj(i -> "1700000000.%06d [0 10.0.0.1:1] \"decr\" \"stock:{731}\"".formatted(i * 10))
                        .toList());

        JsonNode plan = Run.of(
                        "plan",
                        "split",
                        "stock:{731}",
                        "--cluster",
                        cluster.seed(),
                        "--monitor-log",
                        log,
                        "--format",
                        "json")
                .expect(0)
                .json();

        double rate = plan.at("/source/opsPerSec").asDouble();
        assertThat(rate).isPositive();
        assertThat(plan.get("remedy").asText()).isEqualTo("buckets");
        assertThat(Nodes.texts(plan.get("targets"), "key"))
                .doesNotHaveDuplicates()
                .allMatch(key -> key.matches("stock:\\{731:\\d+.*}"));
        JsonNode owner =
                Nodes.one(plan.get("masters"), "shard", plan.at("/source/shard").asText());
        assertThat(owner.get("opsPerSecAfter").asDouble()).isCloseTo(rate / 3, withinPercentage(15));
    }

    @Test
    void whatCannotBeSplitGetsAdvice() {
        cluster.owner("jobs").rpush("jobs", "a");
        cluster.owner("blob").set("blob", "x".repeat(1000));
        cluster.load(1, i -> List.of("XADD", "events", "*", "a", "b"));

        assertThat(plan("jobs").expect(0).flowed()).contains("cannot be split by member", "LTRIM");
        assertThat(plan("events").expect(0).flowed()).contains("XTRIM");
        assertThat(plan("blob").expect(0).flowed()).contains("object storage");
        assertThat(plan("absent").expect(2).err()).contains("There is no key absent");
    }

    @Test
    void oneHugeMemberDefeatsAnyCount() {
        cluster.owner("h").hset("h", Map.of("small", "1", "huge", "x".repeat(200_000)));

        assertThat(plan("h", "--max-key-bytes", "100kb").expect(0).flowed()).contains("defeats any count");
    }

    @Test
    void aNameInUseIsAvoided() {
        cluster.owner("h").hset("h", "a", "1");
        String first = new Migration(cluster, folder, "h", "--no-scan").pieces().get(5);
        cluster.owner(first).set(first, "someone else's");

        assertThat(new Migration(cluster, folder, "h", "--no-scan").pieces()).doesNotContain(first);
    }

    @Test
    void dumpsGiveThePlanThatTheClusterDoes() throws IOException {
        cluster.load(3000, i -> List.of("HSET", "h", "f" + i, "x".repeat(80)));
        String taken = new Migration(cluster, folder, "h", "--no-scan").pieces().get(0);
        cluster.owner(taken).set(taken, "in use");
        cluster.load(300, i -> List.of("SET", "other:" + i, i));
        Migration live = new Migration(cluster, folder, "h");
        List<Path> dumps = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            cluster.node(i).save();
            dumps.add(Files.move(cluster.server(i).folder().resolve("dump.rdb"), folder.resolve(i + ".rdb")));
        }
        Path nodes =
                Files.writeString(folder.resolve("nodes.txt"), cluster.node(0).clusterNodes());

        Run.of("plan", "split", "h", "--rdb", dumps, "--output", live.file).expect(0);
        assertThat(live.step("copy").expect(2).err()).contains("names no cluster");
        JsonNode plan = Run.of(
                        "plan",
                        "split",
                        "h",
                        "--rdb",
                        dumps,
                        "--nodes",
                        nodes,
                        "--format",
                        "json",
                        "--output",
                        live.file)
                .expect(0)
                .json();

        assertThat(plan.get("id")).isEqualTo(live.plan.get("id"));
        assertThat(Nodes.texts(plan.get("targets"), "elements"))
                .isEqualTo(Nodes.texts(live.plan.get("targets"), "elements"));
        live.step("copy").expect(0);
    }

    @Test
    void aPlanOnAPartialScanIsIncomplete() {
        cluster.owner("h").hset("h", "a", "1");

        Run run = Run.of("plan", "split", "h", "--cluster", cluster.seed(), "--heat", "off", "--slot", "1-100");

        assertThat(run.expect(4).out()).contains("INCOMPLETE");
    }
}
