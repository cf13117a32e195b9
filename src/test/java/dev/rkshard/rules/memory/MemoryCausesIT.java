package dev.rkshard.rules.memory;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.rkshard.model.cluster.Address;
import dev.rkshard.support.Await;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.ReportSchema;
import dev.rkshard.support.Run;
import dev.rkshard.support.Standalone;
import dev.rkshard.support.TestCluster;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.ClientKillParams;

/** A node's memory is taken for a known reason, which the verdict must give. */
@SuppressWarnings("try")
class MemoryCausesIT {
    @TempDir
    Path folder;

    private static JsonNode checked(Run run) {
        JsonNode report = ReportSchema.check(run.json());
        for (JsonNode shard : report.get("shards")) {
            assertThat(Nodes.list(shard.get("memoryParts")).stream()
                            .mapToLong(part -> part.get("bytes").asLong())
                            .sum())
                    .isEqualTo(shard.get("usedMemory").asLong());
        }
        return report;
    }

    private static String verdict(JsonNode report) {
        return report.get("verdict").asText();
    }

    private static List<String> problems(JsonNode report) {
        return Nodes.where(report.get("findings"), "causedBy", "null").stream()
                .filter(finding -> !finding.get("severity").asText().equals("info"))
                .map(finding -> finding.get("code").asText())
                .toList();
    }

    private static JsonNode finding(JsonNode report, String code) {
        return Nodes.where(report.get("findings"), "code", code).get(0);
    }

    private static void fillTo(Jedis node, int percent, String policy) {
        node.configSet("maxmemory-policy", policy);
        node.configSet("maxmemory", String.valueOf(Nodes.info(node, "used_memory") * 100 / percent));
    }

