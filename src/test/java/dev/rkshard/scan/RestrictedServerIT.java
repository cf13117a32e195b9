package dev.rkshard.scan;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.demo.LocalServer;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.support.Await;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.ReportSchema;
import dev.rkshard.support.Run;
import dev.rkshard.support.Standalone;
import dev.rkshard.support.TestCluster;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.RestoreParams;

/** Standalone servers, and servers that deny what hosted services deny. */
class RestrictedServerIT {
    @Test
    void readsEveryDatabaseOfAStandaloneServerAlsoWithoutInfo() {
        try (Standalone server = new Standalone()) {
            server.load(10, i -> List.of("SET", "a:" + i, i));
            server.client().select(7);
            server.load(6000, i -> List.of("HSET", "wide", "f" + i, i));
            server.client().aclSetUser("no-info", "on", "nopass", "~*", "+@all", "-info");

            for (List<String> login : List.of(List.<String>of(), List.of("--user", "no-info"))) {
                JsonNode report =
                        ReportSchema.check(server.scan(login).expect(0).json());

                assertThat(report.at("/totals/keys").asInt()).isEqualTo(11);
                assertThat(report.at("/bigKeys/0/db").asInt()).isEqualTo(7);
                assertThat(report.at("/bigKeys/0/slot").asInt())
                        .isEqualTo(KeyName.utf8("wide").slot());
                assertThat(report.at("/findings/0/command").asText()).contains("plan split wide --db 7");
            }
            server.scan("--fail-on", "critical").expect(0);
            assertThat(server.scan("--fail-on", "critical", "--user", "no-info")
                            .expect(4)
                            .json()
                            .get("verdict")
                            .asText())
                    .contains("Memory was not measured");
        }
    }

    @Test
    void withoutMemoryUsageBytesAreUnknownAndLengthsAreJudged() {
        try (Standalone server = new Standalone(
                "--rename-command",
                "MEMORY",
                "",
                "--rename-command",
                "OBJECT",
                "",
                "--rename-command",
                "MONITOR",
                "",
                "--rename-command",
                "SLOWLOG",
                "")) {
            server.load(6000, i -> List.of("HSET", "wide", "f" + i, i));

            JsonNode report = ReportSchema.check(server.scan("--heat", "monitor", "--heat-window", "200ms")
                    .expect(0)
                    .json());

            assertThat(List.of(
                            "/totals/bytes",
                            "/shards/0/bytes",
                            "/slots/0/bytes",
                            "/bigKeys/0/bytes",
                            "/patterns/0/bytes",
                            "/bigKeys/0/opsPerSec"))
                    .allMatch(path -> report.at(path).isNull());
            assertThat(report.at("/findings/0/value").asInt()).isEqualTo(6000);
            assertThat(report.get("notes").toString()).contains("MEMORY USAGE is not available");
            assertThat(server.scan(
                                    "--fail-on",
                                    "critical",
                                    "--format",
                                    "text",
                                    "--heat",
                                    "monitor",
                                    "--heat-window",
                                    "200ms")
                            .expect(4)
                            .flowed())
                    .contains("hot keys are unknown", "MONITOR is not available");
        }
    }

    @Test
    void anAclThatHidesKeysMakesTheScanIncomplete() {
        try (Standalone server = new Standalone()) {
            server.load(100, i -> List.of("SET", (i < 30 ? "secret:" : "open:") + i, i));
            server.client().aclSetUser("narrow", "on", "nopass", "~open:*", "+@all");

            JsonNode report = server.scan("--user", "narrow").expect(4).json();

            assertThat(report.at("/totals/keys").asInt()).isEqualTo(100);
            assertThat(report.at("/gaps/0").asText()).contains("30 keys could not be measured", "ACL");
        }
    }

    @Test
    void aUserWithoutTheCommandsForLengthsOfValuesStillGetsTrueSizes() {
        try (Standalone server = new Standalone()) {
            Jedis node = server.client();
            server.load(6000, i -> List.of("HSET", "hash", "f" + i, "v".repeat(i == 4000 ? 8 << 20 : 5)));
            node.aclSetUser("narrow", "on", "nopass", "~*", "+@all", "-hstrlen", "-hrandfield", "-object|idletime");
            node.configSet("maxmemory", String.valueOf(Nodes.info(node, "used_memory") + (4 << 20)));

            JsonNode key =
                    server.scan("--user", "narrow", "--exact").expect(0).json().at("/bigKeys/0");
            Run inspect = Run.of("inspect", "hash", "--cluster", server.address(), "--user", "narrow");

            assertThat(key.get("bytes").asLong()).isEqualTo(node.memoryUsage("hash", 0));
            // From Redis 7.4 no giant is looked for in a hash, and the script measures it.
            assertThat(inspect.flowed())
                    .containsPattern(inspect.exit() == 0 ? "largest 8.0 MiB" : "allow (HRANDFIELD|HSTRLEN)");
            assertThat(Nodes.info(node, "total_net_output_bytes")).isLessThan(4 << 20);
        }
    }

