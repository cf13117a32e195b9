package dev.rkshard.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.plan.slots.PlanSlotsIT;
import dev.rkshard.support.GrowingCluster;
import dev.rkshard.support.Run;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("extra")
class PlanOnNewerServersIT {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"RKSHARD_REDIS_8,1", "RKSHARD_REDIS_8_6,1", "RKSHARD_VALKEY_8,1", "RKSHARD_VALKEY_9,4"})
    void applyMovesEveryDatabaseAndInspectSizesKeys(String variable, int databases) throws Exception {
        Path program = Path.of(System.getenv(variable));
        String[] options =
                databases == 1 ? new String[0] : new String[] {"--cluster-databases", String.valueOf(databases)};
        try (GrowingCluster cluster = new GrowingCluster(program, options)) {
            PlanSlotsIT.loadTags(cluster.three);
            cluster.three.forEachMaster(node -> node.select(databases - 1));
            PlanSlotsIT.loadTags(cluster.three);
            Path file = folder.resolve("plan.json");
            JsonNode before = cluster.three.scan().expect(0).json();
            JsonNode plan = Run.of(
                            "plan",
                            "slots",
                            "--cluster",
                            cluster.three.seed(),
                            "--heat",
                            "off",
                            "--format",
                            "json",
                            "-o",
                            file)
                    .expect(0)
                    .json();
            assertThat(plan.get("moves")).isNotEmpty();

            Run.of("apply", file, "--cluster", cluster.three.seed(), "--yes").expect(0);

            JsonNode after = cluster.three.scan().expect(0).json();
            assertThat(after.at("/totals/keys")).isEqualTo(before.at("/totals/keys"));
            PlanSlotsIT.assertCameTrue(plan, before, after);

            cluster.three.load(
                    8000, i -> List.of("HSET", "cart:1001", "sku:" + i, "v".repeat(i % 400 == 0 ? 20_000 : 40)));
            JsonNode profile = Run.of(
                            "inspect",
                            "cart:1001",
                            "--db",
                            databases - 1,
                            "--cluster",
                            cluster.three.seed(),
                            "--format",
                            "json")
                    .expect(0)
                    .json();
            assertThat(profile.get("bytes").asLong())
                    .isCloseTo(cluster.three.trueBytes("cart:1001"), withinPercentage(15));
        }
    }
}
