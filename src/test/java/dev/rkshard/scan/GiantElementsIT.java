package dev.rkshard.scan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.support.Await;
import dev.rkshard.support.Impostor;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Program;
import dev.rkshard.support.ReportSchema;
import dev.rkshard.support.Run;
import dev.rkshard.support.Standalone;
import dev.rkshard.support.TestCluster;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.util.SafeEncoder;

/** Giant values, members and names are sized rightly, and never asked for. */
class GiantElementsIT {
    private static final int GIANT = 12 << 20;

    private static List<?> add(String command, int i, String element) {
        return switch (command) {
            case "HSET" -> List.of(command, "key", "f" + i, element);
            case "ZADD" -> List.of(command, "key", i, element);
            case "XADD" -> List.of(command, "key", "*", "f", element);
            default -> List.of(command, "key", element);
        };
    }

    private static Run run(Standalone server, Object... words) {
        return Run.of(words, "--cluster", server.address(), "--max-load", "100", "--format", "json");
    }

    private static boolean keepsSizes(Standalone server) {
        return Pattern.compile("redis_version:(8\\.[4-9]|9)")
                .matcher(server.client().info("server"))
                .find();
    }

    /** Makes the server a cache with 2 MiB free, and adds a user who may run no script. */
    private static void fillUp(Standalone server) {
        Jedis node = server.client();
        node.aclSetUser("scriptless", "on", "nopass", "~*", "+@all", "-@scripting");
        // Closing gives back the buffers of the large writes, which would otherwise become free memory later.
        node.close();
        Await.pause(Duration.ofMillis(50));
        node.configSet("maxmemory-policy", "allkeys-lru");
        node.configSet("maxmemory", String.valueOf(Nodes.info(node, "used_memory") + (2 << 20)));
        node.configResetStat();
    }

    /** Within the allocator's rounding, which the figure of a server that keeps sizes leaves out. */
    private static boolean isNear(JsonNode size, long bytes) {
        return Math.abs(size.get("bytes").asLong() - bytes) < bytes / 4;
    }

    private static void assertUnharmed(Standalone server) {
        assertThat(Nodes.info(server.client(), "evicted_keys")).isZero();
        assertThat(Nodes.info(server.client(), "total_net_output_bytes")).isLessThan(GIANT);
    }

    @ParameterizedTest
    @ValueSource(strings = {"HSET", "SADD", "ZADD", "RPUSH", "XADD"})
    void noCommandFetchesAGiantElement(String command) {
        try (Standalone server = new Standalone()) {
            server.load(6000, i -> add(command, i, i == 4321 ? "x".repeat(GIANT) : "m" + i));
            long bytes = server.client().memoryUsage("key", 0);
            boolean hash = command.equals("HSET");

            JsonNode key = server.scan("--exact").expect(0).json().at("/bigKeys/0");
            boolean walked = hash || keepsSizes(server);
            JsonNode profile =
                    run(server, "inspect", "key").expect(walked ? 0 : 4).json();
            Run plan = run(server, "plan", "split", "key", "--no-scan");

            assertThat(Nodes.info(server.client(), "total_net_output_bytes")).isLessThan(GIANT / 2);
            assertThat(List.of(key, profile))
                    .allMatch(size -> size.get("exact").asBoolean()
                            ? size.get("bytes").asLong() == bytes
                            : command.equals("XADD") && keepsSizes(server) && isNear(size, bytes));
            if (walked) {
                assertThat(profile.at("/contents/walked").asInt()).isEqualTo(6000);
                assertThat(profile.at("/contents/largest").asInt()).isBetween(GIANT, GIANT + 5);
            } else {
                assertThat(profile.get("notes").toString()).contains("One of its elements may take up to");
            }
            boolean refused = command.matches("SADD|ZADD");
            assertThat(plan.expect(refused ? 3 : 0).out().contains("defeats any count"))
                    .isEqualTo(hash);
            String advice =
                    Run.of("inspect", "key", "--cluster", server.address()).flowed();
            assertThat(advice.contains("plan a split from a dump")).isEqualTo(refused);
            assertThat(advice.contains("rkshard plan split key")).isEqualTo(hash);
        }
    }