    @Test
    void aRenamedScanNamesWhatIsMissing() {
        try (Standalone server = new Standalone("--rename-command", "SCAN", "")) {
            server.client().set("a", "1");

            assertThat(server.scan().expect(4).err()).contains(server.address(), "refused SCAN");
        }
    }

    @Test
    void smallKeysKeepTheirLfuCountersAndTheMostUsedAreRanked() {
        // With a log factor of 0 every access counts, so a single touch would show.
        try (Standalone server =
                new Standalone("--maxmemory-policy", "allkeys-lfu", "--lfu-log-factor", "0", "--lfu-decay-time", "0")) {
            server.load(300, i -> List.of("HSET", "medium", "field" + i, "v".repeat(70)));
            server.load(6000, i -> List.of("HSET", "wide", "f" + i / 1000 * 1000 + i, i));
            server.load(40, i -> List.of("SET", "small:" + i, "text" + i));
            server.load(100, i -> List.of("GET", "small:7"));
            server.load(3, i -> List.of("RPUSH", "short", i));
            List<String> untouched = List.of("short", "small:1", "small:7");
            List<Long> before =
                    untouched.stream().map(server.client()::objectFreq).toList();

            JsonNode report = server.scan("--heat", "lfu", "--heat-window", "100ms")
                    .expect(0)
                    .json();

            assertThat(untouched.stream().map(server.client()::objectFreq)).containsExactlyElementsOf(before);
            JsonNode hot = Nodes.one(report.get("hotKeys"), "key", "small:7");
            assertThat(hot.get("lfu").asLong()).isEqualTo(before.get(2));
            assertThat(hot.get("bytes").asLong()).isPositive();
            assertThat(hot.get("opsPerSec").isNull()).isTrue();
            assertThat(Nodes.texts(report.get("findings"), "severity")).containsOnly("warning", "info");
            assertThat(Nodes.one(report.get("findings"), "subject", "small:7")
                            .get("severity")
                            .asText())
                    .isEqualTo("info");
        }
    }

    @Test
    void coldBigKeysOfACacheStayCold() {
        try (TestCluster cluster =
                TestCluster.start(1, 0, "--maxmemory-policy", "allkeys-lru", "--maxmemory", "100mb")) {
            Jedis node = cluster.node(0);
            cluster.load(6000, i -> List.of("HSET", "hash:0", "f" + i, i));
            node.set("text:0", "x".repeat((1 << 20) + 1));
            node.set("under:0", "x".repeat(1_000_000));
            for (String kind : List.of("hash:", "text:", "under:")) {
                byte[] value = node.dump(kind + 0);
                for (int i = 0; i < 10; i++) {
                    node.restore(
                            kind + i,
                            0,
                            value,
                            RestoreParams.restoreParams().replace().idleTime(5000));
                }
            }

            JsonNode report = cluster.scan("--exact").expect(0).json();

            assertThat(node.keys("*").stream()
                            .filter(key -> node.objectIdletime(key) < 4990)
                            .mapToLong(cluster::trueBytes)
                            .sum())
                    .isLessThanOrEqualTo(1 << 20);
            assertThat(Nodes.texts(report.get("findings"), "subject"))
                    .contains("text:<id>")
                    .anyMatch(subject -> subject.startsWith("hash:"))
                    .noneMatch(subject -> subject.startsWith("under:"));
            boolean lengthsUnknown = Nodes.where(report.get("bigKeys"), "type", "hash").stream()
                    .anyMatch(key -> key.get("elements").isNull());
            assertThat(report.get("notes").toString().contains("judged by bytes alone"))
                    .isEqualTo(lengthsUnknown);
        }
    }

