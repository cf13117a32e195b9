package dev.rkshard.library;

import static dev.rkshard.library.Verdicts.SMALL_LIMITS;
import static dev.rkshard.library.Verdicts.assertNothingIsSplitOrRenamed;
import static dev.rkshard.library.Verdicts.problemAbout;
import static dev.rkshard.library.Verdicts.problems;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.base.Cancellation;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.ReportSchema;
import dev.rkshard.support.Run;
import dev.rkshard.support.Standalone;
import dev.rkshard.support.TestCluster;
import dev.rkshard.support.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import redis.clients.jedis.Jedis;

/** The layouts of libraries, written by hand, and of applications that resemble them. */
class LibrariesIT {
    private static final String CONFIG = """
            libraries:
              - name: Zorblax
                unit: belt
                keys:
                  - {pattern: 'belt:<name>:todo', type: list, cure: Ask quuxley for packers}
                  - 'belt:<name>:*'
                signs: 'belt:<name>:config'
                cure: Lower keepDone
            """;

    private final TestCluster cluster = TestCluster.shared();

    @TempDir
    Path folder;

    /** Each word is TYPE=NAME for a small key, or TYPE*NAME for one with 300 elements. */
    private void keys(String words) {
        for (String word : words.split(" +", -1)) {
            String[] parts = word.split("[=*]", 2);
            String name = parts[1].replace('~', ' ');
            int length = word.charAt(parts[0].length()) == '*' ? 300 : 1;
            cluster.load(length, i -> switch (parts[0]) {
                case "zset" -> List.of("ZADD", name, i, i);
                case "hash" -> List.of("HSET", name, i, i);
                case "list" -> List.of("RPUSH", name, i);
                case "set" -> List.of("SADD", name, i);
                case "stream" -> List.of("XADD", name, "*", "n", i);
                default -> List.of("APPEND", name, length == 1 ? "1" : "s".repeat(5000));
            });
        }
    }

    private void queue(String name) {
        keys("zset*Q:completed zset*Q:failed string=Q:id hash=Q:meta stream=Q:events".replace("Q", name));
        cluster.load(600, i -> List.of("HSET", name + ":" + i, "data", "d".repeat(3000)));
    }

    private JsonNode scan(Object... options) {
        return ReportSchema.check(cluster.scan(SMALL_LIMITS, options).expect(0).json());
    }

    @ParameterizedTest
    @CsvSource({"bull:{mail},{mail}", "{acme:jobs}:video,{acme:jobs}", "eu:prod:{pdf-7},{pdf-7}"})
    void anIdleQueueIsOneProblemThatLeadsTheVerdict(String name, String tag) {
        queue(name);
        JsonNode report = scan();

        assertThat(report.get("verdict").asText())
                .startsWith("1 problem")
                .contains(tag, "the BullMQ queue " + name, cluster.address(cluster.indexOf(name)));
        assertThat(problemAbout(report, name)).contains("removeOnComplete", "Keep the tag");
        assertThat(Nodes.texts(report.get("findings"), "code"))
                .contains("big-key", "wide-tag", "skewed-slot", "skewed-shard");
        assertNothingIsSplitOrRenamed(report);
    }

    @Test
    void aQueueThatFillsItsMasterIsOneProblemAndGetsNoTtl() {
        queue("bull:{mail}");
        cluster.load(6000, i -> List.of("HSET", "bull:{mail}:" + i, "data", "d".repeat(3000)));
        Jedis master = cluster.owner("{mail}");
        master.configSet("maxmemory", String.valueOf(Nodes.info(master, "used_memory") * 102 / 100));
        try {
            JsonNode report = scan();

            assertThat(Nodes.texts(report.get("findings"), "code")).contains("memory-pressure", "family-without-ttl");
            assertThat(problems(report)).hasSize(1);
            assertThat(problemAbout(report, "bull:{mail}")).contains("removeOnComplete");
            assertThat(report.get("findings").findValuesAsText("advice"))
                    .noneMatch(advice -> advice.matches("(?i).*(set|give).{0,20} a TTL.*"));
        } finally {
            master.configSet("maxmemory", "0");
        }
    }

    @Test
    void aBusyQueueIsOneProblemToo() {
        queue("bull:{mail}");
        try (Workload unused = Workload.of(cluster, 100, 2000, i -> List.of("INCR", "bull:{mail}:id"))) {
            JsonNode report =
                    scan("--heat", "monitor", "--heat-window", "1s", "--max-key-ops", 100, "--min-hot-ops", 100);

            assertThat(Nodes.texts(report.get("findings"), "code")).contains("hot-key");
            assertThat(problems(report)).hasSize(1);
            assertThat(problemAbout(report, "bull:{mail}")).contains("removeOnComplete", "addBulk");
            assertNothingIsSplitOrRenamed(report);
        }
    }

