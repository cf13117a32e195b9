package dev.rkshard.heat.cost;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.support.Await;
import dev.rkshard.support.Caller;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.ReportSchema;
import dev.rkshard.support.TestCluster;
import dev.rkshard.support.Workload;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisPubSub;
import redis.clients.jedis.Transaction;
import redis.clients.jedis.params.SetParams;

/** One master is short of CPU for a known reason, which the verdict must give. */
@SuppressWarnings("try")
class CpuCausesIT {
    private static final Duration FLAT_OUT = Duration.ZERO;
    /** The machine may be too busy to give a server much of a core. */
    private static final List<String> LOW_LIMITS = List.of("--max-cpu-gap", "5");

    private TestCluster cluster;

    @BeforeEach
    void emptyCluster() {
        cluster = TestCluster.shared();
    }

    private String keyOn(int master, String form) {
        return IntStream.range(0, 1000)
                .mapToObj(form::formatted)
                .filter(key -> cluster.indexOf(key) == master)
                .findFirst()
                .orElseThrow();
    }

    private JsonNode scan(Object... options) {
        JsonNode report = ReportSchema.check(cluster.scan("--heat", "auto", "--heat-window", "2s", LOW_LIMITS, options)
                .expect(0)
                .json());
        for (JsonNode shard : report.get("shards")) {
            assertThat(sum(Nodes.list(shard.get("cpuParts")), "percent"))
                    .as("the ledger")
                    .isCloseTo(shard.get("cpuPercent").asDouble(), within(0.01));
            assertThat(sum(
                            Nodes.where(
                                    report.get("costs"),
                                    "node",
                                    shard.get("shard").asText()),
                            "commandPercent"))
                    .as("the costs")
                    .isCloseTo(part(shard, "commands"), within(0.01));
        }
        return report;
    }

    private static double sum(List<JsonNode> rows, String field) {
        return rows.stream().mapToDouble(row -> row.get(field).asDouble()).sum();
    }

    private static double part(JsonNode shard, String part) {
        return sum(Nodes.where(shard.get("cpuParts"), "part", part), "percent");
    }

    private static String verdict(JsonNode report) {
        return report.get("verdict").asText();
    }

    private static String words(JsonNode report) {
        return verdict(report) + report.get("findings");
    }

    private static List<JsonNode> problems(JsonNode report) {
        return Nodes.list(report.get("findings")).stream()
                .filter(finding -> finding.get("causedBy").isNull()
                        && !finding.get("severity").asText().equals("info"))
                .toList();
    }

    private String longList(int master) {
        String queue = keyOn(master, "tasks:running:%d");
        cluster.load(8000, i -> List.of("RPUSH", queue, "task-%030d".formatted(i)));
        return queue;
    }

    @Test
    void aCostlyCommandBeatsTheKeyWithTheMostRequests() {
        String queue = longList(1);
        String decoy = keyOn(1, "switches:%d");
        cluster.owner(decoy).set(decoy, "1");
        try (Caller cheap = Caller.of(cluster, 1, "web", 200, Duration.ofMillis(10), "GET", decoy);
                Caller costly = Caller.of(cluster, 1, "reaper", 10, FLAT_OUT, "LPOS", queue, "none")) {
            JsonNode report = scan();

            assertThat(verdict(report))
                    .contains(cluster.address(1), "LPOS on " + queue, "from reaper")
                    .doesNotContain(decoy);
            assertThat(Nodes.one(report.get("findings"), "code", "costly-command")
                            .get("subject")
                            .asText())
                    .isEqualTo(queue);
            assertThat(words(report)).doesNotContain("plan slots", "plan cluster");
            JsonNode key = Nodes.one(report.get("hotKeys"), "key", queue);
            assertThat(Nodes.one(report.get("slots"), "slot", key.get("slot"))
                            .get("cpuPercent")
                            .asDouble())
                    .isCloseTo(key.get("cpuPercent").asDouble(), within(1.0));
        }
    }

    @Test
    void infoAloneStillNamesTheCommand() {
        String queue = longList(1);
        cluster.forEachMaster(node -> node.aclSetUser("hosted", "on", ">secret", "~*", "+@all", "-@admin", "-monitor"));
        try (Caller costly = Caller.of(cluster, 1, "reaper", 10, FLAT_OUT, "LREM", queue, 0, "none")) {
            assertThat(verdict(scan("--user", "hosted", "--pass", "secret")))
                    .contains(cluster.address(1), "LREM takes")
                    .doesNotContain(queue);
        } finally {
            cluster.forEachMaster(node -> node.aclDelUser("hosted"));
        }
    }

