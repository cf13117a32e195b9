package dev.rkshard.scan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.ReportSchema;
import dev.rkshard.support.TestCluster;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** Sizes of big keys against the server's own unbounded count. */
class BigKeysIT {
    private final TestCluster cluster = TestCluster.shared();

    @Test
    void skewedCollectionsAreWithinATenthAndHaveTheirExactLength() {
        SplittableRandom random = new SplittableRandom(1);
        cluster.load(
                60_000, i -> List.of("HSET", "hash:lumpy", "f" + i, "v".repeat(random.nextInt(100) < 2 ? 8000 : 10)));
        cluster.load(40_000, i -> List.of("SADD", "set:lumpy", i + "m".repeat(random.nextInt(100) < 3 ? 3000 : 5)));
        cluster.load(40_000, i -> List.of("ZADD", "zset:rising", i, i + "m".repeat(i / 80)));
        cluster.load(40_000, i -> List.of("ZADD", "zset:falling", i, i + "m".repeat(i < 1000 ? 4000 : 1)));
        cluster.load(30_000, i -> List.of("RPUSH", "list:plain", "item" + i));
        cluster.load(8000, i -> List.of("RPUSH", "list:heavy-tail", "x".repeat(i < 6000 ? 5000 : 30_000)));
        cluster.load(31, i -> List.of("HSET", "hash:one-giant", "f" + i, "v".repeat(i == 17 ? 11 << 20 : 100)));
        cluster.load(6, i -> List.of("RPUSH", "list:six", "x".repeat(2 << 20)));
        cluster.load(12_000, i -> List.of("XADD", "stream:log", "*", "n", i));
        cluster.load(1, i -> List.of("SET", "string:blob", "x".repeat(3 << 20)));
        Map<String, Integer> lengths = Map.of(
                "hash:lumpy",
                60_000,
                "set:lumpy",
                40_000,
                "zset:rising",
                40_000,
                "zset:falling",
                40_000,
                "list:plain",
                30_000,
                "list:heavy-tail",
                8000,
                "hash:one-giant",
                31,
                "list:six",
                6,
                "stream:log",
                12_000,
                "string:blob",
                3 << 20);

        JsonNode report = ReportSchema.check(
                cluster.scan("--max-stream-entries", "10k").expect(0).json());

        lengths.forEach((name, length) -> {
            JsonNode key = Nodes.one(report.get("bigKeys"), "key", name);
            assertThat(key.get("bytes").asLong()).as(name).isCloseTo(cluster.trueBytes(name), withinPercentage(10));
            assertThat(key.get("elements").asInt()).as(name).isEqualTo(length);
            assertThat(Nodes.one(report.get("findings"), "subject", name)
                            .get("code")
                            .asText())
                    .isEqualTo("big-key");
        });
        assertThat(Nodes.where(report.get("bigKeys"), "exact", true))
                .hasSizeGreaterThanOrEqualTo(8)
                .allMatch(key -> key.get("bytes").asLong()
                        == cluster.owner(key.get("key").asText())
                                .memoryUsage(key.get("key").asText(), 0));
        assertThat(Nodes.one(report.get("findings"), "subject", "hash:lumpy")
                        .get("severity")
                        .asText())
                .isEqualTo("critical");
        assertThat(Nodes.one(report.get("findings"), "subject", "list:plain")
                        .get("advice")
                        .asText())
                .contains("LTRIM", "UNLINK");
        assertThat(Nodes.texts(report.get("findings"), "advice"))
                .noneMatch(advice -> advice.matches("(?s).*\\bDEL\\b.*"));
    }

    @Test
    void collectionsWhoseStartMisleadsTheServer() {
        cluster.load(6000, i -> List.of("ZADD", "zset:heavy-top", i, i + "m".repeat(i < 5820 ? 1 : 80_000)));
        cluster.load(
                153_000,
                i -> List.of("XADD", "stream:heavy-tail", "*", "body", "x".repeat(i < 150_000 ? 150 : 10_000)));
        Jedis compressing = cluster.owner("list:compressed");
        compressing.configSet("list-compress-depth", "1");
        try {
            cluster.load(14_000, i -> List.of("RPUSH", "list:compressed", i + "{\"status\":\"paid\"},".repeat(170)));
        } finally {
            compressing.configSet("list-compress-depth", "0");
        }

        JsonNode keys = cluster.scan().expect(0).json().get("bigKeys");

        for (String name : List.of("zset:heavy-top", "stream:heavy-tail", "list:compressed")) {
            assertThat(Nodes.one(keys, "key", name).get("bytes").asLong())
                    .as(name)
                    .isCloseTo(cluster.trueBytes(name), withinPercentage(10));
        }
    }

    @Test
    void exactFindsOneGiantAmongManyFields() {
        cluster.load(80_000, i -> List.of("HSET", "haystack", "f" + i, "v".repeat(i == 4242 ? 9 << 20 : 10)));

        JsonNode key = cluster.scan("--exact").expect(0).json().at("/bigKeys/0");

        // Whether one command can see all of it in time depends on the machine.
        assertThat(key.get("bytes").asLong())
                .isCloseTo(
                        cluster.trueBytes("haystack"),
                        withinPercentage(key.get("exact").asBoolean() ? 0 : 10));
        assertThat(key.get("suggestedShards").asInt()).isEqualTo(32);
    }

    @Test
    void manyOversizedKeysOfOnePatternAreOneFinding() {
        cluster.load(1500, i -> List.of("SADD", "followers:" + i, "a", "b", "c", "d"));
        cluster.load(1, i -> List.of("SADD", "admins", "a", "b", "c", "d"));

        JsonNode findings = cluster.scan("--max-set-members", 3, "--fail-on", "warning")
                .expect(1)
                .json()
                .get("findings");

        assertThat(Nodes.texts(findings, "subject")).containsExactlyInAnyOrder("followers:<id>", "admins");
        assertThat(Nodes.one(findings, "subject", "followers:<id>").get("keys").asInt())
                .isEqualTo(1500);
    }

    @Test
    void everyCommandIsABoundedRead() {
        cluster.load(30_000, i -> List.of("ZADD", "ranking", i, "member" + i));
        cluster.load(3000, i -> List.of("SET", "k" + i, i));
        Jedis node = cluster.owner("ranking");
        node.configSet(Map.of("slowlog-log-slower-than", "0", "slowlog-max-len", "100000"));
        try {
            cluster.scan("--exact").expect(0);
            List<List<String>> sent = node.slowlogGet(100_000).stream()
                    .filter(entry -> "rkshard".equals(entry.getClientName()))
                    .map(entry -> entry.getArgs())
                    .toList();

            assertThat(sent.stream().map(words -> words.get(0)).distinct())
                    .contains("SCAN", "ZCARD")
                    .isSubsetOf(
                            "CLIENT", "CLUSTER", "INFO", "PING", "SCAN", "MEMORY", "OBJECT", "TYPE", "PTTL", "STRLEN",
                            "ZCARD");
            assertThat(sent.stream()
                            .filter(words -> words.contains("SAMPLES") || words.contains("COUNT"))
                            .map(words -> Integer.parseInt(words.get(words.size() - 1))))
                    .allMatch(bound -> bound > 0 && bound <= 50_000);
        } finally {
            node.configSet(Map.of("slowlog-log-slower-than", "10000", "slowlog-max-len", "128"));
        }
    }
}
