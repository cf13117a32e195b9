package dev.rkshard.redact;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.json.ReportJson;
import dev.rkshard.model.findings.Finding;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.keys.KeyFilter;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.limits.Budget;
import dev.rkshard.model.survey.Keyspace;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.rules.Rules;
import dev.rkshard.support.Await;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

/** What --redact lets through, on a cluster whose names are full of secrets and which breaks most rules. */
class RedactIT {
    private static final List<String> SECRETS = List.of(
            "alice",
            "wonder.example",
            "globex",
            "initech",
            "hunter",
            "ak_live",
            "Zq8xT3vB9",
            "550e8400",
            "987654321",
            "87654322",
            "张三");
    private static final String HOT = "reset:alice@wonder.example";
    private static final List<String> LIMITS =
            List.of("--max-hash-fields", "1", "--min-skew-bytes", "1kb", "--max-key-ops", "5");

    @TempDir
    Path folder;

    private final TestCluster cluster = TestCluster.shared();

    @BeforeEach
    void load() {
        List<String> big = List.of(
                "cart:987654321",
                "cart:87654322",
                "apikey:ak_live_Zq8xT3vB9mK2",
                "user:hunter:profile",
                "user:张三",
                "session:550e8400-e29b-41d4-a716-446655440000",
                "blob:" + "hunter:".repeat(300));
        cluster.load(big.size(), i -> List.of("HSET", big.get(i), "a", 1, "b", 2));
        cluster.load(8, i -> List.of("HSET", "tenant:initech:feed:" + i, "a", 1, "b", 2));
        cluster.load(600, i -> List.of("SET", "{globex}:order:" + i, "v".repeat(200)));
        cluster.load(40, i -> List.of("SET", "stock:{hunter}:reserved:{shard-" + i + "}", 1));
        cluster.owner(HOT).set(HOT, "1");
    }

    private static void assertNoSecretIn(String output) {
        assertThat(output).doesNotContain(SECRETS);
    }

    @Test
    void noSecretSurvivesInAnyOutput() throws IOException {
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Boolean> traffic = Await.inBackground(() -> {
            try (Jedis client = cluster.connect(cluster.indexOf(HOT))) {
                while (!done.get()) {
                    client.mget(HOT, "{" + HOT + "}:initech");
                    Await.pause(Duration.ofMillis(2));
                }
            }
            return true;
        });
        Run run;
        try {
            run = cluster.scan(
                            LIMITS,
                            "--redact",
                            "--heat",
                            "monitor",
                            "--heat-window",
                            "1s",
                            "--top",
                            "50",
                            "--fail-on",
                            "warning",
                            "--keys-csv",
                            folder.resolve("keys.csv"),
                            Stream.of("txt", "md", "html")
                                    .map(type -> "--output=" + folder.resolve("report." + type))
                                    .toList())
                    .expect(1);
        } finally {
            done.set(true);
            traffic.join();
        }

        assertThat(run.err()).contains("Hottest keys", "reset:#");
        assertThat(run.json().at("/heat/boundaries")).isNotEmpty();
        assertThat(Nodes.texts(run.json().get("findings"), "code"))
                .contains("big-key", "hot-key", "wide-tag", "ignored-tag", "skewed-slot", "skewed-shard");
        assertNoSecretIn(run.out() + run.err());
        for (String file : List.of("report.txt", "report.md", "report.html", "keys.csv")) {
            assertNoSecretIn(Files.readString(folder.resolve(file)));
        }
        List<String> keys = Files.readAllLines(folder.resolve("keys.csv")).stream()
                .skip(1)
                .map(row -> row.split(",", -1)[0])
                .toList();
        assertThat(keys)
                .hasSize(656)
                .doesNotHaveDuplicates()
                .anyMatch(key -> key.startsWith(Nodes.texts(run.json().get("bigKeys"), "key").stream()
                        .filter(name -> name.startsWith("cart:"))
                        .findFirst()
                        .orElseThrow()));
    }

    @Test
    void aSavedReportKeepsItsFindingsFamiliesAndFigures() {
        Path saved = folder.resolve("plain.json");
        JsonNode plain = cluster.scan(LIMITS, "-o", saved).expect(0).json();

        Run run = Run.of("report", saved, "--redact", "--format", "json").expect(0);

        JsonNode redacted = run.json();
        assertNoSecretIn(run.out());
        assertThat(redacted.get("redacted").asBoolean()).isTrue();
        for (String field : List.of("id", "causedBy", "severity", "value", "unit", "keys")) {
            assertThat(Nodes.texts(redacted.get("findings"), field))
                    .isEqualTo(Nodes.texts(plain.get("findings"), field));
        }
        assertThat(Nodes.texts(redacted.get("findings"), "id"))
                .isEqualTo(Nodes.texts(cluster.scan(LIMITS, "--redact").json().get("findings"), "id"));
        assertThat(Nodes.texts(redacted.get("findings"), "advice"))
                .noneMatch(advice -> advice.contains("was made from"));
        assertThat(Nodes.texts(redacted.get("bigKeys"), "key"))
                .hasSize(plain.get("bigKeys").size())
                .doesNotHaveDuplicates();
        String tag = Nodes.one(redacted.get("findings"), "code", "wide-tag")
                .get("subject")
                .asText();
        assertThat(Nodes.texts(redacted.get("patterns"), "pattern"))
                .contains("cart:<id>", "session:<id>", "{" + tag + "}:order:<id>");
        assertThat(redacted.get("slots")).isEqualTo(plain.get("slots"));
    }