    @Test
    void oneCostlyKeyAmongManyCheapOnesOfItsCommandAndPattern() {
        String big = keyOn(2, "basket:%d");
        List<String> small = IntStream.range(1000, 1600)
                .mapToObj(i -> "basket:" + i)
                .filter(key -> cluster.indexOf(key) == 2)
                .toList();
        cluster.load(4900, i -> List.of("HSET", big, "f" + i, 1));
        cluster.load(small.size(), i -> List.of("HSET", small.get(i), "f", 1));
        Random random = new Random(1);
        // One client in turn, so the gap before a cheap call holds the time that it took to read the large reply.
        try (Caller shop = new Caller(() -> cluster.connect(2), "shop", FLAT_OUT, client -> {
            client.hkeys(big);
            client.hkeys(small.get(0));
            IntStream.range(0, 5).forEach(i -> client.hkeys(small.get(random.nextInt(small.size()))));
        })) {
            JsonNode report = scan();

            assertThat(report.at("/costs/0/key").asText())
                    .as("%s", report.get("costs"))
                    .isEqualTo(big);
            assertThat(verdict(report)).contains("HKEYS", big);
        }
    }

    @ParameterizedTest
    @CsvSource({"KEYS,none:*,SCAN", "CLUSTER,NODES,map of slots", "INFO,all,every few seconds"})
    void aCommandWithoutKeys(String command, String argument, String advice) {
        cluster.load(20_000, i -> List.of("SET", "page:" + i, 1));
        try (Caller poller = Caller.of(cluster, 0, "dashboard", 10, FLAT_OUT, command, argument)) {
            JsonNode report = scan();

            assertThat(verdict(report)).contains(cluster.address(0), command, "from dashboard");
            assertThat(problems(report)).singleElement().satisfies(finding -> assertThat(
                            finding.get("advice").asText())
                    .contains(advice));
        }
    }

    @Test
    void connectionChurn() {
        try (Caller probe = new Caller(() -> cluster.connect(1), "idle", FLAT_OUT, unused -> {
            try (Jedis once = cluster.connect(1)) {
                once.clientSetname("cron");
                once.ping();
            }
        })) {
            JsonNode report = scan();

            assertThat(Nodes.one(report.get("findings"), "code", "connection-churn")
                            .get("message")
                            .asText())
                    .contains(cluster.address(1), "from cron");
            assertThat(problems(report)).hasSize(1);
        }
    }

    @Test
    void theClientThatSendsMostOfItIsNamedAcrossItsInstances() {
        String queue = longList(2);
        try (Caller light = Caller.of(cluster, 2, "audit", 1, Duration.ofMillis(10), "LINDEX", queue, 4000);
                Caller one = Caller.of(cluster, 2, "ranker-7f9c", 10, FLAT_OUT, "LPOS", queue, "none");
                Caller other = Caller.of(cluster, 2, "ranker-11ab", 10, FLAT_OUT, "LPOS", queue, "none")) {
            JsonNode report = scan();

            assertThat(verdict(report)).contains("from ranker-*").doesNotContain("audit");
            assertThat(Nodes.texts(report.get("clients"), "name").subList(0, 2))
                    .containsExactlyInAnyOrder("ranker-7f9c", "ranker-11ab");
            assertThat(report.at("/clients/0/connections").asInt()).isOne();
            assertThat(scan("--redact").toString()).doesNotContain("7f9c", "ranker", "audit");
        }
    }

    @Test
    void scriptsAreToldApartAndTheirCallsCountOnce() {
        String queue = longList(0);
        String counter = keyOn(0, "hits:%d");
        String costly = cluster.node(0).scriptLoad("return redis.call('LPOS', KEYS[1], 'none')");
        String cheap = cluster.node(0).scriptLoad("return redis.call('INCR', KEYS[1])");
        try (Caller often = Caller.of(cluster, 0, "web", 50, Duration.ofMillis(5), "EVALSHA", cheap, 1, counter);
                Caller seldom = Caller.of(cluster, 0, "batch", 10, FLAT_OUT, "EVALSHA", costly, 1, queue)) {
            JsonNode report = scan();

            assertThat(verdict(report))
                    .contains("EVALSHA " + costly.substring(0, 8) + " (mostly LPOS) on " + queue, "from batch");
            assertThat(sum(Nodes.where(report.get("costs"), "command", "LPOS"), "cpuPercent"))
                    .isLessThan(1);
        }
    }

