package dev.rkshard.scan.sample;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import java.util.List;
import java.util.Random;

/** More keys than a sample takes: sessions alike, documents of log-normal size, pages of two sizes, and a wide tag. */
final class MixedKeys {
    static final int KEYS = 120_000;

    private MixedKeys() {}

    static void load(TestCluster cluster) {
        Random random = new Random(16);
        cluster.load(KEYS, i -> switch (i % 10) {
            case 0 -> List.of("SET", "doc:" + i, "d".repeat((int) (150 * Math.exp(random.nextGaussian()))));
            case 1 -> List.of("SET", "page:" + i, "p".repeat(random.nextInt(10) == 0 ? 2000 : 100), "EX", 3600);
            case 2 -> List.of("SET", "{shop}:order:" + i, "o".repeat(400));
            default -> List.of("SET", "session:" + i, "s".repeat(30), "EX", 3600);
        });
    }

    /** As JSON and without traffic, unless the options say otherwise. */
    static Run triage(String seed, Object... options) {
        List<String> words = Run.words(options);
        return Run.of(
                "triage",
                "--cluster",
                seed,
                words,
                words.contains("--format") ? List.of() : List.of("--format", "json"),
                words.contains("--heat-window") ? List.of() : List.of("--heat", "off"));
    }

    /** One estimate in twenty is beyond its error, and next to none beyond twice that. */
    static void assertEstimates(JsonNode triage, JsonNode scan) {
        for (String pattern : List.of("doc:<id>", "page:<id>", "session:<id>")) {
            assertNear(
                    Nodes.one(triage.get("patterns"), "pattern", pattern),
                    Nodes.one(scan.get("patterns"), "pattern", pattern));
        }
        assertNear(Nodes.one(triage.get("tags"), "tag", "shop"), Nodes.one(scan.get("tags"), "tag", "shop"));
    }

    private static void assertNear(JsonNode estimate, JsonNode truth) {
        long bytes = truth.get("bytes").asLong();
        assertThat(estimate.get("sampledKeys").asLong())
                .isLessThan(truth.get("keys").asLong());
        assertThat(Math.abs(estimate.get("bytes").asLong() - bytes))
                .as("%s against %s", estimate, bytes)
                .isLessThanOrEqualTo(2 * estimate.get("bytesError").asLong() + bytes / 200);
    }
}