    @ParameterizedTest
    @CsvSource({"RPUSH,0,6000", "RPUSH,5999,6000", "XADD,0,50", "XADD,0,1", "XADD,5999,6000"})
    void norOneAtEitherEndOfASequence(String command, int position, int length) {
        try (Standalone server = new Standalone()) {
            server.load(length, i -> add(command, i, i == position ? "x".repeat(GIANT) : "m" + i));
            fillUp(server);

            run(server, "inspect", "key");
            run(server, "inspect", "key", "--user", "scriptless").expect(4);

            assertUnharmed(server);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"HSET", "SADD", "ZADD", "RPUSH", "XADD"})
    void anOrdinaryBigKeyIsReadOnAFullNode(String command) {
        try (Standalone server = new Standalone()) {
            int length = command.equals("ZADD") ? 260_000 : 30_000;
            server.load(
                    length,
                    i -> add(command, i, "m" + i + (command.equals("RPUSH") && i > 27_000 ? "j".repeat(4000) : "")));
            if (command.equals("XADD")) {
                server.load(1, i -> List.of("XGROUP", "CREATE", "key", "group", 0));
                server.load(
                        30, i -> List.of("XREADGROUP", "GROUP", "group", "c", "COUNT", 1000, "STREAMS", "key", ">"));
            }
            fillUp(server);

            JsonNode profile = run(server, "inspect", "key").expect(0).json();
            run(server, "plan", "split", "key", "--no-scan").expect(0);

            assertThat(profile.at("/contents/walked").asInt()).isEqualTo(length);
            assertThat(Nodes.info(server.client(), "evicted_keys")).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"HSET", "SADD", "ZADD", "RPUSH", "XADD"})
    void withoutScriptsAKeyIsReadOnlyIfItsWorstPageHasAmpleRoom(String command) {
        try (Standalone server = new Standalone("--list-compress-depth", "1")) {
            server.client().aclSetUser("scriptless", "on", "nopass", "~*", "+@all", "-@scripting");
            server.client().aclSetUser("scriptless", "-hstrlen", "-hrandfield");
            server.load(
                    command.equals("RPUSH") ? 20_000 : 50_000,
                    i -> add(command, i, command.equals("RPUSH") ? "m" + i : i + "m".repeat(100)));
            run(server, "inspect", "key", "--user", "scriptless").expect(0);
            server.client().del("key");
            server.client().configSet("maxmemory", "120mb");

            // The giant lies where no sample is likely to show it.
            server.load(100_000, i -> add(command, 300 + i, i == 99_990 ? "x".repeat(GIANT) : "n" + i));
            server.load(3000, i -> add(command, 200_000 + i, "o" + i));
            server.client().configResetStat();
            server.scan("--exact", "--user", "scriptless").expect(0);
            JsonNode profile = run(server, "inspect", "key", "--user", "scriptless")
                    .expect(4)
                    .json();
            run(server, "plan", "split", "key", "--no-scan", "--user", "scriptless")
                    .expect(command.matches("RPUSH|XADD") ? 0 : 3);

            assertThat(Nodes.info(server.client(), "total_net_output_bytes")).isLessThan(GIANT / 10);
            assertThat(profile.get("elements").asInt()).isEqualTo(103_000);
            assertThat(profile.get("notes").toString()).containsAnyOf("Allow EVAL_RO", "One of its elements may take");
        }
    }

    @Test
    void withoutScriptsAKeyIsReadWhereSamplesProveItsPagesSmall() {
        try (Standalone server = new Standalone()) {
            assumeFalse(keepsSizes(server), "it takes no samples");
            server.load(20_000, i -> add("SADD", i, i + "m".repeat(300)));
            fillUp(server);

            JsonNode profile = run(server, "inspect", "key", "--user", "scriptless")
                    .expect(0)
                    .json();

            assertThat(profile.at("/contents/walked").asInt()).isEqualTo(20_000);
        }
    }