    @Test
    void aTransactionIsChargedToItsKeys() {
        String queue = longList(0);
        try (Caller mover = new Caller(() -> cluster.connect(0), "mover", FLAT_OUT, client -> {
            try (Transaction both = client.multi()) {
                IntStream.range(0, 4).forEach(i -> both.lrem(queue, 0, "none"));
                both.incr("{" + queue + "}:moves");
                both.exec();
            }
        })) {
            JsonNode report = scan();

            assertThat(verdict(report)).contains("LREM", queue).doesNotContain("EXEC");
            assertThat(problems(report)).hasSize(1);
        }
    }

    @Test
    void anOrdinaryHotKeyWinsByItsNetworkTime() {
        String hot = keyOn(1, "banner:%d");
        cluster.owner(hot).set(hot, "x");
        try (Caller web = Caller.of(cluster, 1, "web", 1, FLAT_OUT, "GET", hot)) {
            JsonNode report = scan();

            JsonNode key = Nodes.one(report.get("hotKeys"), "key", hot);
            assertThat(verdict(report)).contains("the hot key " + hot, "GET", "from web");
            assertThat(key.get("cpuPercent").asDouble())
                    .isGreaterThan(3 * key.get("commandPercent").asDouble());
        }
    }

    @Test
    void largeWritesAreNotPutDownToTheReadsBesideThem() {
        String page = keyOn(2, "page:%d");
        try (Caller web = Caller.of(cluster, 2, "web", 40, Duration.ofMillis(10), "GET", keyOn(2, "flag:%d"));
                Caller renderer = Caller.of(cluster, 2, "renderer", 2, FLAT_OUT, "SET", page, "x".repeat(400_000))) {
            JsonNode report = scan();

            assertThat(verdict(report)).contains("SET", "from renderer").doesNotContain("GET");
            assertThat(words(report)).doesNotContain("local cache");
        }
    }

    @Test
    void largeRepliesGoToTheFamilyWhoseKeysAreLarge() {
        String tag = "{" + keyOn(0, "t%d") + "}";
        cluster.load(300, i -> List.of("SET", tag + "page:" + i, "x".repeat(100_000)));
        cluster.load(3000, i -> List.of("HSET", tag + "price:" + i, "a", 1));
        Random random = new Random(1);
        try (Caller cdn = new Caller(
                        () -> cluster.connect(0),
                        "cdn",
                        FLAT_OUT,
                        client -> client.get(tag + "page:" + random.nextInt(300)));
                Caller web = new Caller(
                        () -> cluster.connect(0),
                        "web",
                        FLAT_OUT,
                        client -> client.hgetAll(tag + "price:" + random.nextInt(3000)))) {
            List<JsonNode> costs = Nodes.list(scan().get("costs"));

            assertThat(sum(
                            costs.stream()
                                    .filter(row -> row.get("command").asText().equals("GET"))
                                    .toList(),
                            "bytesPerSec"))
                    .isGreaterThan(0.9 * sum(costs, "bytesPerSec"));
        }
    }

    @Test
    void aLockIsNeverToBeCached() {
        String script = keyOn(0, "seat:%d");
        String plain = keyOn(1, "slot:%d");
        cluster.owner(script).set(script, "1");
        cluster.owner(plain).set(plain, "1", new SetParams().nx());
        try (Caller waiter = Caller.of(
                        cluster,
                        0,
                        "a",
                        100,
                        Duration.ofMillis(5),
                        "EVAL",
                        "return redis.call('exists', KEYS[1])",
                        1,
                        script);
                Caller poller = Caller.of(cluster, 1, "b", 100, Duration.ofMillis(5), "GET", plain);
                Caller taker = Caller.of(cluster, 1, "b", 1, Duration.ofMillis(5), "SET", plain, 2, "nx", "PX", 9000)) {
            JsonNode report = scan("--max-key-ops", 1000);

            assertThat(Nodes.where(report.get("findings"), "code", "hot-key")).hasSize(2);
            assertThat(words(report)).doesNotContain("local cache", "replicas", "plan split");
        }
    }

