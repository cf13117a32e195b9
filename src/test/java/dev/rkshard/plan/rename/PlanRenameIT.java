package dev.rkshard.plan.rename;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.base.Cancellation;
import dev.rkshard.support.Await;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

class PlanRenameIT {
    private static final int ORDERS = 6000;

    private final TestCluster cluster = TestCluster.shared();

    @TempDir
    Path folder;

    private Run rename(String to, Object... more) {
        return Run.of(
                "plan",
                "rename",
                "--from",
                "{shop:<s>}:order:<o>",
                "--to",
                to,
                "--cluster",
                cluster.seed(),
                "--max-load",
                "100",
                more);
    }

    private void load(IntFunction<String> orderName) {
        cluster.load(ORDERS, i -> List.of("SET", orderName.apply(i), "v".repeat(i % 60)));
        cluster.load(1000, i -> List.of("SET", "user:" + i, "v"));
    }

    private static String oldName(int order) {
        return "{shop:" + (order % 10 == 0 ? 2 : 1) + "}:order:" + order;
    }

    private static String newName(String template, int order) {
        CRC32 checksum = new CRC32();
        checksum.update(String.valueOf(order).getBytes(UTF_8));
        return template.replace("<s>", order % 10 == 0 ? "2" : "1")
                .replace("<o>", String.valueOf(order))
                .replace("<o%8>", String.valueOf(checksum.getValue() % 8));
    }

    @ParameterizedTest
    @ValueSource(strings = {"{shop:<s>:<o>}:order", "{shop:<s>:<o%8>}:a-much-longer-name-for-the-order:<o>"})
    void renamedKeysLandAsPredicted(String template) {
        load(PlanRenameIT::oldName);
        JsonNode plan =
                rename(template, "--heat", "off", "--format", "json").expect(0).json();

        cluster.forEachMaster(Jedis::flushAll);
        load(order -> newName(template, order));

        JsonNode shards = cluster.scan().expect(0).json().get("shards");
        assertThat(plan.get("shards")).hasSize(3);
        for (JsonNode master : plan.get("shards")) {
            assertThat(Nodes.one(shards, "shard", master.get("shard").asText())
                            .get("bytes")
                            .asLong())
                    .isCloseTo(master.get("bytesAfter").asLong(), withinPercentage(10));
        }
        assertThat(plan.at("/renames/0/keys").asInt()).isEqualTo(ORDERS);
        assertThat(plan.at("/collisions/names").asInt()).isZero();
        assertThat(plan.get("crossSlot").isNull()).isTrue();
    }

    @Test
    void namesThatHelpNothingAreCalledOut() {
        load(order -> "order:" + order);
        List<Object> plan = List.of("plan", "rename", "--cluster", cluster.seed(), "--heat", "off", "--from");

        assertThat(Run.of(plan, "order:<o>", "--to", "{orders}:<o>").expect(0).flowed())
                .contains("less even");
        assertThat(Run.of(plan, "order:<o>", "--to", "{order:<o>}:{<o%4>}")
                        .expect(0)
                        .flowed())
                .contains("No key changes slot");
    }

    @Test
    void aNameThatIsTakenIsReported() {
        load(PlanRenameIT::oldName);
        cluster.owner("{shop:1:7}:order").set("{shop:1:7}:order", "mine");

        assertThat(rename("{shop:<s>:<o>}:order", "--heat", "off").expect(0).flowed())
                .contains(
                        "Unsafe: 1 name would collide",
                        "{shop:1:7}:order exists already",
                        "Not checked: no request for these keys was seen");
    }

    @Test
    void operationsThatWouldFailAreNamedAndDoFail() {
        load(PlanRenameIT::oldName);
        Cancellation stop = new Cancellation();
        CompletableFuture<Boolean> traffic = Await.inBackground(() -> drive(stop));
        Run run;
        try {
            run = rename(
                    "{shop:<s>:<o>}:order",
                    "--from",
                    "{shop:<s>}:items:<o>",
                    "--to",
                    "{shop:<s>:<o>}:items",
                    "--heat",
                    "monitor",
                    "--heat-window",
                    "1500ms",
                    "--format",
                    "json",
                    "-o",
                    folder.resolve("plan.txt"));
        } finally {
            stop.cancel();
            traffic.join();
        }

        JsonNode plan = run.expect(0).json();
        // An order and its items stay together, so the script on those is not among them.
        assertThat(Nodes.texts(plan.at("/crossSlot/broken"), "operation")).containsExactlyInAnyOrder("multi", "mget");
        assertThat(plan.at("/crossSlot/sampledRequests").asInt()).isPositive();
        assertThat(plan.at("/requests/after/heaviestSlotLoad").asDouble())
                .isLessThan(0.6 * plan.at("/requests/before/heaviestSlotLoad").asDouble());
        assertThat(plan.at("/requests/after/mean").asDouble())
                .isCloseTo(plan.at("/requests/before/mean").asDouble(), withinPercentage(0.1));
        assertThat(folder.resolve("plan.txt"))
                .content()
                .contains("CROSSSLOT MULTI on", "CROSSSLOT MGET on", "The check saw");
        for (JsonNode kind : plan.at("/crossSlot/broken")) {
            String[] keys = Nodes.texts(kind.get("example"), "newKey").toArray(String[]::new);
            assertThatThrownBy(() -> cluster.owner(keys[0]).mget(keys)).hasMessageContaining("CROSSSLOT");
        }
    }

    private boolean drive(Cancellation stop) {
        try (Jedis client = cluster.connect(cluster.indexOf("{shop:1}"))) {
            for (int i = 0; stop.sleep(Duration.ofMillis(2)); i++) {
                String order = "{shop:1}:order:" + i;
                client.eval("return redis.call('exists', KEYS[1], KEYS[2])", 2, order, "{shop:1}:items:" + i);
                client.mget(order, "{shop:1}:order:" + (i + 1));
                try (redis.clients.jedis.Transaction transaction = client.multi()) {
                    transaction.get(order);
                    transaction.get("{shop:1}:total");
                    transaction.exec();
                }
            }
        }
        return true;
    }
}
