package dev.rkshard.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.support.Await;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Program;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import dev.rkshard.support.Workload;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;

/** How right CPU per key is without HOTKEYS, which is the truth here, and what sampling costs a saturated node. */
final class CpuBenchmark {
    private static final List<String> KEYS =
            List.of("cart:big", "rank:all", "rank:top", "jobs:active", "flags", "quota");
    private static final Duration PHASE = Duration.ofSeconds(4);

    private CpuBenchmark() {}

    static void run() {
        String server = System.getenv("RKSHARD_REDIS_8_6");
        if (server == null) {
            Bench.say("CPU per key: not measured, since RKSHARD_REDIS_8_6 does not name a Redis 8.6");
            Bench.target("CPU per key is measured", false);
            return;
        }
        try (TestCluster cluster = TestCluster.start(Path.of(server), 1, 0)) {
            cluster.node(0).aclSetUser("limited", "on", ">secret", "~*", "+@all", "-hotkeys");
            cluster.load(4000, i -> List.of("HSET", "cart:big", "sku:" + i, i));
            cluster.load(5000, i -> List.of("HSET", "cart:" + i, "sku:1", 1, "sku:2", 2));
            cluster.load(4000, i -> List.of("ZADD", i % 2 == 0 ? "rank:all" : "rank:top", i, "p" + i));
            cluster.load(9000, i -> List.of("RPUSH", "jobs:active", "job-" + i));
            cluster.load(1, i -> List.of("SET", "flags", 1));
            for (int run = 0; run < Bench.RUNS; run++) {
                shares(cluster, "quiet", 4000);
                shares(cluster, "saturated", Workload.FLAT_OUT);
            }
            for (int pipeline : List.of(1, 32)) {
                throughput(cluster, pipeline);
            }
        }
    }

    private static List<?> call(SplittableRandom random) {
        int dice = random.nextInt(100);
        if (dice < 8) {
            return dice < 3
                    ? List.of("HGETALL", "cart:big")
                    : dice < 4 ? List.of("ZRANGE", "rank:all", 0, -1) : List.of("LPOS", "jobs:active", "none");
        }
        if (dice < 22) {
            return dice < 20
                    ? List.of("ZRANGE", "rank:top", 0, 9)
                    : List.of("EVAL", "for i = 1, 50 do redis.call('INCR', KEYS[1]) end", 1, "quota");
        }
        return dice < 60 ? List.of("GET", "flags") : List.of("HGETALL", "cart:" + random.nextInt(5000));
    }

    private static void shares(TestCluster cluster, String name, int perSecond) {
        SplittableRandom random = new SplittableRandom(1);
        List<Workload.Call> calls = Stream.generate(() -> new Workload.Call(0, call(random)))
                .limit(20_000)
                .toList();
        List<Workload> clients = Stream.generate(
                        () -> new Workload(cluster, calls, perSecond == Workload.FLAT_OUT ? 50 : 5, perSecond / 2))
                .limit(2)
                .toList();
        try (Program scan = Program.start(
                Map.of(),
                "scan",
                "--cluster",
                cluster.seed(),
                "--user",
                "limited",
                "--pass",
                "secret",
                "--format",
                "json")) {
            Await.until("sampling begins", () -> scan.errSoFar().contains("Sampling"));
            hotKeys(cluster, "START", "METRICS", "1", "CPU", "COUNT", "20", "DURATION", "5");
            JsonNode report = scan.finish().expect(0).json();
            List<?> run = (List<?>) ((List<?>) hotKeys(cluster, "GET")).get(0);
            hotKeys(cluster, "STOP");
            hotKeys(cluster, "RESET");
            List<?> byKey = (List<?>) valueOf(run, "by-cpu-time-us");
            double commands = Nodes.one(report.at("/shards/0/cpuParts"), "part", "commands")
                    .get("percent")
                    .asDouble();
            StringBuilder pairs = new StringBuilder();
            double worst = 0;
            for (String key : KEYS) {
                double truth = 100.0 * (Long) valueOf(byKey, key) / (Long) valueOf(run, "all-commands-all-slots-us");
                double found = 100
                        * Nodes.one(report.get("hotKeys"), "key", key)
                                .get("commandPercent")
                                .asDouble()
                        / commands;
                worst = Math.max(worst, Math.abs(found - truth));
                pairs.append(String.format(Locale.ROOT, " %s %.1f (%.1f)", key, found, truth));
            }
            Bench.say(
                    "Shares of command time, %s (%.0f%% CPU): worst off by %.1f points;%s",
                    name, report.at("/shards/0/cpuPercent").asDouble(), worst, pairs);
            Bench.target("each key's share of command time within 5 points, " + name, worst <= 5);
        } finally {
            clients.forEach(Workload::close);
        }
    }