    @Test
    void lightColdKeysPassTheGateAndAHeavyOneMayBeCritical() {
        try (Standalone server = new Standalone("--maxmemory-policy", "allkeys-lru", "--maxmemory", "100mb")) {
            server.client().aclSetUser("touching", "on", "nopass", "~*", "+@all", "-client", "-object");
            server.load(10_000, i -> List.of("RPUSH", "list:" + i / 100, "x".repeat(300)));
            server.scan("--user", "touching", "--fail-on", "warning").expect(0);

            server.load(300_000, i -> List.of("HSET", "key", "f" + i, i));
            assertThat(server.scan("--user", "touching", "--fail-on", "critical")
                            .expect(4)
                            .err())
                    .doesNotContain("Gate passed");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aColdKeyThatMayBeTooLongNeitherPassesNorFailsTheGate(boolean hash) {
        try (Standalone server = new Standalone("--maxmemory-policy", "allkeys-lru", "--maxmemory", "100mb")) {
            Jedis node = server.client();
            node.aclSetUser("touching", "on", "nopass", "~*", "+@all", "-client", "-object");
            if (hash) {
                server.load(60_000, i -> List.of("HSET", "key", "f" + i, i));
            } else {
                node.set("key", "x".repeat(500_000));
                node.append("key", "x".repeat(200_000));
            }

            JsonNode report = ReportSchema.check(server.scan("--user", "touching", "--fail-on", "warning")
                    .expect(4)
                    .json());

            assertThat(report.get("verdict").asText())
                    .startsWith("Not all was checked: 1 cold key may be over a length limit.");
            assertThat(Nodes.one(report.get("findings"), "subject", "key")
                            .get("severity")
                            .asText())
                    .isEqualTo("info");
            server.scan(
                            "--user",
                            "touching",
                            "--fail-on",
                            "warning",
                            "--max-hash-fields",
                            1_000_000,
                            "--max-string-bytes",
                            "2mb")
                    .expect(0);

            node.configSet("maxmemory", "2gb");
            server.scan("--user", "touching", "--fail-on", "warning").expect(hash ? 1 : 0);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aReplicaGivesTheLengthsOfColdKeysToTheGate(boolean inCluster) {
        String[] cache = {"--maxmemory-policy", "allkeys-lru", "--maxmemory", "100mb", "--repl-diskless-sync-delay", "0"
        };
        if (inCluster) {
            try (TestCluster cluster = TestCluster.start(1, 1, cache)) {
                judgeColdKeys(cluster.seed(), cluster.node(0), cluster.server(1));
            }
        } else {
            try (Standalone master = new Standalone(cache);
                    Standalone replica = new Standalone(
                            "--replicaof",
                            "127.0.0.1",
                            String.valueOf(master.server().address().port()))) {
                master.client().select(3);
                judgeColdKeys(master.address(), master.client(), replica.server());
            }
        }
    }

    private static void judgeColdKeys(String seed, Jedis master, LocalServer replica) {
        master.aclSetUser("touching", "on", "nopass", "~*", "+@all", "-client", "-object");
        try (Jedis other = new Jedis("127.0.0.1", replica.address().port())) {
            other.aclSetUser("touching", "on", "nopass", "~*", "+@all");
        }
        master.eval("for i = 1, 40000 do redis.call('HSET', KEYS[1], 'f' .. i, i) end", 1, "key");
        Await.until("the replica has it", () -> master.waitReplicas(1, 100) == 1);
        master.configResetStat();
        List<String> gate = List.of("--user", "touching", "--fail-on", "warning");

        JsonNode report = TestCluster.scanFrom(seed, gate).expect(1).json();
        TestCluster.scanFrom(seed, gate, "--max-hash-fields", 40_000).expect(0);

        assertThat(report.at("/bigKeys/0/elements").asInt()).isEqualTo(40_000);
        assertThat(report.get("notes")).isEmpty();
        assertThat(master.info("commandstats")).doesNotContain("cmdstat_hlen");

        replica.kill();
        assertThat(TestCluster.scanFrom(seed, gate).expect(4).err()).contains("No replica in step could be asked");
    }

    @Test
    void theReplicaOfAStandaloneMasterIsPreferred() {
        try (Standalone master = new Standalone("--repl-diskless-sync-delay", "0")) {
            master.client().set("a", "1");
            assertThat(master.scan("--prefer-replicas").expect(0).out()).contains("has no replica to read");
            master.client().configResetStat();
            try (Standalone replica = new Standalone(
                    "--replicaof",
                    "127.0.0.1",
                    String.valueOf(master.server().address().port()))) {
                Await.until(
                        "it follows",
                        () -> master.client().info("replication").contains("state=online")
                                && replica.client().info("replication").contains("master_link_status:up"));

                JsonNode report = master.scan("--prefer-replicas").expect(0).json();

                assertThat(report.at("/shards/0/coverage/scannedNode").asText()).isEqualTo(replica.address());
                assertThat(report.at("/totals/keys").asInt()).isEqualTo(1);
                assertThat(master.client().info("commandstats")).doesNotContain("cmdstat_scan");
            }
        }
    }

    @Test
    void aScanLeavesTheIdleTimeOfKeysThatCannotBeBig() {
        try (Standalone server = new Standalone()) {
            server.load(900, i -> List.of("HSET", "medium", "field" + i, "v".repeat(70)));
            server.load(1, i -> List.of("SET", "text", "v".repeat(50_000)));
            for (String key : List.of("medium", "text")) {
                server.client()
                        .restore(
                                key,
                                0,
                                server.client().dump(key),
                                RestoreParams.restoreParams().replace().idleTime(5000));
            }

            server.scan().expect(0);

            assertThat(Stream.of("medium", "text").map(server.client()::objectIdletime))
                    .allMatch(seconds -> seconds >= 4990);
        }
    }
}
