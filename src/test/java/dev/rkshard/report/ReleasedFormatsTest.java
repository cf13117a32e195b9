package dev.rkshard.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.rkshard.json.Json;
import dev.rkshard.report.plan.PlanFile;
import dev.rkshard.support.Run;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Files that a release wrote must open whole in every later one. They are never regenerated. */
class ReleasedFormatsTest {
    private static final Path RELEASED = Path.of("src/test/resources/released");
    private static final ObjectMapper PLAIN = new ObjectMapper();

    @Test
    void aVersionOneReportKeepsEveryField() throws IOException {
        Path file = RELEASED.resolve("report-v1.json");

        assertHolds(Run.of("report", file, "--format", "json").expect(0).json(), PLAIN.readTree(file.toFile()), "");
    }

    @Test
    void aVersionOneSplitPlanKeepsEveryField() throws IOException {
        Path file = RELEASED.resolve("split-plan-v1.json");

        assertHolds(PLAIN.readTree(Json.line(PlanFile.split(file))), PLAIN.readTree(file.toFile()), "");
    }

    /** Later releases may add fields. */
    private static void assertHolds(JsonNode actual, JsonNode stored, String path) {
        if (stored.isObject()) {
            stored.properties()
                    .forEach(field ->
                            assertHolds(actual.path(field.getKey()), field.getValue(), path + "/" + field.getKey()));
        } else if (stored.isArray()) {
            assertThat(actual.size()).as(path).isEqualTo(stored.size());
            IntStream.range(0, stored.size()).forEach(i -> assertHolds(actual.path(i), stored.get(i), path + "/" + i));
        } else if (stored.isDouble()) {
            assertThat(actual.asDouble()).as(path).isCloseTo(stored.asDouble(), withinPercentage(0.01));
        } else {
            assertThat(actual).as(path).isEqualTo(stored);
        }
    }
}