    @Test
    void whatPeopleAndServersWroteIsRedactedToo() throws IOException {
        Path saved = folder.resolve("plain.json");
        cluster.scan(LIMITS, "--match", "*globex*", "-o", saved).expect(0);
        Survey scanned = ReportJson.read(saved).survey();
        Keyspace keys = scanned.keyspace();
        KeyName worst = KeyName.utf8("user:alice:987654321");
        Budget.Usage usage = new Budget.Usage(
                new Budget(new KeyFilter("user:alice:*"), 1L, 1L, 1L, true),
                1,
                9L,
                1,
                worst,
                9L,
                1,
                worst,
                9L,
                1L,
                worst,
                0);
        Report judged = Rules.judge(new Survey(
                scanned.startedAt(),
                1,
                scanned.source(),
                scanned.scope(),
                scanned.limits(),
                List.of("ERR unknown command, with args beginning with: 'USAGE' 'hunter'"),
                List.of("Skipped " + HOT + ", 987654321 and user.alice:1001."),
                scanned.shards(),
                scanned.heat(),
                new Keyspace(
                        keys.bigKeys(),
                        keys.hotKeys(),
                        keys.tags(),
                        keys.patterns(),
                        0,
                        keys.tagFamilies(),
                        List.of(usage),
                        keys.slots(),
                        List.of())));
        Report report = new Report(
                judged.verdict(),
                "{globex} cannot be spread.",
                false,
                List.of(),
                judged.findings().stream()
                        .map(finding -> finding.withAccepted("Globex needs cart 87654322 until May, says " + HOT))
                        .toList(),
                judged.survey());

        Report redacted = new Redactor(List.of()).report(report);

        StringWriter json = new StringWriter();
        ReportJson.write(redacted, json);
        assertNoSecretIn(json.toString().replace("Globex", "globex"));
        assertThat(redacted.findings().stream()
                        .filter(finding -> finding.subject().toString().matches("user:#\\w+:\\*"))
                        .map(Finding::id))
                .hasSize(4)
                .doesNotHaveDuplicates();
        assertThat(redacted.findings()).allSatisfy(finding -> assertThat(finding.accepted())
                .matches("#\\w+ needs cart #\\w+ until May, says reset:#\\w+"));
    }

    @Test
    void theGateGivesAwayNothingOfAPlainBaseline() {
        Path baseline = folder.resolve("plain.json");
        cluster.scan(LIMITS, "--match", "*initech*", "-o", baseline).expect(0);
        cluster.load(8, i -> List.of("HSET", "tenant:initech:feed:hunter" + i, "a", 1, "b", 2, "c", 3));
        cluster.load(8, i -> List.of("HSET", "tenant:initech:feed:" + i, "c", 3));

        Run worse = cluster.scan(LIMITS, "--match", "*initech*", "--baseline", baseline, "--redact")
                .expect(1);
        Run otherScope = cluster.scan(LIMITS, "--match", "*globex*", "--baseline", baseline, "--redact")
                .expect(2);

        assertNoSecretIn(worse.out() + worse.err() + otherScope.out() + otherScope.err());
    }

    @Test
    void aFindingThatTheRulesNoLongerMakeStillGates() throws IOException {
        Path saved = folder.resolve("plain.json");
        cluster.scan("--max-hash-fields", "1", "-o", saved).expect(0);
        Files.writeString(
                saved, Files.readString(saved).replace("\"max-hash-fields\": 1,", "\"max-hash-fields\": 100,"));

        Run run = Run.of("report", saved, "--redact", "--fail-on", "warning").expect(1);

        assertThat(run.flowed()).containsPattern("cart:#\\w+ is at 2 elements, against a limit of 1.");
        assertNoSecretIn(run.out() + run.err());
    }

    @Test
    void anIdCannotTellKeysOfOneSlotApartYetEachHasItsOwn() {
        int slot = KeyName.utf8("pin:0").slot();
        List<String> twins = IntStream.iterate(0, i -> i + 1)
                .mapToObj(i -> "pin:" + i)
                .filter(name -> KeyName.utf8(name).slot() == slot)
                .limit(2)
                .toList();
        Supplier<List<String>> ids = () -> Nodes.texts(
                cluster.scan("--max-hash-fields", "1", "--match", "pin:*")
                        .json()
                        .get("findings"),
                "id");
        Jedis owner = cluster.owner("pin:0");

        owner.hset(twins.get(0), Map.of("a", "1", "b", "2"));
        List<String> first = ids.get();
        owner.hset(twins.get(1), Map.of("a", "1", "b", "2"));
        List<String> both = ids.get();
        owner.unlink(twins.get(0));

        assertThat(ids.get()).hasSize(1).isEqualTo(first);
        assertThat(both).hasSize(2).doesNotHaveDuplicates().containsAll(first);
    }
}