    @Test
    void eachQueueOfAStandaloneServerOrItsDumpIsAProblem() {
        try (Standalone server = new Standalone()) {
            server.client().select(3);
            for (String name : List.of("jobs:mail", "jobs:sms")) {
                server.load(300, i -> List.of("ZADD", name + ":completed", i, i));
                server.load(300, i -> List.of("RPUSH", name + ":wait", i));
                server.client().set(name + ":id", "1");
                server.client().hset(name + ":meta", "a", "1");
            }
            // More look-alikes than a scan keeps, and heavier.
            server.load(3000, i -> List.of("HSET", "user:" + i + ":meta", "bio", "b".repeat(200)));
            server.client().save();
            Path dump = Path.of(server.client().configGet("dir").get("dir"), "dump.rdb");

            for (Run scan : List.of(
                    server.scan(SMALL_LIMITS), Run.of("scan", "--rdb", dump, "--format", "json", SMALL_LIMITS))) {
                JsonNode report = scan.expect(0).json();
                assertThat(problems(report)).hasSize(2);
                assertThat(problemAbout(report, "BullMQ queue jobs:sms")).contains("removeOnComplete", "add workers");
                assertNothingIsSplitOrRenamed(report);
            }
            assertThat(Run.of("plan", "split", "jobs:sms:completed", "--db", 3, "--rdb", dump)
                            .flowed())
                    .contains("DO NOT SPLIT", "BullMQ queue jobs:sms");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            zset*bull:a:completed string=bull:a:id                            | to the Bull queue bull:a        | removeOnComplete
            zset*work:completed string=work:id                                | what looks like the Bull queue  | If it is your own
            list*queue:low set=queues string=stat:processed                   | to the Sidekiq queue low        | add workers
            zset*app:dead set=app:queues set=app:processes                    | to Sidekiq                      | dead_max_jobs
            list*queue:low set=queues                                         | what looks like the Sidekiq     | If it is your own
            list*resque:queue:a set=resque:queues string=resque:stat:processed | to the Resque queue a          | add workers
            list*x:emails set=x:_kombu.binding.emails                         | to the Celery queue emails      | add workers
            hash*unacked zset*unacked_index                                   | to Celery                       | countdown
            zset*rq:failed:high list*rq:queue:high                            | to the RQ queue high            | failure_ttl
            zset*asynq:{low}:completed zset*asynq:{low}:archived              | to the asynq queue low          | Retention
            hash*geo zset*redisson__timeout__set:{geo}                        | to the Redisson map cache geo   | setMaxSize
            hash*{geo} zset*redisson__timeout__set:{geo}                      | Redisson map cache {geo}        | setMaxSize
            set*spring:session:expirations:1700000040000                      | to the Spring Session namespace | no session for bots
            string*books::SimpleKey~[1,2]                                     | to Spring Cache                 | time-to-live
            string*a::b                                                       | what looks like Spring Cache    | If it is your own
            zset*shop_cache_:tag:people:entries                               | to Laravel                      | prune-stale-tags
            set*laravel:5f3a:standard_ref                                     | to Laravel                      | flush()
            """)
    void eachLibraryIsOneProblemWithItsCure(String layout, String owner, String cure) {
        keys(layout);
        JsonNode report = scan();

        assertThat(problems(report)).hasSize(1);
        assertThat(problemAbout(report, owner)).contains(cure);
        assertThat(report.findValues("command")).allMatch(JsonNode::isNull);
    }

    @Test
    void anApplicationsOwnKeysHaveNoOwner() {
        keys("list*queue:jobs zset*retry list*celery hash*a::b zset*orders:completed hash*prices hash*bull:market"
                + " hash*user:7:cart hash=user:7:meta string=user:7:id list=user:7:events");

        assertThat(scan().get("owners")).isEmpty();
    }

    @Test
    void plansAndInspectSayWhatWouldBreak() {
        queue("bull:{mail}");
        keys("list*bull:{mail}:wait");
        List<String> live = List.of("--cluster", cluster.seed());
        Path plan = folder.resolve("plan.json");

        assertThat(Run.of("plan", "split", "bull:{mail}:completed", "--no-scan", "--output", plan, live)
                        .expect(0)
                        .flowed())
                .contains("DO NOT SPLIT", "the BullMQ queue bull:{mail}", "removeOnComplete", "split begin");
        assertThat(Run.of("split", "begin", plan, "--yes", live).expect(0).err())
                .contains("BullMQ");
        assertThat(Run.of("plan", "split", "bull:{mail}:wait", "--no-scan", live)
                        .expect(0)
                        .flowed())
                .contains("add workers")
                .doesNotContain("LTRIM", "UNLINK");
        assertThat(Run.of(
                                "plan",
                                "rename",
                                "--from",
                                "bull:{mail}:<a>",
                                "--to",
                                "bull:{mail:<a>}",
                                "--heat",
                                "off",
                                live)
                        .expect(0)
                        .flowed())
                .contains("Unsafe", "the BullMQ queue bull:{mail}");
        cluster.load(12_000, i -> List.of("ZADD", "bull:{mail}:completed", i, i));
        assertThat(Run.of("inspect", "bull:{mail}:completed", live).expect(0).flowed())
                .contains("the BullMQ queue bull:{mail}", "removeOnComplete")
                .doesNotContain("split");
    }

    @Test
    void aConfigsLibrarySurvivesSavingAndItsWordsDoNotSurviveRedaction() throws IOException {
        keys("list*belt:wombat:todo hash=belt:wombat:config");
        queue("bull:{kumquat}");
        Path config = Files.writeString(folder.resolve("rkshard.yaml"), CONFIG);
        Path saved = folder.resolve("report.json");

        assertThat(problemAbout(scan("--config", config, "--output", saved), "the Zorblax belt wombat"))
                .contains("Ask quuxley for packers.");
        assertThat(Run.with(Map.of(), "key belt:wombat:todo", new Cancellation(), "shell", saved)
                        .expect(0)
                        .flowed())
                .containsPattern("Owner +the Zorblax belt wombat");
        assertThat(Run.of(
                                "plan",
                                "split",
                                "belt:wombat:todo",
                                "--no-scan",
                                "--config",
                                config,
                                "--cluster",
                                cluster.seed())
                        .flowed())
                .contains("Zorblax");
        assertThat(List.of(
                        cluster.scan(SMALL_LIMITS, "--config", config, "--redact"),
                        Run.of("report", saved, "--redact", "--format", "json")))
                .allSatisfy(run -> assertThat(run.expect(0).out())
                        .contains("BullMQ queue", "removeOnComplete", "Its cure is in the config file.")
                        .doesNotContainPattern("Zorblax|quuxley|keepDone|wombat|kumquat"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {name: A, keys: 'a:*'}                          | needs a name, keys and a cure
            {name: A, cure: B, keys: '*'}                   | fits every key
            {name: A, cure: B, unit: queue, keys: 'a:*'}    | write <name>
            {name: A, cure: B, keys: 'a:*', signs: '<name>'} | needs fixed text
            {name: A, cure: B, keys: '*a*b*c*d*'}           | at most 4 parts
            {name: A, cure: B, keys: {pattern: a, type: map}} | Unknown value 'map'
            """)
    void aFaultyEntryIsRefusedWithItsLine(String entry, String message) throws IOException {
        Path config = Files.writeString(folder.resolve("rkshard.yaml"), "libraries:\n  - " + entry);

        assertThat(cluster.scan("--config", config).expect(2).err().replaceAll("\\s+", " "))
                .contains("line 2", message);
    }

    @ParameterizedTest
    @CsvSource({
        "bull:{mail}:,bull:{mail}:wait,queue.clean",
        "asynq:{low}:t:,asynq:{low}:pending,Retention",
        "rq:job:,rq:queue:low,result_ttl"
    })
    void waitingJobsAreNotToldToRemoveFinishedOnes(String job, String list, String retention) {
        keys("string=bull:{mail}:id hash=bull:{mail}:meta");
        cluster.load(6000, i -> List.of("HSET", job + i, "data", "d".repeat(3000)));
        cluster.load(6000, i -> List.of("RPUSH", list, i));

        assertThat(cluster.scan().json().get("findings").toString())
                .contains("add workers")
                .doesNotContain(retention);
    }

    @Test
    void aSharedTagIsLaidToItsHeaviestQueue() {
        queue("{bull}:push");
        queue("{bull}:mail");
        cluster.load(3000, i -> List.of("HSET", "{bull}:mail:" + i, "data", "d".repeat(3000)));
        cluster.load(2000, i -> List.of("ZADD", "{bull}:push:completed", i, i));

        assertThat(scan().get("verdict").asText()).contains("the BullMQ queue {bull}:mail and 1 more queue");
    }

    @Test
    void commonWordsBesideAKeyProveNothing() {
        keys("string=user:id hash=user:meta stream=user:events hash*user:42");

        assertThat(problemAbout(scan(), "user:42")).contains("what looks like", "If it is your own");
    }
}
