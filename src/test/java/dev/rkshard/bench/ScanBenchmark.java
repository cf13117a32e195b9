package dev.rkshard.bench;

import dev.rkshard.base.Units;
import dev.rkshard.support.Await;
import dev.rkshard.support.Program;
import dev.rkshard.support.Relay;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.commons.io.function.Uncheck;
import redis.clients.jedis.Jedis;

/** Whole-process scans against redis-cli and redis-check-rdb. */
final class ScanBenchmark {
    private static final String PEER = System.getenv().getOrDefault("RKSHARD_BENCH_CLI", "redis-cli");
    private static final int KEYS = 3_000_000;
    private static final double LEAST_LEAD = 2.2;
    private static final int DELAYED_KEYS = 150_000;

    private final TestCluster cluster;
    private final boolean keystats =
            Program.runCommand(PEER, "--help").toString().contains("--keystats");
    private int loadedKeys;

    ScanBenchmark(TestCluster cluster) {
        this.cluster = cluster;
    }

    void loadMixed(int keys) {
        if (loadedKeys == keys) {
            return;
        }
        cluster.forEachMaster(Jedis::flushAll);
        loadMixed(keys, cluster::load);
        loadedKeys = keys;
    }

    /** Small keys of five types, and three big ones. */
    static void loadMixed(int keys, BiConsumer<Integer, IntFunction<List<?>>> load) {
        SplittableRandom random = new SplittableRandom(1);
        load.accept(keys, i -> switch (i % 10) {
            case 0, 1, 2 ->
                List.of(
                        "SET",
                        "session:" + new UUID(random.nextLong(), random.nextLong()),
                        "s".repeat(40 + i % 100),
                        "EX",
                        86_400);
            case 3, 4, 5 -> List.of("SET", "order:{o-" + i + "}:status", "paid");
            case 6 -> List.of("HSET", "user:" + i + ":profile", "name", "n" + i, "city", "c" + i % 100, "age", i % 80);
            case 7 -> List.of("RPUSH", "feed:" + i, i, i + 1, "post-" + i);
            case 8 -> List.of("SADD", "tags:" + i, "red", "tag" + i % 1000);
            default -> List.of("ZADD", "scores:" + i, 1, "a", 2, "b" + i);
        });
        load.accept(keys / 10, i -> List.of("HSET", "cart:1001", "sku:" + i, "v".repeat(i % 100 == 0 ? 2000 : 20)));
        load.accept(keys / 10, i -> List.of("ZADD", "ranking:sales", i, "product:" + i));
        load.accept(keys / 10, i -> List.of("RPUSH", "queue:mail", "job-" + i));
    }

    private List<String> peer(int port, boolean largePages) {
        return Run.words(
                PEER,
                "-p",
                port,
                keystats ? "--keystats" : "--memkeys",
                largePages && keystats ? List.of("--count", 1000) : List.of());
    }

    private Trial scan(Map<String, String> environment, Object... options) {
        return Trial.run(
                cluster,
                environment,
                List.of(List.of(
                        Run.words(Program.LAUNCHER, "scan", "--cluster", cluster.seed(), "--heat", "off", options))));
    }

    private List<Integer> ports() {
        return IntStream.range(0, 3)
                .mapToObj(i -> cluster.server(i).address().port())
                .toList();
    }

    Trial peerAtOnce() {
        return Trial.run(
                cluster,
                Map.of(),
                List.of(ports().stream().map(port -> peer(port, true)).toList()));
    }

    private Trial peerInTurn(List<Integer> ports) {
        return Trial.run(
                cluster,
                Map.of(),
                ports.stream().map(port -> List.of(peer(port, false))).toList());
    }

    void speed() {
        loadMixed(KEYS);
        Bench.say(
                "Peer: %s, %s",
                Program.runCommand(PEER, "--version").out().strip(), keystats ? "--keystats" : "--memkeys");
        List<Trial> ours = new ArrayList<>();
        List<Trial> atOnce = new ArrayList<>();

        for (int run = 0; run < Bench.RUNS; run++) {
            ours.add(scan(Map.of(), "--max-load", 100));
            atOnce.add(peerAtOnce());
        }
        Trial.median(atOnce).print("redis-cli, pages of 1000, all masters at once");

        Trial.median(ours).print("rkshard --max-load 100");
        Trial.median(ours).compare("all at once", Trial.median(atOnce));
        Bench.target(
                "a walk " + LEAST_LEAD + " times as fast as redis-cli",
                Trial.median(atOnce).wallSeconds()
                        >= LEAST_LEAD * Trial.median(ours).wallSeconds());
    }

    void speedInTurn() {
        loadMixed(KEYS);
        Trial peer = peerInTurn(ports());
        peer.print("redis-cli, defaults, one master after another (one run)");
        Trial.median(Bench.RUNS, () -> scan(Map.of(), "--max-load", 100)).compare("one after another", peer);
    }

    void latency() {
        loadMixed(DELAYED_KEYS);
        List<Relay> relays = IntStream.range(0, 3)
                .mapToObj(i -> new Relay(cluster.server(i).address()).delay(Duration.ofMillis(1)))
                .toList();
        Trial ours = Trial.median(
                Bench.RUNS,
                () -> scan(
                        Map.of(),
                        "--max-load",
                        100,
                        relays.stream().map(Relay::mapping).toList()));
        Trial peer =
                peerInTurn(relays.stream().map(relay -> relay.address().port()).toList());
        peer.print("150,000 keys, +1 ms: redis-cli, defaults (one run)");
        ours.print("150,000 keys, +1 ms: rkshard --max-load 100");
        ours.compare("one after another", peer);
        relays.forEach(Relay::close);
    }

    void load() {
        loadMixed(KEYS);
        Trial.measure(cluster, () -> {
                    Await.pause(Duration.ofSeconds(10));
                    return 0.0;
                })
                .print("no scan");
        Trial.median(Bench.RUNS, () -> scan(Map.of())).print("rkshard, default --max-load");
    }

    void scale() {
        cluster.forEachMaster(Jedis::flushAll);
        loadedKeys = 0;
        int present = 0;
        for (int keys : List.of(1_000_000, 10_000_000)) {
            int first = present;
            cluster.load(keys - first, i -> List.of("SET", "order:{" + (first + i) + "}:status", "paid"));
            present = keys;
            Trial.median(Bench.RUNS, () -> scan(Map.of("JAVA_OPTS", "-Xmx64m"), "--max-load", 100))
                    .print(Units.count(keys) + " keys, a tag each, 64 MB heap");
        }
    }

    void dumps() {
        loadMixed(KEYS);
        cluster.forEachMaster(Jedis::save);
        List<Path> files = IntStream.range(0, 3)
                .mapToObj(i -> cluster.server(i).folder().resolve("dump.rdb"))
                .toList();
        DumpBenchmark.compare("Three dumps", files);
        Uncheck.run(DumpBenchmark::run);
    }
}
