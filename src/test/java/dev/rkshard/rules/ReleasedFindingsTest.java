package dev.rkshard.rules;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.json.Json;
import dev.rkshard.json.ReportJson;
import dev.rkshard.model.findings.Report;
import dev.rkshard.support.Nodes;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Baselines and accepted findings hold ids, so today's rules must give those that a release gave. */
class ReleasedFindingsTest {
    /** The demo's report under tight budgets, cut down to its heaviest rows. */
    private static final Path RELEASED = Path.of("src/test/resources/released/gated-report-v1.json");

    @Test
    void theSameSurveyGetsTheSameIdsAndCauses() {
        Report released = ReportJson.read(RELEASED);

        assertThat(outline(Rules.judge(released.survey()))).isNotEmpty().containsAll(outline(released));
    }

    @Test
    void aFindingIsWrittenAsItWasRead() throws IOException {
        StringWriter written = new StringWriter();
        ReportJson.write(ReportJson.read(RELEASED), written);

        for (String list : List.of("findings", "bigKeys", "hotKeys", "tags", "budgets")) {
            List<JsonNode> before =
                    Nodes.list(Json.MAPPER.readTree(RELEASED.toFile()).get(list));
            List<JsonNode> after =
                    Nodes.list(Json.MAPPER.readTree(written.toString()).get(list));
            after.forEach(row -> row.properties()
                    .removeIf(
                            field -> field.getValue().isNull() && !before.get(0).has(field.getKey())));
            assertThat(after).isNotEmpty().isEqualTo(before);
        }
    }

    private static List<String> outline(Report report) {
        return report.findings().stream()
                .map(finding -> finding.id() + " " + finding.subject() + " " + finding.causedBy())
                .toList();
    }
}
