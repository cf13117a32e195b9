package dev.rkshard.library;

import static dev.rkshard.library.Verdicts.SMALL_LIMITS;
import static dev.rkshard.library.Verdicts.assertNothingIsSplitOrRenamed;
import static dev.rkshard.library.Verdicts.problemAbout;
import static dev.rkshard.library.Verdicts.problems;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.support.Await;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Program;
import dev.rkshard.support.Standalone;
import dev.rkshard.support.TestCluster;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The catalogue against the libraries themselves, which scripts/fetch-libraries brings. */
@Tag("extra")
class RealLibrariesIT {
    private static final Path SOURCES = Path.of(".ci/libraries");
    private static final Path FETCHED = Path.of("target/libraries").toAbsolutePath();

    private static Program java(String file, String address) {
        return Program.command(
                Map.of(),
                Path.of(System.getProperty("java.home"), "bin", "java"),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                FETCHED + "/jars/*",
                SOURCES.resolve(file),
                address);
    }

    private static void bull(Object... arguments) {
        try (Program node = Program.command(
                Map.of("NODE_PATH", FETCHED + "/node_modules"), "node", SOURCES.resolve("bull.js"), arguments)) {
            node.finish().expect(0);
        }
    }

    private static void celery(Standalone server, String mode) {
        Program.runCommand("/usr/bin/python3", SOURCES.resolve("tasks.py"), server.address(), mode)
                .expect(0);
    }

    @ParameterizedTest
    @CsvSource({
        "bullmq,bull,{mail},BullMQ queue bull:{mail}",
        "bullmq,{acme},video,BullMQ queue {acme}:video",
        "bull,{jobs},thumbs,Bull queue {jobs}:thumbs"
    })
    void finishedJobsAreOneProblemThatTheAdviceCures(String library, String prefix, String queue, String owner) {
        TestCluster cluster = TestCluster.shared();
        bull(library, cluster.seed(), prefix, queue, "default");

        JsonNode report = cluster.scan(SMALL_LIMITS).expect(0).json();
        assertThat(report.get("verdict").asText()).startsWith("1 problem").contains("of the " + owner);
        assertThat(problemAbout(report, owner)).contains("removeOnComplete", "Keep the tag");
        assertNothingIsSplitOrRenamed(report);

        bull(library, cluster.seed(), prefix, queue, "cured");
        assertThat(problems(cluster.scan(SMALL_LIMITS).expect(0).json())).isEmpty();
    }

    @Test
    void redissonsMapsAndLock() {
        TestCluster cluster = TestCluster.shared();
        try (Program redisson = java("UseRedisson.java", cluster.seed())) {
            Await.until(
                    "Redisson is ready",
                    () -> redisson.outSoFar().contains("ready")
                            || !redisson.process().isAlive());
            JsonNode report = cluster.scan(
                            SMALL_LIMITS,
                            "--heat",
                            "monitor",
                            "--heat-window",
                            "2s",
                            "--max-key-ops",
                            50,
                            "--min-hot-ops",
                            50)
                    .expect(0)
                    .json();
            redisson.finish().expect(0);

            assertThat(problemAbout(report, "prices")).contains("the Redisson map cache prices", "setMaxSize");
            assertThat(problemAbout(report, "rates")).contains("the Redisson map cache {eu}:rates");
            assertThat(problemAbout(report, "checkout")).contains("the Redisson lock checkout");
            assertThat(report.get("findings").toString()).doesNotContain("bounded");
            assertNothingIsSplitOrRenamed(report);
        }
    }

    @Test
    void springsSessionsAndCache() {
        try (Standalone server = new Standalone();
                Program spring = java("UseSpring.java", server.address())) {
            spring.finish().expect(0);
            JsonNode report = server.scan(SMALL_LIMITS).expect(0).json();

            assertThat(problemAbout(report, "shop:web"))
                    .contains("the Spring Session namespace shop:web", "RedisSessionRepository");
            assertThat(problemAbout(report, "catalog::")).contains("belongs to Spring Cache", "entryTtl");
            // The advised repository and setting.
            assertThat(Nodes.texts(report.get("owners"), "name")).contains("spring:session");
            assertThat(problems(report)).hasSize(2);
            assertThat(server.client().ttl("catalog::SimpleKey []")).isEqualTo(-1);
            assertThat(server.client().ttl("expiring::SimpleKey []")).isPositive();
            assertNothingIsSplitOrRenamed(report);
        }
    }

    @Test
    void celerysBacklogAndResults() {
        try (Standalone server = new Standalone()) {
            List<Object> limits = List.of(SMALL_LIMITS, "--max-string-bytes", "10k");
            celery(server, "send");
            JsonNode waiting = server.scan(limits).expect(0).json();
            assertThat(problemAbout(waiting, "reports")).contains("the Celery queue reports", "add workers");
            assertNothingIsSplitOrRenamed(waiting);

            celery(server, "work");
            JsonNode done = server.scan(limits).expect(0).json();
            assertThat(problems(done)).hasSize(1);
            assertThat(problemAbout(done, "celery-task-meta-")).contains("belong to Celery", "ignore_result");

            server.client().flushAll();
            celery(server, "send-without-results");
            celery(server, "work-without-results");
            assertThat(problems(server.scan(limits).expect(0).json())).isEmpty();
        }
    }
}