    private static Object hotKeys(TestCluster cluster, String... arguments) {
        return cluster.node(0).sendCommand(() -> "HOTKEYS".getBytes(UTF_8), arguments);
    }

    private static Object valueOf(List<?> pairs, String name) {
        return IntStream.range(0, pairs.size() - 1)
                .filter(i -> pairs.get(i) instanceof byte[] bytes && name.equals(new String(bytes, UTF_8)))
                .mapToObj(i -> (Object) pairs.get(i + 1))
                .findFirst()
                .orElseThrow();
    }

    /** GETs for each second of the server's own CPU, since rkshard and the load compete for the cores here. */
    private static void throughput(TestCluster cluster, int pipeline) {
        // Left to the scheduler, server and load share a core now and then, which halves the figure.
        Program.runCommand("taskset", "-pc", 0, cluster.server(0).pid()).expect(0);
        Process load = Uncheck.get(() -> new ProcessBuilder(Run.words(
                        "taskset",
                        "-c",
                        1,
                        "timeout",
                        120,
                        "redis-benchmark",
                        "-p",
                        cluster.server(0).address().port(),
                        "-n",
                        2_000_000_000,
                        "-q",
                        "-P",
                        pipeline,
                        "-r",
                        5000,
                        "GET",
                        "k:__rand_int__"))
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start());
        try {
            Await.pause(Duration.ofSeconds(1));
            List<Double> losses = new ArrayList<>();
            for (int run = 0; run < Bench.RUNS + 2; run++) {
                double alone = getsPerCpuSecond(cluster, () -> Await.pause(PHASE));
                try (Program scan = Program.start(Map.of(), "scan", "--cluster", cluster.seed())) {
                    Await.until("sampling begins", () -> scan.errSoFar().contains("Sampling"));
                    double sampled = getsPerCpuSecond(
                            cluster,
                            () -> Await.until(
                                    "sampling ends", () -> scan.errSoFar().contains("Scanning")));
                    losses.add(100 * (1 - sampled / alone));
                    scan.finish().expect(0);
                }
            }
            double loss = Trial.median(losses, Double::doubleValue);
            Bench.say(
                    "Sampling with every source, GETs in pipelines of %d: %.1f%% fewer for the same CPU; runs %s",
                    pipeline, loss, losses.stream().map(Math::round).toList());
            Bench.target("sampling costs a saturated node at most 5%, with pipelines of " + pipeline, loss <= 5);
        } finally {
            load.destroy();
        }
    }

    private static double getsPerCpuSecond(TestCluster cluster, Runnable phase) {
        double[] before = counters(cluster);
        phase.run();
        double[] after = counters(cluster);
        return (after[0] - before[0]) / (after[1] - before[1]);
    }

    private static double[] counters(TestCluster cluster) {
        Map<String, String> info = cluster.node(0)
                .info()
                .lines()
                .map(line -> line.split(":", 2))
                .filter(pair -> pair.length == 2)
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1], (a, b) -> a));
        return new double[] {
            Double.parseDouble(info.get("keyspace_misses")),
            Double.parseDouble(info.get("used_cpu_sys_main_thread"))
                    + Double.parseDouble(info.get("used_cpu_user_main_thread"))
        };
    }
}
