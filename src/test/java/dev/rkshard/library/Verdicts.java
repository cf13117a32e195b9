package dev.rkshard.library;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.support.Nodes;
import java.util.List;

/** What these tests ask of a report. */
final class Verdicts {
    /** Low enough for a few hundred jobs to matter. */
    static final List<String> SMALL_LIMITS = List.of(
            "--max-zset-members",
            "100",
            "--max-hash-fields",
            "100",
            "--max-list-items",
            "100",
            "--max-set-members",
            "100",
            "--min-skew-bytes",
            "500k");

    private Verdicts() {}

    static List<JsonNode> problems(JsonNode report) {
        return Nodes.list(report.get("findings")).stream()
                .filter(finding -> !finding.get("severity").asText().equals("info") && !finding.hasNonNull("causedBy"))
                .toList();
    }

    /** The message and advice of the only problem that mentions this. */
    static String problemAbout(JsonNode report, String name) {
        List<String> found = problems(report).stream()
                .map(finding -> finding.get("message").asText() + " "
                        + finding.get("advice").asText())
                .filter(words -> words.contains(name))
                .toList();
        assertThat(found).as("%s", report.get("findings")).hasSize(1);
        return found.get(0);
    }

    static void assertNothingIsSplitOrRenamed(JsonNode report) {
        assertThat(report.get("findings").toString())
                .doesNotContainPattern("(?i)split|plan rename|pieces|buckets|LTRIM|ZREMRANGE");
        assertThat(report.findValues("suggestedShards")).isNotEmpty().allMatch(JsonNode::isNull);
    }
}
