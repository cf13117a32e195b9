package dev.rkshard.survey;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.base.Cancellation;
import dev.rkshard.support.Await;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** Plans on a cluster that is too large to be walked for them. */
class PlanSurveyIT {
    private static final int KEYS = 330_000;
    private static final int ORDERS = 5000;
    private static final String COLD_KEY = "archive:1";

    private static TestCluster cluster;

    @BeforeAll
    static void start() {
        cluster = TestCluster.start(3, 0);
        cluster.load(KEYS, i -> List.of("SET", "user:" + i, "v"));
        cluster.load(ORDERS, i -> List.of("SET", "{shop:1}:order:" + i, "v".repeat(500)));
        cluster.load(20_000, i -> List.of("HSET", "cart:1", "sku:" + i, "v".repeat(100)));
        cluster.owner(COLD_KEY).set(COLD_KEY, "v".repeat(8_000_000));
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    private static Run run(Object... arguments) {
        cluster.forEachMaster(Jedis::configResetStat);
        return Run.of("plan", arguments, "--cluster", cluster.seed(), "--max-load", "100");
    }

    private static Run rename(String from, Object... more) {
        return run("rename", "--from", from, "--to", "{order:<o>}", more);
    }

    private static long keysSized() {
        return IntStream.range(0, 3)
                .mapToObj(node -> cluster.node(node).info("commandstats"))
                .flatMap(stats -> Pattern.compile("memory\\|usage:calls=(\\d+)")
                        .matcher(stats)
                        .results())
                .mapToLong(calls -> Long.parseLong(calls.group(1)))
                .sum();
    }

    private static void assertAlike(JsonNode quick, JsonNode walked) {
        assertThat(quick).hasSameSizeAs(walked);
        for (JsonNode master : walked) {
            JsonNode same = Nodes.one(quick, "shard", master.get("shard").asText());
            for (String figure : List.of("bytesBefore", "bytesAfter")) {
                assertThat(same.get(figure).asLong())
                        .isCloseTo(master.get(figure).asLong(), withinPercentage(10));
            }
        }
    }

    @Test
    void aSplitTakesTheLoadsFromASampleThatAllowsForColdBigKeys() {
        JsonNode quick = run("split", "cart:1", "--heat", "off", "--format", "json")
                .expect(0)
                .json();
        assertThat(keysSized()).isLessThan(KEYS / 3);
        JsonNode walked = run("split", "cart:1", "--heat", "off", "--format", "json", "--exact")
                .expect(0)
                .json();

        assertThat(quick.get("sampled").asBoolean()).isTrue();
        assertThat(walked.get("sampled").asBoolean()).isFalse();
        assertThat(quick.get("id")).isEqualTo(walked.get("id"));
        assertAlike(quick.get("masters"), walked.get("masters"));
    }

    @Test
    void aRenameOfOneTagReadsItsSlotAndStillFindsTakenNames() {
        Jedis holder = cluster.owner("{order:7}");
        holder.set("{order:7}", "mine");
        JsonNode quick = rename("{shop:1}:order:<o>", "--heat", "off", "--format", "json")
                .expect(0)
                .json();
        long sized = keysSized();
        JsonNode walked = rename("{shop:<s>}:order:<o>", "--heat", "off", "--format", "json")
                .expect(0)
                .json();
        holder.unlink("{order:7}");

        assertThat(sized).isLessThan(KEYS / 3);
        assertThat(quick.get("sampled").asBoolean()).isTrue();
        assertThat(walked.get("sampled").asBoolean()).isFalse();
        assertThat(quick.at("/renames/0/keys").asInt()).isEqualTo(ORDERS);
        assertThat(quick.at("/collisions/names").asInt()).isEqualTo(1);
        assertThat(quick.at("/collisions/examples/0/exists").asBoolean()).isTrue();
        assertAlike(quick.get("shards"), walked.get("shards"));
    }

    @Test
    void aCalmMasterIsStillHeardForCrossSlotErrors() {
        Cancellation stop = new Cancellation();
        CompletableFuture<Boolean> traffic = Await.inBackground(() -> {
            try (Jedis client = cluster.connect(cluster.indexOf("{shop:1}"))) {
                while (!stop.isCancelled()) {
                    client.mget("{shop:1}:order:1", "{shop:1}:order:2");
                    stop.sleep(Duration.ofMillis(20));
                }
            }
            return true;
        });
        try {
            assertThat(rename("{shop:1}:order:<o>", "--heat-window", "1500ms")
                            .expect(0)
                            .flowed())
                    .contains("CROSSSLOT MGET on", "estimated from a sample");
        } finally {
            stop.cancel();
            traffic.join();
        }
    }

    @Test
    void aLibraryIsKnownByKeysInOtherSlots() {
        cluster.owner("queues").sadd("queues", "{mail}");
        cluster.owner("processes").sadd("processes", "worker");
        cluster.owner("{mail}").rpush("queue:{mail}", "job");

        assertThat(run("rename", "--from", "queue:{mail}", "--to", "queue:{post}", "--heat", "off")
                        .expect(0)
                        .flowed())
                .contains("Unsafe", "Sidekiq", "estimated from a sample");
    }

    @Test
    void aTimeLimitLeavesThePlanIncomplete() {
        Run.of(
                        "plan",
                        "rename",
                        "--from",
                        "{shop:1}:order:<o>",
                        "--to",
                        "{order:<o>}",
                        "--heat",
                        "off",
                        "--max-load",
                        1,
                        "--max-duration",
                        "1s",
                        "--cluster",
                        cluster.seed())
                .expect(4);
    }
}
