package dev.rkshard.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.base.Cancellation;
import dev.rkshard.base.Units;
import dev.rkshard.support.Await;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Program;
import dev.rkshard.support.TestCluster;
import dev.rkshard.support.Workload;
import dev.rkshard.support.Zipf;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import redis.clients.jedis.Jedis;

/** How right traffic sampling is, and what it costs other clients, in whole-process scans with default options. */
final class HeatBenchmark {
    private final TestCluster cluster;

    HeatBenchmark(TestCluster cluster) {
        this.cluster = cluster;
    }

    void run() {
        cluster.forEachMaster(Jedis::flushAll);
        cluster.load(Zipf.KEYS, i -> List.of("SET", Zipf.name(i), "v"));
        zipf("quiet", 2000);
        zipf("saturated", Workload.FLAT_OUT);
        uniform();
        largeWrites();
    }

    private void uniform() {
        try (Workload load = Workload.of(cluster, 20_000, 9000, i -> List.of("GET", Zipf.name(i)))) {
            JsonNode report = Program.run(Map.of(), "scan", "--cluster", cluster.seed(), "--format", "json")
                    .expect(0)
                    .json();
            double rate = report.at("/totals/opsPerSec").asDouble();
            int findings = report.get("findings").size();
            Bench.say("Uniform, 9,000 requests/s: %s measured, %d findings", Units.count(rate), findings);
            Bench.target(
                    "uniform traffic is measured within 20% and gives no finding",
                    Math.abs(rate / 9000 - 1) <= 0.2 && findings == 0);
        }
    }

    private void zipf(String name, int perSecond) {
        SplittableRandom random = new SplittableRandom(1);
        try (Workload load = Workload.of(
                        cluster,
                        1_000_000,
                        perSecond,
                        i -> List.of("GET", Zipf.name(Zipf.rankAt(random.nextDouble()))));
                Program scan = Program.start(Map.of(), "scan", "--cluster", cluster.seed(), "--format", "json")) {
            Await.until("sampling begins", () -> scan.errSoFar().contains("Sampling"));
            long sentBefore = load.sent();
            long start = System.nanoTime();
            // A calm cluster is scanned first, and the report follows the sample.
            Await.until(
                    "sampling ends",
                    () -> scan.errSoFar().contains("Scanning")
                            || !scan.process().isAlive());
            double rate = (load.sent() - sentBefore) / ((System.nanoTime() - start) / 1e9);
            JsonNode report = scan.finish().expect(0).json();
            double[] errors = Nodes.list(report.get("hotKeys")).stream()
                    .limit(10)
                    .filter(key -> Zipf.rankOf(key.get("key").asText()) < 10)
                    .mapToDouble(key -> Math.abs(key.get("opsPerSec").asDouble()
                                    / (rate
                                            * Zipf.share(
                                                    Zipf.rankOf(key.get("key").asText())))
                            - 1))
                    .toArray();
            // On the quiet cluster, chance alone can put the tenth key 20% off.
            if (perSecond == Workload.FLAT_OUT) {
                Bench.target(
                        "9 of the top 10 within 20% on a saturated cluster",
                        Arrays.stream(errors).filter(error -> error <= 0.2).count() >= 9);
            }
            Bench.say(
                    "Zipf, %s (%s requests/s): %d of the top 10 found, worst rate off by %.1f%%; at most %.0f MONITOR lines/s on a node",
                    name,
                    Units.count(rate),
                    errors.length,
                    100 * Arrays.stream(errors).max().orElse(1),
                    Nodes.list(report.at("/heat/sources")).stream()
                            .mapToDouble(source -> source.get("requests").asDouble() / 5)
                            .max()
                            .orElseThrow());
        }
    }

    private void largeWrites() {
        AtomicReference<Histogram> phase = new AtomicReference<>(new Histogram(3));
        Cancellation done = new Cancellation();
        CompletableFuture<Object> writer = Await.inBackground(() -> {
            byte[] value = new byte[1 << 20];
            try (Jedis client = cluster.connect(cluster.indexOf("blob"))) {
                while (done.sleep(Duration.ofMillis(5))) {
                    long start = System.nanoTime();
                    client.set("blob".getBytes(UTF_8), value);
                    phase.get().recordValue(System.nanoTime() - start);
                }
            }
            return value;
        });
        List<Histogram> phases =
                Stream.generate(() -> new Histogram(3)).limit(3).toList();
        Await.pause(Duration.ofSeconds(1));
        phase.set(phases.get(0));
        Await.pause(Duration.ofSeconds(5));
        phase.set(new Histogram(3));
        try (Program scan = Program.start(Map.of(), "scan", "--cluster", cluster.seed())) {
            Await.until("sampling begins", () -> scan.errSoFar().contains("Sampling"));
            phase.set(phases.get(1));
            Await.until("sampling ends", () -> scan.errSoFar().contains("Scanning"));
            phase.set(phases.get(2));
            scan.finish().expect(0);
        }
        done.cancel();
        writer.join();
        Bench.say(
                "A client that writes 1 MiB values: p99 %.2f ms alone, %.2f ms while traffic is sampled, %.2f ms while keys are scanned",
                phases.get(0).getValueAtPercentile(99) / 1e6,
                phases.get(1).getValueAtPercentile(99) / 1e6,
                phases.get(2).getValueAtPercentile(99) / 1e6);
    }
}
