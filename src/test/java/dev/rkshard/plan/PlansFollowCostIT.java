package dev.rkshard.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.plan.slots.PlanSlotsIT;
import dev.rkshard.plan.split.SplitPlan;
import dev.rkshard.report.plan.PlanFile;
import dev.rkshard.support.Caller;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Pipeline;

/** A decoy has the most requests, and searches of three lists on another master take the CPU. */
@SuppressWarnings("try")
class PlansFollowCostIT {
    private static final List<String> SAMPLED = List.of("--heat-window", "2s", "--max-load", "100");

    @TempDir
    Path folder;

    private static List<String> keysOn(TestCluster cluster, int master, String form, int count) {
        return IntStream.range(0, 1000)
                .mapToObj(form::formatted)
                .filter(key -> cluster.indexOf(key) == master)
                .limit(count)
                .toList();
    }

    private static double[] shares(JsonNode masters, ToDoubleFunction<JsonNode> cpu) {
        double[] points = Nodes.list(masters).stream()
                .sorted(Comparator.comparing(master -> master.get("shard").asText()))
                .mapToDouble(cpu)
                .toArray();
        return Arrays.stream(points).map(part -> part / SlotLoads.sum(points)).toArray();
    }

    @Test
    void theForecastOfSlotMovesComesTrue() {
        try (TestCluster cluster = TestCluster.start(3, 0)) {
            List<String> lists = keysOn(cluster, 0, "tasks:%d", 3);
            String decoy = keysOn(cluster, 1, "switch:%d", 1).get(0);
            cluster.owner(decoy).set(decoy, "1");
            cluster.load(3 * 40_000, i -> List.of("RPUSH", lists.get(i % 3), "task-%07d".formatted(i)));
            Path report = folder.resolve("report.json");
            Path file = folder.resolve("plan.json");
            try (Caller cheap = Caller.of(cluster, 1, "web", 100, Duration.ofMillis(20), "GET", decoy)) {
                try (Caller costly = search(cluster, lists, key -> 0)) {
                    cluster.scan("--heat", "monitor", "--heat-window", "2s", "-o", report)
                            .expect(0);
                }
                JsonNode plan = Run.of("plan", "slots", report, "--by", "cpu", "--format", "json", "-o", file)
                        .expect(0)
                        .json();
                assertThat(Nodes.texts(plan.get("moves"), "slot"))
                        .hasSize(2)
                        .isSubsetOf(lists.stream()
                                .map(key -> "" + KeyName.utf8(key).slot())
                                .toList());
                Run text = Run.of("plan", "slots", report, "--by", "cpu").expect(0);
                assertThat(text.flowed()).contains("to even out CPU", "CPU Busiest master: ~");
                assertThat(text.out().lines()).allMatch(line -> line.length() <= 100);

                Run.of("apply", file, "--cluster", cluster.seed(), "--yes").expect(0);

                Map<Integer, String> owners =
                        PlanSlotsIT.owners(cluster.scan().expect(0).json());
                List<String> addresses =
                        IntStream.range(0, 3).mapToObj(cluster::address).toList();
                try (Caller costly = search(
                        cluster,
                        lists,
                        key -> addresses.indexOf(owners.get(KeyName.utf8(key).slot())))) {
                    JsonNode again = Run.of(
                                    "plan",
                                    "slots",
                                    "--by",
                                    "cpu",
                                    "--cluster",
                                    cluster.seed(),
                                    SAMPLED,
                                    "--format",
                                    "json")
                            .expect(0)
                            .json();
                    // In shares, since how much of a core the servers get is up to the machine.
                    assertThat(shares(again.get("shards"), master -> master.get("cpuPercentBefore")
                                    .asDouble()))
                            .containsExactly(
                                    shares(plan.get("shards"), master -> master.get("cpuPercentAfter")
                                            .asDouble()),
                                    within(0.12));
                    assertThat(again.get("moves")).isEmpty();
                }
            }
        }
    }

    private static Caller search(TestCluster cluster, List<String> lists, ToIntFunction<String> master) {
        return new Caller(
                () -> cluster.connect(0),
                "reaper",
                Duration.ZERO,
                first -> lists.forEach(key -> {
                    try (Pipeline pipeline =
                            cluster.node(master.applyAsInt(key)).pipelined()) {
                        IntStream.range(0, 10).forEach(i -> pipeline.lpos(key, "none"));
                    }
                }));
    }

    @Test
    void aRenameAndASplitMoveTheKeysOwnCost() {
        TestCluster cluster = TestCluster.shared();
        String tag = keysOn(cluster, 0, "{t%d}", 1).get(0);
        String costly = keysOn(cluster, 2, "seen:%d", 1).get(0);
        cluster.load(20_000, i -> List.of("SADD", tag + costly, "member" + i));
        cluster.owner(tag).set(tag + "switch", "1");
        try (Caller cheap = Caller.of(cluster, 0, "web", 100, Duration.ofMillis(20), "GET", tag + "switch");
                Caller counter = Caller.of(
                        cluster, 0, "stats", 10, Duration.ZERO, "SINTERCARD", 2, tag + costly, tag + costly)) {
            JsonNode renamed = Nodes.one(
                    Run.of(
                                    "plan",
                                    "rename",
                                    "--from",
                                    tag + "seen:<n>",
                                    "--to",
                                    "seen:<n>",
                                    "--cluster",
                                    cluster.seed(),
                                    SAMPLED,
                                    "--format",
                                    "json")
                            .expect(0)
                            .json()
                            .get("shards"),
                    "shard",
                    cluster.address(0));
            assertThat(renamed.get("cpuPercentAfter").asDouble())
                    .isLessThan(0.3 * renamed.get("cpuPercentBefore").asDouble());
            assertThat(renamed.get("opsPerSecAfter").asDouble())
                    .isGreaterThan(0.5 * renamed.get("opsPerSecBefore").asDouble());

            Path file = folder.resolve("split.json");
            assertThat(Run.of("plan", "split", tag + costly, "--cluster", cluster.seed(), SAMPLED, "-o", file)
                            .expect(0)
                            .flowed())
                    .contains("CPU now", "a whole read of all pieces still costs as much");
            List<SplitPlan.MasterLoad> masters = PlanFile.split(file).masters();
            double total = masters.stream()
                    .mapToDouble(SplitPlan.MasterLoad::cpuPercentBefore)
                    .sum();
            assertThat(masters.stream()
                            .mapToDouble(SplitPlan.MasterLoad::cpuPercentAfter)
                            .sum())
                    .isCloseTo(total, within(0.01));
            assertThat(masters)
                    .anyMatch(master -> master.cpuPercentBefore() > 0.7 * total)
                    .allMatch(master -> master.cpuPercentAfter() < 0.55 * total);
        }
    }
}