    @Test
    void beforeRedis7TheScriptRunsThroughEval() {
        try (Standalone server = new Standalone("--list-compress-depth", "1", "--rename-command", "EVAL_RO", "");
                Impostor old = new Impostor(server.server().address())
                        .info(info -> info.replaceAll("valkey_version:.*\\R", "")
                                .replaceAll("redis_version:.*", "redis_version:6.2.14"))) {
            server.load(9000, i -> add("RPUSH", i, i == 3000 ? "x".repeat(GIANT) : "m" + i));
            server.client().configResetStat();

            JsonNode profile = Run.of(
                            "inspect", "key", "--cluster", old.address(), "--max-load", 100, "--format", "json")
                    .json();

            assertThat(profile.at("/contents/largest").asInt()).isEqualTo(GIANT);
            assertThat(Nodes.info(server.client(), "total_net_output_bytes")).isLessThan(GIANT / 10);
        }
    }

    @Test
    void aSampleGrowsOnlyAsFarAsItsTimeAllowsAndAHashIsThenMeasuredByNames() {
        try (Standalone server = new Standalone("--slowlog-max-len", "100000")) {
            Jedis node = server.client();
            node.eval("for i = 1, 240000 do redis.call('SADD', 'key', 'm' .. i) end");
            node.eval("for i = 1, 60000 do redis.call('HSET', 'hash', 'f' .. i, i) end");
            server.load(1, i -> List.of("HSET", "hash", "giant", "x".repeat(GIANT)));
            node.configSet("slowlog-log-slower-than", "200");

            JsonNode report = server.scan().expect(0).json();
            JsonNode keys = report.get("bigKeys");
            JsonNode inspected =
                    run(server, "inspect", "key", "--max-elements", 1).json();

            // Newest first. Jedis cannot parse the entries of commands that a script ran.
            List<long[]> samples = ((List<?>)
                            SafeEncoder.encodeObject(node.sendCommand(Protocol.Command.SLOWLOG, "GET", "100000")))
                    .stream()
                            .map(entry -> Pattern.compile("(\\d+), \\[MEMORY, USAGE, key, SAMPLES, (\\d+)")
                                    .matcher(entry.toString()))
                            .filter(Matcher::find)
                            .map(entry -> new long[] {Long.parseLong(entry.group(2)), Long.parseLong(entry.group(1))})
                            .toList();
            assertThat(samples.isEmpty()).isEqualTo(keepsSizes(server));
            for (int i = 0; i < samples.size(); i++) {
                if (samples.get(i)[0] > KeySizer.SAMPLES) {
                    long[] before = samples.get(i + 1);
                    assertThat(samples.get(i)[0]).isLessThanOrEqualTo(before[0] * 3 / 2);
                    assertThat(before[1] * 240_000 / before[0])
                            .as("microseconds foreseen for all")
                            .isLessThan(10_000);
                }
            }
            assertThat(List.of(Nodes.one(keys, "key", "key"), inspected))
                    .allMatch(size ->
                            !size.get("exact").asBoolean() || size.get("bytes").asLong() == node.memoryUsage("key", 0));
            // One time in two hundred, random draws miss the giant, and the report then says so.
            double ratio = Nodes.one(keys, "key", "hash").get("bytes").asDouble() / node.memoryUsage("hash", 0);
            assertThat(Math.abs(ratio - 1) < 0.1
                            || report.get("notes").toString().contains("less than it reports"))
                    .as("%s of its size", ratio)
                    .isTrue();
        }
    }

    private static void loadLongHash(Standalone server) {
        server.client().eval("for i = 1, 260000 do redis.call('HSET', 'key', 'f' .. i, i) end");
        server.load(4, i -> add("HSET", -1 - i, "x".repeat(GIANT / 2)));
    }

