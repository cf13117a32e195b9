package dev.rkshard.scan;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.support.Await;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Run;
import dev.rkshard.support.Standalone;
import dev.rkshard.support.TestCluster;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.RestoreParams;

/** A cache near maxmemory, with large values, long scripts and cold keys, goes through every command that only reads. */
class NoHarmIT {
    private static final int LARGE = 16 << 20;
    private static final int FREE = 8 << 20;
    private static final int COLD_KEYS = 10;
    private static final int IDLE_SECONDS = 5000;
    /** Under MONITOR, each run would put over 20 MB into the listener's buffer. */
    private static final String LONG_SCRIPT =
            "local v = string.rep('\\200', 200) for i = 1, 30000 do redis.call('HSET', KEYS[1], i % 100, v) end";

    /** Each with its exit code: a walk stops before a giant member that shows, and a plan needs every member. */
    private static final Map<String, Integer> COMMANDS = Map.ofEntries(
            Map.entry("scan --heat-window 500ms", 0),
            Map.entry("scan --exact --heat off", 0),
            Map.entry("watch --count 1 --interval 500ms", 0),
            Map.entry("inspect hash", 0),
            Map.entry("inspect set", 4),
            Map.entry("inspect zset", 4),
            Map.entry("inspect list", 4),
            Map.entry("inspect stream", 4),
            Map.entry("plan split hash --heat-window 300ms", 0),
            Map.entry("plan split set --no-scan", 3),
            Map.entry("plan rename --from page:<n> --to {page:<n>} --heat-window 300ms", 0),
            Map.entry("plan slots --heat-window 300ms", 0),
            Map.entry("plan cluster --memory-per-master 1gb --heat-window 300ms", 0));

    @ParameterizedTest
    @ValueSource(strings = {"allkeys-lru", "noeviction"})
    void nothingIsEvictedRefusedOrDisconnected(String policy) {
        try (TestCluster cluster = TestCluster.start(1, 0, "--maxmemory-policy", policy)) {
            Jedis node = cluster.node(0);
            fill(cluster);
            // Closing gives back the buffers of the large writes, which would otherwise become free memory later.
            node.close();
            Jedis admin = cluster.connect(0);
            admin.eval(LONG_SCRIPT, 1, "job");
            admin.configSet("maxmemory", String.valueOf(Nodes.info(admin, "used_memory") + FREE));
            AtomicBoolean done = new AtomicBoolean();
            CompletableFuture<Integer> application = Await.inBackground(() -> work(cluster, done));
            try (admin) {
                COMMANDS.forEach((command, exit) -> {
                    // Pacing would only make the test longer.
                    List<String> unpaced = command.startsWith("watch") ? List.of() : List.of("--max-load", "100");
                    Run run = Run.of(command.split(" ", -1), unpaced, "--cluster", cluster.seed());
                    // Where the server's figures give no giant away, the walk measures it inside the server.
                    run.expect(exit == 4 && !run.flowed().contains("One of its elements may take") ? 0 : exit);
                    assertThat(Nodes.info(admin, "evicted_keys")).as(command).isZero();
                    assertThat(admin.info("errorstats")).as(command).doesNotContain("errorstat_OOM");
                });
                done.set(true);

                // A refused write or a lost connection would have ended it with an exception.
                assertThat(application.join()).isPositive();
                if (policy.endsWith("lru")) {
                    assertThat(IntStream.range(0, COLD_KEYS).mapToObj(i -> admin.objectIdletime("cold:" + i)))
                            .allMatch(seconds -> seconds >= IDLE_SECONDS - 1);
                }
            } finally {
                done.set(true);
            }
        }
    }

    @Test
    void aFullCacheIsAskedLittleAndInSmallRoundTrips() {
        try (Standalone server = new Standalone("--maxmemory-policy", "allkeys-lru", "--maxmemory", "8mb")) {
            Jedis node = server.client();
            server.load(30_000, i -> List.of("SET", "n".repeat(200) + i, "x".repeat(200)));
            node.configResetStat();

            JsonNode report = server.scan("--heat", "auto", "--heat-window", "500ms")
                    .expect(0)
                    .json();

            // The server makes a histogram of 24 KiB for each command that it has not run before.
            Map<String, Long> calls = Pattern.compile("cmdstat_(\\S+):calls=([1-9]\\d*)")
                    .matcher(node.info("commandstats"))
                    .results()
                    .collect(Collectors.toMap(line -> line.group(1), line -> Long.parseLong(line.group(2))));
            assertThat(calls.keySet())
                    .isSubsetOf(
                            "config|resetstat",
                            "client|setname",
                            "client|no-touch",
                            "cluster|nodes",
                            "cluster|slots",
                            "info",
                            "command",
                            "slowlog|get",
                            "commandlog|get",
                            "scan",
                            "memory|usage",
                            "type",
                            "pttl");
            assertThat(report.at("/totals/keys").asLong() * 200 / requireNonNull(calls.get("scan")))
                    .isLessThan(16 << 10);
        }
    }

    private static void fill(TestCluster cluster) {
        cluster.load(10_000, i -> List.of("SET", "page:" + i, "x".repeat(1000)));
        String large = "x".repeat(LARGE);
        cluster.load(6000, i -> List.of("HSET", "hash", "f" + i, i == 3000 ? large : i));
        cluster.load(6000, i -> List.of("SADD", "set", i == 3000 ? large : "m" + i));
        cluster.load(6000, i -> List.of("ZADD", "zset", i, i == 3000 ? large : "m" + i));
        cluster.load(6000, i -> List.of("RPUSH", "list", i == 3000 ? large : i));
        cluster.load(6000, i -> List.of("XADD", "stream", "*", "f", i == 3000 ? large : i));
        Jedis node = cluster.node(0);
        node.set("cold:0", "x".repeat(2 << 20));
        byte[] cold = node.dump("cold:0");
        for (int i = 0; i < COLD_KEYS; i++) {
            node.restore(
                    "cold:" + i,
                    0,
                    cold,
                    RestoreParams.restoreParams().replace().idleTime(IDLE_SECONDS));
        }
    }

    /** Writes all the time, and runs the long script now and then. Returns the number of writes. */
    private static int work(TestCluster cluster, AtomicBoolean done) {
        try (Jedis client = cluster.connect(0)) {
            int writes = 0;
            while (!done.get()) {
                client.set("counter", String.valueOf(++writes));
                if (writes % 50 == 0) {
                    client.eval(LONG_SCRIPT, 1, "job");
                }
                Await.pause(Duration.ofMillis(5));
            }
            return writes;
        }
    }
}
