package dev.rkshard.scan.sample;

import static dev.rkshard.scan.sample.MixedKeys.triage;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.model.cluster.Address;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.support.Await;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Program;
import dev.rkshard.support.Relay;
import dev.rkshard.support.ReportSchema;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import dev.rkshard.support.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

/** A triage of one cluster that is too large to be read whole. */
@SuppressWarnings("NullAway.Init")
class TriageIT {
    private static TestCluster cluster;
    private static JsonNode scan;

    @TempDir
    static Path folder;

    private static Path saved;

    @BeforeAll
    static void start() {
        cluster = TestCluster.start(2, 0);
        MixedKeys.load(cluster);
        scan = cluster.scan("--output", folder.resolve("scan.json")).expect(0).json();
        saved = folder.resolve("triage.json");
        triage(cluster.seed(), "--output", saved).expect(0);
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void estimatesCarryTheirErrorAndSlotsTheirExactKeys() {
        long before = Nodes.info(cluster.node(0), "total_commands_processed");

        JsonNode report = ReportSchema.check(
                triage(cluster.seed(), "--min-skew-bytes", "1MiB").expect(0).json());

        assertThat(Nodes.info(cluster.node(0), "total_commands_processed") - before)
                .isLessThan(50_000);
        assertThat(report.get("complete").asBoolean(true)).isFalse();
        assertThat(report.get("gaps")).isEmpty();
        assertThat(report.at("/totals/keys").asInt()).isEqualTo(MixedKeys.KEYS);
        MixedKeys.assertEstimates(report, scan);
        int slot = KeyName.utf8("shop").slot();
        assertThat(Nodes.one(report.get("slots"), "slot", slot).get("keys"))
                .isEqualTo(Nodes.one(scan.get("slots"), "slot", slot).get("keys"));
        assertThat(Nodes.one(report.get("findings"), "code", "wide-tag")
                        .get("message")
                        .asText())
                .contains("{shop} pins about 1");
        assertThat(report.get("verdict").asText())
                .startsWith("Triage: ")
                .contains("cannot see a cold big key")
                .doesNotContain("INCOMPLETE");
    }

    @Test
    void everyFormatMarksEstimatesAndNoneSaysThatAllIsWell() {
        for (String format : List.of("text", "markdown", "html")) {
            String page = Run.of("report", saved, "--format", format, "--verbose")
                    .expect(0)
                    .out();

            assertThat(page)
                    .containsPattern("~[\\d,]+.*~[\\d.]+ MiB.*±")
                    .contains("rkshard scan --shard 127.0.0.1:")
                    .doesNotContain("No problems", "INCOMPLETE", "at least 120,000");
        }
        assertThat(Run.of("report", saved, "--redact").expect(0).out()).contains("triage of 2 masters");
    }

    @Test
    void whatNeedsEveryKeyRefusesIt() throws IOException {
        Path budgets = Files.writeString(
                folder.resolve("budgets.yaml"), "budgets:\n  - pattern: doc:*\n    max-bytes: 1MiB\n");
        Path whole = folder.resolve("scan.json");
        for (List<?> words : List.of(
                List.of("report", whole, "--baseline", saved),
                List.of("report", saved, "--baseline", whole),
                List.of("report", saved, "--fail-on", "warning"),
                List.of("diff", whole, saved),
                List.of("plan", "slots", saved),
                List.of("plan", "cluster", saved),
                List.of("triage", "--cluster", cluster.seed(), "--fail-on", "critical"),
                List.of("triage", "--cluster", cluster.seed(), "--config", budgets))) {
            Run run = Run.of(words).expect(2);

            assertThat(run.err()).as("%s", words).contains("triage", "sample");
            assertThat(run.out()).isEmpty();
        }
    }

    @Test
    void aColdBigKeyIsUnexplainedMemoryUntilTheSuggestedScanNamesIt() {
        Jedis owner = cluster.owner("archive");
        owner.setrange("archive", 24 << 20, "x");
        try {
            owner.slowlogReset();
            JsonNode report = triage(cluster.seed()).expect(0).json();
            JsonNode shard = Nodes.one(report.get("shards"), "shard", cluster.address(cluster.indexOf("archive")));
            JsonNode sample = shard.at("/coverage/sample");

            // If it was drawn by luck, it counts once.
            long drawn =
                    Nodes.where(report.get("bigKeys"), "key", "archive").isEmpty() ? 0 : cluster.trueBytes("archive");
            assertThat(sample.get("unexplainedBytes").asLong() + drawn)
                    .isCloseTo(cluster.trueBytes("archive"), org.assertj.core.data.Offset.offset(4L << 20));
            List<String> words = List.of(sample.get("scanCommand").asText().split(" ", -1));
            assertThat(Run.of(words.subList(1, words.size()), "--heat", "off", "--max-load", "100")
                            .expect(0)
                            .out())
                    .contains("big-key: archive");
        } finally {
            owner.del("archive");
        }
    }

    @Test
    void aHotKeyIsSizedAndTheSampleIsNotTakenForTraffic() {
        cluster.load(6000, i -> List.of("HSET", "cart:1", i, i));
        try (Workload load = Workload.of(cluster, 100, 3000, i -> List.of("HGET", "cart:1", i))) {
            JsonNode report = triage(cluster.seed(), "--heat-window", "1s", "--heat", "monitor")
                    .expect(0)
                    .json();

            assertThat(Nodes.texts(report.get("hotKeys"), "key")).containsExactly("cart:1");
            assertThat(report.at("/hotKeys/0/elements").asInt()).isEqualTo(6000);
            assertThat(Nodes.one(report.get("findings"), "code", "big-key")
                            .get("subject")
                            .asText())
                    .isEqualTo("cart:1");
            assertThat(Nodes.texts(report.get("costs"), "command")).isSubsetOf("HGET");
        } finally {
            cluster.owner("cart:1").del("cart:1");
        }
    }

    @Test
    void aSlowLinkGivesASmallerSampleThatSaysSo() {
        try (Relay relay = new Relay(Address.parse(cluster.seed())).delay(Duration.ofMillis(40))) {
            JsonNode report = triage(cluster.seed(), relay.mapping()).expect(0).json();

            assertThat(report.at("/shards/0/coverage/sample/keys").asInt()).isPositive();
            MixedKeys.assertEstimates(report, scan);
        }
    }

    @Test
    void aLongScanGivesAFirstVerdictAndNamesBigKeysAsItMeetsThem() {
        cluster.load(12, i -> List.of("SETRANGE", "blob:secret" + i, 3 << 20, "x"));
        try (Program program = Program.start(
                Map.of(),
                "scan",
                "--cluster",
                cluster.seed(),
                "--heat",
                "off",
                "--max-load",
                "2",
                "--redact",
                "--max-string-bytes",
                "300")) {
            Await.until("the last notice", () -> program.errSoFar().contains("more big keys"));

            assertThat(program.errSoFar())
                    .containsSubsequence("First verdict", "Triage: ", "ETA", "Big key on 127.0.0.1:")
                    .doesNotContainPattern("secret|(doc|page):\\d+\\b");
            assertThat(program.errSoFar().lines().filter(line -> line.startsWith("Big key on")))
                    .hasSize(10);
            assertThat(program.outSoFar()).isEmpty();
        } finally {
            cluster.load(12, i -> List.of("DEL", "blob:secret" + i));
        }
        assertThat(cluster.scan().expect(0).err()).doesNotContain("First verdict");
    }
}