    /** Sends these commands, and never reads. */
    private static Socket deaf(int port, String commands) throws IOException {
        Socket socket = new Socket();
        socket.setReceiveBufferSize(4096);
        socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 5000);
        socket.getOutputStream().write(commands.getBytes(UTF_8));
        return socket;
    }

    private static int port(String address) {
        return Address.parse(address).port();
    }

    private static void awaitInfo(Jedis node, String field, long least) {
        Await.until(field, () -> Nodes.info(node, field) >= least);
    }

    @Test
    void fullMastersAreOneProblemWhoseCauseIsTheFamilyWithoutTtl() {
        try (TestCluster cluster = TestCluster.start(3, 0)) {
            cluster.load(12_000, i -> List.of("SET", "draft:" + i, "d".repeat(200), "EX", 3600));
            cluster.load(9000, i -> List.of("SET", "audit:" + i, "a".repeat(6000)));
            JsonNode roomy = checked(cluster.scan("--fail-on", "warning").expect(0));
            assertThat(finding(roomy, "family-without-ttl").get("subject").asText())
                    .isEqualTo("audit:<id>");

            cluster.forEachMaster(node -> fillTo(node, 88, "volatile-lru"));
            JsonNode tight = checked(cluster.scan("--fail-on", "critical").expect(0));
            assertThat(problems(tight)).containsExactly("family-without-ttl");
            assertThat(verdict(tight))
                    .contains("of maxmemory", "audit:<id>", "none of which has a TTL")
                    .doesNotContain("refuses");

            cluster.forEachMaster(node -> fillTo(node, 103, "noeviction"));
            JsonNode full = checked(cluster.scan("--fail-on", "critical").expect(1));
            assertThat(problems(full)).containsExactly("family-without-ttl");
            assertThat(verdict(full)).contains("refuses writes", "audit:<id>");
            // One pattern's keys cannot say what fills a node.
            assertThat(verdict(checked(cluster.scan("--match", "draft:*"))))
                    .contains("refuses writes")
                    .doesNotContain("draft");

            cluster.forEachMaster(node -> fillTo(node, 99, "allkeys-lru"));
            assertThat(cluster.scan().json().get("findings")).isEmpty();
        }
    }

    @Test
    void aCacheWhoseKeysHaveTtlsIsHealthyWhenFull() {
        try (Standalone server = new Standalone()) {
            server.load(8000, i -> List.of("SET", "page:" + i, "p".repeat(2000), "EX", 3600));
            fillTo(server.client(), 99, "volatile-lru");
            assertThat(checked(server.scan()).get("findings")).isEmpty();

            fillTo(server.client(), 97, "noeviction");
            assertThat(verdict(checked(server.scan()))).contains("1 critical", "page:<id>", "all of which has a TTL");
        }
    }

    @Test
    void noTtlIsAShareOfBytes() {
        try (Standalone server = new Standalone()) {
            server.load(
                    40_000,
                    i -> i % 400 == 0
                            ? List.of("SET", "doc:" + i, "x".repeat(200_000))
                            : List.of("SET", "doc:" + i, "x", "EX", 3600));
            JsonNode pattern = server.scan().json().at("/patterns/0");

            assertThat(pattern.get("noTtlShare").asDouble()).isLessThan(0.005);
            assertThat(pattern.get("noTtlBytes").asLong())
                    .isEqualTo(IntStream.range(0, 100)
                            .mapToLong(i -> server.client().memoryUsage("doc:" + 400 * i))
                            .sum());
            assertThat(server.scan("--format", "text").out()).containsPattern("doc:<id> .* ~[89]\\d%");
        }
    }

    @Test
    void aClientThatDoesNotReadIsNamedAndItsAdviceFreesTheMemory() throws IOException {
        TestCluster cluster = TestCluster.shared();
        int master = cluster.indexOf("page");
        Jedis node = cluster.node(master);
        node.set("page", "p".repeat(20_000));
        try (Socket unused =
                deaf(port(cluster.address(master)), "CLIENT SETNAME billing-7731\r\n" + "GET page\r\n".repeat(1500))) {
            awaitInfo(node, "mem_clients_normal", 20 << 20);
            JsonNode report = checked(cluster.scan());

            assertThat(problems(report)).containsExactly("client-buffers");
            assertThat(verdict(report)).contains(cluster.address(master), "replies that billing-7731 has not read");
            assertThat(finding(report, "skewed-shard").at("/diagnosis/cause").asText())
                    .isEqualTo("client-buffers");
            assertThat(Nodes.one(report.get("clients"), "name", "billing-7731")
                            .get("bufferBytes")
                            .asLong())
                    .isGreaterThan(20 << 20);
            assertThat(cluster.scan("--redact").out())
                    .contains("client-buffers")
                    .doesNotContain("billing-7731");
            assertThat(cluster.scan("--format", "text", "--verbose").out())
                    .containsPattern("billing-7731 +\\d+.\\d MiB");

            node.clientKill(new ClientKillParams()
                    .id(finding(report, "client-buffers")
                            .get("advice")
                            .asText()
                            .replaceFirst(".*CLIENT KILL ID (\\d+).*", "$1")));
            assertThat(cluster.scan().json().get("findings")).isEmpty();
        }
    }

    @Test
    void aSubscriberThatSqueezesOutACacheIsWhyItIsFull() throws IOException {
        try (Standalone server = new Standalone("--client-output-buffer-limit", "pubsub 0 0 0");
                Socket unused = deaf(port(server.address()), "CLIENT SETNAME ticker\r\nSUBSCRIBE prices\r\n")) {
            server.load(1000, i -> List.of("SET", "page:" + i, "p".repeat(500)));
            Await.until("a subscriber", () -> server.client().publish("prices", "") == 1);
            server.load(1500, i -> List.of("PUBLISH", "prices", "m".repeat(20_000)));
            awaitInfo(server.client(), "mem_clients_normal", 20 << 20);
            fillTo(server.client(), 98, "allkeys-lru");
            JsonNode report = checked(server.scan());

            assertThat(problems(report)).containsExactly("client-buffers");
            assertThat(verdict(report))
                    .contains("of maxmemory", "messages that the subscriber ticker has not read")
                    .doesNotContain("page:");
        }
    }

    @Test
    void aBacklogIsANoteAndAStalledReplicaIsNamed() throws IOException {
        try (TestCluster cluster = TestCluster.start(1, 1, "--repl-backlog-size", "17mb")) {
            cluster.load(1000, i -> List.of("SET", "blob", "b".repeat(20_000)));
            JsonNode steady = checked(cluster.scan());
            assertThat(problems(steady)).isEmpty();
            assertThat(finding(steady, "replication-buffers").get("message").asText())
                    .contains("backlog");
            assertThat(Nodes.texts(steady.at("/shards/0/replicaMemory"), "node"))
                    .containsExactly(cluster.address(1));

            try (Socket unused = deaf(port(cluster.seed()), "REPLCONF listening-port 6399\r\n")) {
                Await.pause(Duration.ofMillis(100));
                unused.getOutputStream().write("SYNC\r\n".getBytes(UTF_8));
                Await.until(
                        "a second replica",
                        () -> cluster.node(0).info("replication").contains("port=6399,state=online"));
                cluster.load(3000, i -> List.of("SET", "blob", "b".repeat(20_000)));

                assertThat(verdict(checked(cluster.scan())))
                        .contains("writes that the replica 127.0.0.1:6399 has not read");
            }
        }
    }

    @Test
    void scriptsOnOneMasterAreWhyItIsOutOfLineAndDoNotFailAnOlderBaseline() throws IOException {
        try (TestCluster cluster = TestCluster.start(3, 0)) {
            cluster.load(3000, i -> List.of("SET", "user:" + i, "u"));
            ObjectNode earlier = (ObjectNode) cluster.scan().json();
            Path current = Files.writeString(folder.resolve("current.json"), earlier.toString());
            earlier.remove("codes");
            Path older = Files.writeString(folder.resolve("older.json"), earlier.toString());
            IntStream.range(0, 3000)
                    .forEach(i -> cluster.node(2).scriptLoad("return '" + i + "v".repeat(10_000) + "'"));

            JsonNode report = checked(cluster.scan("--baseline", current).expect(1));
            assertThat(problems(report)).containsExactly("script-cache");
            assertThat(verdict(report)).contains(cluster.address(2), "3,000 different scripts");
            assertThat(cluster.scan("--baseline", older).expect(0).err()).contains("Renew it", "script-cache-");

            fillTo(cluster.node(2), 98, "noeviction");
            assertThat(cluster.scan("--baseline", older).expect(1).err()).contains("critical memory-pressure-");
        }
    }

    @Test
    void expiredKeysAreReportedThoughTheScanFreesThem() {
        try (TestCluster cluster = TestCluster.start(1, 1, "--enable-debug-command", "yes")) {
            Jedis master = cluster.node(0);
            master.sendCommand(() -> "DEBUG".getBytes(UTF_8), "SET-ACTIVE-EXPIRE", "0");
            cluster.load(2000, i -> List.of("SET", "user:" + i, "u".repeat(100)));
            cluster.load(3000, i -> List.of("SET", "upload:" + i, "u".repeat(7000), "PX", 1));
            master.waitReplicas(1, 5000);
            Await.pause(Duration.ofMillis(50));

            assertThat(finding(checked(cluster.scan("--prefer-replicas")), "expired-keys")
                            .get("message")
                            .asText())
                    .contains("holds about", "3,000 keys");
            JsonNode report = checked(cluster.scan());
            assertThat(verdict(report)).contains("3,000 keys that had expired", "freed them");
            assertThat(finding(report, "expired-keys").get("value").asDouble())
                    .isCloseTo(3000 * 7250, withinPercentage(8));
            assertThat(Nodes.texts(cluster.scan().json().get("findings"), "code"))
                    .doesNotContain("expired-keys");
        }
    }

    @Test
    void gapsLeftByDeletedValuesAreFragmentation() {
        try (Standalone server = new Standalone()) {
            server.load(40_000, i -> List.of("SET", "item:" + i, "i".repeat(700), "EX", 3600));
            assertThat(checked(server.scan()).get("findings")).isEmpty();

            server.load(40_000, i -> List.of(i % 5 == 0 ? "EXISTS" : "UNLINK", "item:" + i));
            // The server measures its allocator ten times a second.
            Await.pause(Duration.ofMillis(300));
            assertThat(Nodes.one(checked(server.scan()).get("findings"), "code", "fragmentation")
                            .get("severity")
                            .asText())
                    .isEqualTo("info");

            server.load(120_000, i -> List.of("SET", "page:" + i, "p".repeat(1500), "EX", 3600));
            server.load(120_000, i -> List.of(i % 8 == 0 ? "EXISTS" : "UNLINK", "page:" + i));
            Await.pause(Duration.ofMillis(300));
            assertThat(problems(checked(server.scan()))).containsExactly("fragmentation");
        }
    }

    @Test
    void whatNoFigureCoversIsCalledUnexplained() {
        try (Standalone server = new Standalone();
                Jedis watcher = server.connect()) {
            server.load(1000, i -> List.of("SET", "user:" + i, "u"));
            // The table of keys that a client caches is in none of INFO's parts.
            watcher.sendCommand(() -> "CLIENT".getBytes(UTF_8), "TRACKING", "on");
            IntStream.range(0, 130)
                    .forEach(batch -> watcher.mget(IntStream.range(0, 1000)
                            .mapToObj(i -> i + ":" + batch + "k".repeat(60))
                            .toArray(String[]::new)));

            JsonNode report = checked(server.scan());
            assertThat(problems(report)).containsExactly("unexplained-memory");
            assertThat(verdict(report)).doesNotContain("user:");
        }
    }

    @Test
    void aNodeThatWasFullOfExpiredKeysIsCritical() {
        try (Standalone server = new Standalone("--enable-debug-command", "yes")) {
            server.client().sendCommand(() -> "DEBUG".getBytes(UTF_8), "SET-ACTIVE-EXPIRE", "0");
            server.load(6000, i -> List.of("HSET", "cart:1", i, 1));
            server.load(3000, i -> List.of("SET", "upload:" + i, "u".repeat(7000), "PX", 1));
            fillTo(server.client(), 110, "noeviction");

            assertThat(verdict(checked(server.scan("--fail-on", "critical").expect(1))))
                    .contains("had expired", "writes are refused");
        }
    }

    @Test
    void aKeyThatFillsItsNodeIsOneProblemAlsoWhenRedacted() {
        try (Standalone server = new Standalone()) {
            server.load(20_000, i -> List.of("RPUSH", "outbox", "m".repeat(1000)));
            fillTo(server.client(), 101, "noeviction");

            assertThat(problems(checked(server.scan()))).containsExactly("big-key");
            assertThat(server.scan("--redact").json().get("sizing").asText()).contains(" MiB.");
        }
    }

    @Test
    void aSmallerMasterIsNamedAsSuchAndInACacheIsNoProblem() {
        try (TestCluster cluster = TestCluster.start(3, 0, "--maxmemory", "100mb")) {
            cluster.load(48_000, i -> List.of("SET", "page:" + i, "p".repeat(2000), "EX", 3600));
            fillTo(cluster.node(2), 99, "allkeys-lru");
            assertThat(problems(checked(cluster.scan()))).isEmpty();

            fillTo(cluster.node(2), 99, "noeviction");
            assertThat(cluster.scan("--format", "text").flowed()).contains("its smaller maxmemory", "volatile-lru");
        }
    }

    @Test
    void oneProblemOnSeveralMastersIsCountedAndItsFixGivenOnce() {
        try (TestCluster cluster = TestCluster.start(3, 0)) {
            cluster.load(9000, i -> List.of("SET", "page:" + i, "p".repeat(2000), "EX", 3600));
            cluster.forEachMaster(node -> fillTo(node, 103, "noeviction"));

            assertThat(cluster.scan("--format", "text").flowed())
                    .contains("The same problem is on 2 more nodes")
                    .containsOnlyOnce("Raise maxmemory");
        }
    }
}
