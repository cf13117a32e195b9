package dev.rkshard.scan;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.support.Await;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Program;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import dev.rkshard.support.Workload;
import java.io.File;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Inputs that must not make memory, threads or the report grow with them. */
@Tag("extra")
class LargeClusterIT {
    private static final Map<String, String> SMALL_HEAP = Map.of("JAVA_OPTS", "-Xmx64m");

    /** No two have the same words, and hardly two the same structure. */
    private static String uniqueName(int index) {
        SplittableRandom random = new SplittableRandom(index);
        StringBuilder name = new StringBuilder();
        for (int letters = 8 * (2 + random.nextInt(8)); letters > 0; letters--) {
            name.append(letters % 8 == 1 ? ":|#;~,!".charAt(random.nextInt(7)) : (char) ('g' + random.nextInt(20)));
        }
        return name + "{" + index + "}";
    }

    @Test
    void aMillionDistinctPatternsFitASmallHeap() {
        TestCluster cluster = TestCluster.shared();
        cluster.load(1_000_000, i -> List.of("SET", uniqueName(i), 1));

        Run run = Program.run(
                        SMALL_HEAP,
                        "scan",
                        "--cluster",
                        cluster.seed(),
                        "--heat",
                        "off",
                        "--max-load",
                        100,
                        "--format",
                        "json")
                .expect(0);

        assertThat(run.json().at("/totals/keys").asInt()).isEqualTo(1_000_000);
        assertThat(run.out().length()).isLessThan(6_000_000);
    }

    @Test
    void thirtyMastersFitASmallHeapAndFewThreads() {
        try (TestCluster cluster = TestCluster.start(30, 0)) {
            cluster.load(300_000, i -> List.of("SET", uniqueName(i), 1));
            try (Workload load = Workload.of(cluster, 100_000, 20_000, i -> List.of("GET", uniqueName(i)));
                    Program scan = Program.start(
                            SMALL_HEAP,
                            "scan",
                            "--cluster",
                            cluster.seed(),
                            "--heat-window",
                            "3s",
                            "--max-load",
                            100,
                            "--format",
                            "json")) {
                int mostThreads = 0;
                while (scan.process().isAlive()) {
                    mostThreads = Math.max(
                            mostThreads,
                            requireNonNullElse(
                                            new File("/proc/" + scan.process().pid() + "/task").list(), new String[0])
                                    .length);
                    Await.pause(Duration.ofMillis(20));
                }
                JsonNode report = scan.finish().expect(0).json();

                assertThat(Nodes.texts(report.get("shards"), "status"))
                        .hasSize(30)
                        .containsOnly("complete");
                assertThat(report.at("/totals/keys").asInt()).isEqualTo(300_000);
                assertThat(mostThreads).isBetween(30, 150);
            }
        }
    }
}