    @Test
    void aCloserLookEndsBeforeTheTimeLimit() {
        try (Standalone server = new Standalone()) {
            assumeFalse(keepsSizes(server), "it needs none");
            // It searches this hash for the set's giant in vain. Giants in both could cancel out in their samples.
            server.client().eval("for i = 1, 260000 do redis.call('HSET', 'key', 'f' .. i, i) end");
            server.client().eval("for i = 1, 260000 do redis.call('SADD', 'set', 'm' .. i) end");
            server.load(1, i -> List.of("SADD", "set", "x".repeat(3 * GIANT)));

            JsonNode report = Run.of(
                            "scan",
                            "--cluster",
                            server.address(),
                            "--heat",
                            "off",
                            "--max-load",
                            5,
                            "--max-duration",
                            "5s",
                            "--format",
                            "json")
                    .expect(0)
                    .json();

            assertThat(report.at("/totals/estimatedBytes").asLong()).isPositive();
            assertThat(report.get("notes").toString()).contains("A closer look ran out of time");
        }
    }

    @Test
    void aColdHashGetsItsCloserLookOnAReplica() {
        try (Standalone master = new Standalone(
                        "--repl-diskless-sync-delay",
                        "0",
                        "--maxmemory-policy",
                        "allkeys-lfu",
                        "--lfu-log-factor",
                        "1000000",
                        "--maxmemory",
                        "200mb");
                Standalone replica = new Standalone(
                        "--replicaof",
                        "127.0.0.1",
                        String.valueOf(master.server().address().port()))) {
            assumeTrue(master.client().info("server").contains("redis_version:7.0"), "it has NO-TOUCH");
            loadLongHash(master);
            Await.until(
                    "the replica has it",
                    () -> master.client().waitReplicas(1, 100) == 1
                            && replica.client().hlen("key") == 260_004);

            JsonNode report = master.scan().expect(0).json();

            assertThat(master.client().info("commandstats")).doesNotContain("hstrlen", "hlen");
            assertThat(report.at("/bigKeys/0/bytes").asLong())
                    .isCloseTo(master.client().memoryUsage("key", 0), withinPercentage(20));
        }
    }

    @Test
    void pagesFitTheFixedBufferOfAFullNode() {
        try (Standalone server = new Standalone()) {
            server.load(3000, i -> add("SADD", i, i + "m".repeat(900)));
            fillUp(server);

            run(server, "inspect", "key").expect(0);

            assertThat(server.client().info("commandstats"))
                    .containsPattern("cmdstat_sscan:calls=([3-9]\\d\\d|\\d{4}),");
        }
    }