    @Test
    void keysOfOneScriptAreOneProblemAndAnEmptyQueueIsNoMissStorm() {
        String empty = keyOn(cluster.indexOf("{m}") == 0 ? 1 : 0, "inbox:%d");
        cluster.owner("{m}").hset("{m}:map", "a", "1");
        cluster.owner("{m}").zadd("{m}:timeouts", 1, "a");
        String read =
                "redis.call('GET', KEYS[1]) return {redis.call('HGET', KEYS[2], 'a'), redis.call('ZSCORE', KEYS[3], 'a')}";
        try (Caller app = Caller.of(
                        cluster,
                        cluster.indexOf("{m}"),
                        "app",
                        50,
                        Duration.ofMillis(5),
                        "EVAL",
                        read,
                        4,
                        "{m}:o",
                        "{m}:map",
                        "{m}:timeouts",
                        "{m}:idle");
                Caller consumer = Caller.of(
                        cluster, cluster.indexOf(empty), "consumer", 50, Duration.ofMillis(5), "LLEN", empty)) {
            JsonNode report = scan("--max-key-ops", 1000);

            assertThat(problems(report))
                    .extracting(finding -> finding.get("subject").asText())
                    .containsExactlyInAnyOrder("{m}:map", empty);
            assertThat(words(report))
                    .contains("together with {m}:timeouts", "empty queue")
                    .doesNotContain("miss storm", "{m}:idle", "{m}:o");
        }
    }

    @Test
    void aShortWaveIsAHotKeyByItsPeak() {
        String flash = keyOn(0, "flash:%d");
        cluster.owner(flash).set(flash, "1");
        try (Workload steady = Workload.of(cluster, 3000, 6000, i -> List.of("GET", "session:" + i))) {
            CompletableFuture<JsonNode> scan = Await.inBackground(() -> cluster.scan(
                            "--heat", "auto", "--heat-window", "10s", "--max-key-ops", 2500, "--min-hot-ops", 2500)
                    .json());
            Await.until("it listens", () -> cluster.node(0).info("commandstats").contains("cmdstat_monitor"));
            try (Workload wave = Workload.of(cluster, 200, 4000, i -> List.of("GET", flash))) {
                Await.until("the wave has passed", () -> wave.sent() >= 9000);
            }

            JsonNode key = Nodes.one(scan.join().get("hotKeys"), "key", flash);
            assertThat(key.get("opsPerSec").asDouble()).isLessThan(1500);
            assertThat(key.get("peakOpsPerSec").asDouble()).isBetween(2500.0, 6000.0);
            assertThat(Nodes.one(scan.join().get("findings"), "code", "hot-key")
                            .get("message")
                            .asText())
                    .contains(flash, "peak");
        }
    }

    @Test
    void aHotChannel() {
        JedisPubSub listener = new JedisPubSub() {};
        CompletableFuture<Boolean> subscribed = Await.inBackground(() -> {
            try (Jedis client = cluster.connect(0)) {
                client.subscribe(listener, "prices:zqlive");
                return true;
            }
        });
        Await.until("it has subscribed", listener::isSubscribed);
        try (Caller feed = Caller.of(cluster, 0, "feed", 10, FLAT_OUT, "PUBLISH", "prices:zqlive", "1")) {
            JsonNode report = scan();

            assertThat(problems(report)).singleElement().satisfies(finding -> assertThat(
                            finding.get("message").asText())
                    .contains("PUBLISH on the channel prices:zqlive", "from feed"));
            assertThat(scan("--redact").toString()).contains("hot-channel").doesNotContain("zqlive");
        } finally {
            listener.unsubscribe();
            subscribed.join();
        }
    }

    @Test
    void redirectsInBulk() {
        try (Caller lost = Caller.of(cluster, 0, "lost", 20, FLAT_OUT, "GET", keyOn(1, "k%d"))) {
            JsonNode report = scan();

            assertThat(verdict(report)).contains(cluster.address(0), "Rejected calls", "MOVED");
            assertThat(words(report)).contains("cluster-aware");
        }
    }

    @Test
    void massExpiry() {
        String tag = "{" + keyOn(2, "t%d") + "}";
        long at = System.currentTimeMillis() + 4000;
        cluster.node(2)
                .eval(
                        "for i = 1, 600000 do redis.call('SET', KEYS[1] .. i, 1, 'PXAT', ARGV[1]) end",
                        1,
                        tag,
                        String.valueOf(at));
        Await.until("they expire", () -> System.currentTimeMillis() >= at);

        assertThat(verdict(scan())).contains(cluster.address(2), "Expiry takes");
    }

    @Test
    void slowCommandsOfAnEarlierIncidentDoNotCount() {
        String key = keyOn(0, "k%d");
        cluster.node(0).eval("for i = 1, 5000000 do end", 1, key);
        assertThat(cluster.node(0).slowlogLen()).isPositive();

        assertThat(Nodes.one(scan().get("shards"), "shard", cluster.address(0))
                        .get("slowCommands")
                        .asInt(-1))
                .isZero();
    }
}
