package dev.rkshard.bench;

import dev.rkshard.base.Units;
import dev.rkshard.support.Program;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import dev.rkshard.support.Workload;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Time to a verdict with one master saturated: at two sizes, and against redis-cli's walk. */
final class TriageBenchmark {
    private static final int FEW_KEYS = 100_000;
    private static final int MANY_KEYS =
            Integer.parseInt(System.getenv().getOrDefault("RKSHARD_BENCH_TRIAGE_KEYS", "10000000"));
    private static final double MOST_SECONDS = 8;
    private static final String HOT_KEY = "{hot}:set";
    private static final int BATCH = 100;

    private final TestCluster cluster;
    private final ScanBenchmark scans;

    TriageBenchmark(TestCluster cluster, ScanBenchmark scans) {
        this.cluster = cluster;
        this.scans = scans;
    }

    void run() {
        Trial few = saturated(FEW_KEYS, this::triage);
        Trial many = saturated(MANY_KEYS, this::triage);
        Trial peer = saturated(MANY_KEYS, scans::peerAtOnce);
        few.print("triage, " + Units.count(FEW_KEYS) + " keys");
        many.print("triage, " + Units.count(MANY_KEYS) + " keys");
        peer.print("redis-cli, pages of 1000, all masters at once (one run)");
        double growth = many.wallSeconds() / few.wallSeconds();
        double lead = peer.wallSeconds() / many.wallSeconds();
        Bench.say("  %.2f times as long as with few keys, and %.1f times as fast as redis-cli", growth, lead);
        Bench.target("triage in the window plus 3 s", Math.max(few.wallSeconds(), many.wallSeconds()) <= MOST_SECONDS);
        Bench.target("triage at most 1.2 times as long with many keys", growth <= 1.2);
        Bench.target("triage 4 times as fast as redis-cli", lead >= 4);
    }

    private Trial saturated(int keys, Supplier<Trial> work) {
        scans.loadMixed(keys);
        cluster.load(4000, i -> List.of("SADD", HOT_KEY + (i % 2 == 0 ? "" : "2"), "member:" + i / 2));
        // Costly for the server and cheap for its client, which shares the machine.
        Workload.Call call =
                new Workload.Call(cluster.indexOf(HOT_KEY), List.of("SINTERCARD", 2, HOT_KEY, HOT_KEY + "2"));
        try (Workload load = new Workload(cluster, Collections.nCopies(BATCH, call), BATCH, Workload.FLAT_OUT)) {
            return work.get();
        }
    }

    private Trial triage() {
        List<String> command = Run.words(Program.LAUNCHER, "triage", "--cluster", cluster.seed());
        return Trial.median(
                Bench.RUNS, () -> Trial.run(cluster, Map.of("JAVA_OPTS", "-Xmx64m"), List.of(List.of(command))));
    }
}
