package dev.rkshard.bench;

import dev.rkshard.support.Program;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;

/** The whole runbook on one very large hash, in a small heap. */
final class SplitBenchmark {
    private static final int MEMBERS = 20_000_000;

    private static final int SLOW_ENTRIES = 100_000;

    private SplitBenchmark() {}

    static void run(TestCluster cluster) throws IOException {
        cluster.forEachMaster(Jedis::flushAll);
        cluster.load(
                MEMBERS / 500,
                batch -> Run.words(
                        "HSET",
                        "cart",
                        IntStream.range(batch * 500, batch * 500 + 500)
                                .mapToObj(i -> List.of("f" + i, i))
                                .toList()));
        Path folder = Files.createTempDirectory("rkshard-bench-");
        Path record = folder.resolve("verified.txt");
        Path plan = folder.resolve("plan.json");
        List<String> options = Run.words("--cluster", cluster.seed(), "--max-load", 100);
        try {
            Run.of("plan", "split", "cart", "--shards", 64, "--no-scan", "--heat", "off", "--output", plan, options)
                    .expect(0);
            cluster.forEachMaster(node -> {
                node.configSet("slowlog-max-len", String.valueOf(SLOW_ENTRIES));
                node.slowlogReset();
                node.configResetStat();
            });
            for (List<String> step : List.of(
                    Run.words("copy", "--yes"),
                    Run.words("verify", "--record", record),
                    Run.words("retire", "--yes", "--verified", record, "--quiet-for", "1s"),
                    Run.words("purge", "--yes"))) {
                long start = System.nanoTime();
                try (Program program = Program.start(Map.of("JAVA_OPTS", "-Xmx64m"), "split", step, plan, options)) {
                    program.process().onExit().orTimeout(1, TimeUnit.HOURS).join();
                    program.finish().expect(0);
                }
                Bench.say(
                        "split %s of %,d members in a 64 MB heap: %.0f s",
                        step.get(0), MEMBERS, (System.nanoTime() - start) / 1e9);
            }
            cluster.forEachMaster(SplitBenchmark::commandTimes);
            Bench.say("The record takes %,d bytes", Files.size(record));
        } finally {
            Stream.of(record, plan, folder).forEach(path -> path.toFile().delete());
            cluster.forEachMaster(Jedis::flushAll);
        }
    }

    /**
     * SLOWLOG counts wall time, so on a loaded machine any command is now and then held up for 10 ms. One that is slow by
     * its own work shows in its mean.
     */
    private static void commandTimes(Jedis node) {
        Matcher stats = Pattern.compile("cmdstat_(eval|hscan|hmget):calls=(\\d+),usec=(\\d+)")
                .matcher(node.info("commandstats"));
        long calls = 0;
        long worstMean = 0;
        while (stats.find()) {
            calls += Long.parseLong(stats.group(2));
            worstMean = Math.max(worstMean, Long.parseLong(stats.group(3)) / Long.parseLong(stats.group(2)));
        }
        long slow = node.slowlogGet(SLOW_ENTRIES).stream()
                .filter(entry -> entry.getClientName().equals("rkshard"))
                .count();
        Bench.say(
                "A master's slowest kind of command took %,d us on average; %,d of %,d calls were slow",
                worstMean, slow, calls);
        Bench.target("split's commands take under 5 ms on average", worstMean < 5000);
        Bench.target("under 1% of split's commands are slow", slow < calls / 100);
    }
}