    @Test
    void membersThatOverfillAPageAreAllFetchedForAPlan() {
        try (Standalone server = new Standalone()) {
            server.load(20_000, i -> add("SADD", i, "m" + i + (i % 500 == 0 ? "x".repeat(140_000) : "")));
            fillUp(server);

            JsonNode profile = run(server, "inspect", "key").expect(0).json();

            assertThat(profile.at("/contents/walked").asInt()).isEqualTo(20_000);
            assertThat(profile.get("notes")).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {6000, 60_000})
    void aGiantFieldNameIsNotFetched(int fields) {
        try (Standalone server = new Standalone()) {
            server.load(fields + 1, i -> List.of("HSET", "key", i == fields ? "x".repeat(GIANT) : "f" + i, i));
            fillUp(server);

            for (String user : List.of("default", "scriptless")) {
                server.scan("--user", user).expect(0);
                assertThat(run(server, "inspect", "key", "--user", user).flowed())
                        .contains("plan a split from a dump");
            }

            assertUnharmed(server);
        }
    }

    @Test
    void norAGiantThatCompressionHides() {
        try (Standalone server = new Standalone("--list-compress-depth", "1")) {
            server.load(9000, i -> add("RPUSH", i, i == 3000 ? "x".repeat(GIANT) : "m" + i));
            fillUp(server);

            JsonNode profile = run(server, "inspect", "key").json();
            run(server, "inspect", "key", "--user", "scriptless").expect(4);

            assertThat(profile.at("/contents/largest").asInt() == GIANT
                            || !profile.get("complete").asBoolean())
                    .isTrue();
            assertUnharmed(server);
        }
    }

    @Test
    void norOneThatLargerMembersInTheSampleMakeUpFor() {
        try (Standalone server = new Standalone()) {
            server.load(
                    140_001,
                    i -> add("ZADD", i, i == 140_000 ? "x".repeat(GIANT) : (i < 50_000 ? "a".repeat(140) : "m") + i));
            fillUp(server);

            JsonNode profile = run(server, "inspect", "key").expect(0).json();
            run(server, "inspect", "key", "--user", "scriptless").expect(4);

            assertThat(profile.at("/contents/largest").asInt()).isEqualTo(GIANT);
            assertUnharmed(server);
        }
    }

    @Test
    void veryManyGroupsOfAStreamAreNotListed() {
        try (Standalone server = new Standalone()) {
            server.load(1, i -> add("XADD", i, "m"));
            server.load(50_000, i -> List.of("XGROUP", "CREATE", "key", "group-" + i, 0));
            fillUp(server);

            server.scan().expect(0);
            run(server, "inspect", "key").expect(0);

            assertThat(server.client().info("commandstats")).doesNotContain("xinfo|groups");
            assertUnharmed(server);
        }
    }

    @Test
    void equalSamplesOfAStreamDoNotMakeItsSizeExact() {
        try (Standalone server = new Standalone("--stream-node-max-entries", "1")) {
            server.load(
                    60_000,
                    i -> List.of(
                            "XADD",
                            "key",
                            i + "-1",
                            "a",
                            i == 0 ? "begin of the log, a longer entry" : i == 55_000 ? "x".repeat(GIANT) : "click"));
            long bytes = server.client().memoryUsage("key", 0);

            JsonNode scanned = server.scan().expect(0).json().at("/bigKeys/0");
            JsonNode inspected =
                    run(server, "inspect", "key", "--max-elements", 1).json();

            assertThat(List.of(scanned, inspected))
                    .allMatch(size ->
                            !size.get("exact").asBoolean() || size.get("bytes").asLong() == bytes);
        }
    }

    @Test
    void aGiantBeyondTheSampleShowsInTheShardsOwnFigures(@TempDir Path folder) {
        try (Standalone server = new Standalone()) {
            server.client().eval("for i = 1, 240000 do redis.call('ZADD', 'key', i, 'm' .. i) end");
            Path saved = folder.resolve("report.json");
            JsonNode plain =
                    ReportSchema.check(server.scan("--output", saved).expect(0).json());
            boolean estimated = !plain.at("/bigKeys/0/exact").asBoolean();
            assertThat(plain.at("/totals/estimatedBytes").asLong())
                    .isEqualTo(estimated ? plain.at("/totals/bytes").asLong() : 0);
            assertThat(Run.of("report", saved).out().contains("1 key, ~")).isEqualTo(estimated);

            server.load(1, i -> add("ZADD", 300_000, "x".repeat(GIANT)));
            JsonNode report = server.scan().expect(0).json();

            // Whether one command can see all of it in time depends on the machine.
            if (report.at("/totals/estimatedBytes").asLong(-1) == 0) {
                assertThat(report.at("/totals/bytes").asLong())
                        .isEqualTo(server.client().memoryUsage("key", 0));
            } else {
                assertThat(report.get("notes").toString()).contains("less than it reports for its data");
            }
        }
    }

    @Test
    void aKeyTooLongToMeasureIsReadOnlyThroughTheScriptWhereMemoryIsShort() {
        try (Standalone server = new Standalone()) {
            Jedis node = server.client();
            node.eval("for i = 1, 260000 do redis.call('ZADD', 'key', i, 'm' .. i) end");
            server.load(1, i -> add("ZADD", 300_000, "x".repeat(GIANT)));
            fillUp(server);

            JsonNode walked = server.scan("--exact").expect(0).json();
            JsonNode report =
                    server.scan("--exact", "--user", "scriptless").expect(0).json();
            run(server, "inspect", "key", "--user", "scriptless").expect(4);

            assertThat(Nodes.info(node, "evicted_keys")).isZero();
            if (keepsSizes(server)) {
                // Its own figure for this key is more than it uses in all.
                assertThat(List.of(walked, report))
                        .allMatch(scan -> isNear(scan.at("/bigKeys/0"), Nodes.info(node, "used_memory")));
                return;
            }
            assertThat(walked.at("/totals/bytes").asLong()).isCloseTo(node.memoryUsage("key", 0), withinPercentage(5));
            if (report.at("/bigKeys/0/exact").asBoolean()) {
                assertThat(report.at("/totals/bytes").asLong()).isEqualTo(node.memoryUsage("key", 0));
            } else {
                assertThat(report.get("notes").toString()).contains("less than it reports for its data");
            }
        }
    }

    @Test
    void aStreamWithVeryManyConsumersIsSizedOnce() {
        try (Standalone server = new Standalone()) {
            Jedis node = server.client();
            assumeFalse(node.info("server").contains("valkey_version:9"), "it samples consumers too");
            server.load(20_000, i -> add("XADD", i, "m" + i));
            server.load(1, i -> List.of("XGROUP", "CREATE", "key", "group", 0));
            server.load(
                    200_000,
                    i -> List.of(
                            "XGROUP",
                            "CREATECONSUMER",
                            "key",
                            "group",
                            UUID.nameUUIDFromBytes(String.valueOf(i).getBytes(UTF_8))));
            node.configSet(Map.of("slowlog-log-slower-than", "0", "slowlog-max-len", "10000"));

            JsonNode key = server.scan("--exact").expect(0).json().at("/bigKeys/0");
            run(server, "inspect", "key", "--max-elements", 1);

            // Jedis cannot parse the entries of commands that a script ran.
            assertThat((List<?>) SafeEncoder.encodeObject(node.sendCommand(Protocol.Command.SLOWLOG, "GET", "10000")))
                    .filteredOn(entry -> entry.toString().contains("MEMORY, USAGE, key"))
                    // Where sizes are kept, asking again costs nothing.
                    .hasSize(keepsSizes(server) ? 4 : 2);
            assertThat(key.get("bytes").asLong()).isCloseTo(Nodes.bytesOfACopy(node, "key"), withinPercentage(10));
        }
    }

    @Test
    void whatTheScriptRanIsNotTakenForTheApplicationsSlowCommand() {
        try (Standalone server = new Standalone()) {
            server.load(6000, i -> add("RPUSH", i, "m" + i));
            server.client().configSet("slowlog-log-slower-than", "0");
            run(server, "inspect", "key").expect(0);
            server.client().configSet("slowlog-log-slower-than", "10000");

            JsonNode report = server.scan("--heat", "auto", "--heat-window", "100ms")
                    .expect(0)
                    .json();

            assertThat(Nodes.where(report.at("/heat/sources"), "source", "slowlog"))
                    .hasSize(1);
            assertThat(report.at("/slots").findValues("slowCommands")).allMatch(count -> count.asInt() == 0);
            assertThat(report.at("/hotKeys")).isEmpty();
        }
    }

    @Test
    void hugeNamesFitASmallHeapAndAreListedFewAtATime() {
        TestCluster cluster = TestCluster.shared();
        cluster.load(3000, i -> List.of("SET", "k" + i, i));
        cluster.load(100, i -> List.of("SET", "{b}" + i + "k".repeat(1 << 20), i));
        cluster.owner("{b}").set("{b}", "1");

        Run.of("inspect", "{b}", "--cluster", cluster.seed()).expect(0);
        assertThat(Nodes.info(cluster.owner("{b}"), "total_net_output_bytes")).isLessThan(4 << 20);

        Run scan = Program.run(
                Map.of("JAVA_OPTS", "-Xmx64m"),
                List.of("scan", "--cluster", cluster.seed(), "--heat", "off", "--max-load", 100, "--format", "json"));
        assertThat(scan.expect(0).json().at("/totals/keys").asInt()).isEqualTo(3101);
    }
}
