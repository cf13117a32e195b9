package dev.rkshard.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.support.Program;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import dev.rkshard.write.slots.Moves;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Times apply, with default options, on 1,000 scattered slots of about ten small keys each. */
final class ApplyBenchmark {
    private ApplyBenchmark() {}

    static void run() {
        List<Double> seconds =
                Stream.generate(ApplyBenchmark::once).limit(Bench.RUNS).toList();
        Bench.say("Applying 1,000 light slots (target: 30 s): %.1f s", Trial.median(seconds, Double::doubleValue));
    }

    private static double once() {
        try (TestCluster cluster = TestCluster.start(3, 0)) {
            cluster.load(160_000, i -> List.of("SET", "session:" + i, "v".repeat(100)));
            Moves moves = new Moves(
                    cluster,
                    cluster.server(0).folder(),
                    IntStream.range(0, 1000).mapToObj(i -> 5 * i).toList());
            long start = System.nanoTime();
            Run run = Program.run(Map.of(), "apply", moves.file, "--cluster", cluster.seed(), "--yes")
                    .expect(0);
            double seconds = (System.nanoTime() - start) / 1e9;
            assertThat(run.out()).startsWith("Moved 1,000 slots");
            return seconds;
        }
    }
}
