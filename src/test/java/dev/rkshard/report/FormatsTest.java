package dev.rkshard.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.rkshard.json.Json;
import dev.rkshard.support.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FormatsTest {
    @TempDir
    static Path folder;

    private static Path report;

    @BeforeAll
    static void scan() {
        report = folder.resolve("report.json");
        Run.of("scan", "--rdb", "samples/rdb", "--nodes", "samples/rdb/nodes.txt", "-o", report)
                .expect(0);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "report REPORT --verbose",
                "diff REPORT REPORT",
                "plan slots REPORT",
                "plan cluster REPORT --memory 16MiB",
                "plan split cart:1001 --rdb samples/rdb",
                "plan rename --from cart:<id> --to {cart}:<id> --rdb samples/rdb",
                "slot a{b}{c} d"
            })
    void textAndMarkdownSayTheSame(String line) throws IOException {
        Path markdown = folder.resolve("same.md");

        String text = Run.of(List.of(line.replace("REPORT", report.toString()).split(" ", -1)), "-o", markdown)
                .expect(0)
                .out();

        assertThat(lettersAndDigits(Files.readString(markdown).replace("```sh", "")))
                .isNotEmpty()
                .isEqualTo(lettersAndDigits(text));
    }

    private static String lettersAndDigits(String text) {
        return text.replaceAll("[^\\p{L}\\d]", "");
    }

    @Test
    void aCommandOffersOnlyTheFormatsThatItWrites() {
        Path html = folder.resolve("plan.html");

        assertThat(Run.of("report", "--help").out()).contains("--format=text|json|markdown|html");
        assertThat(Run.of("plan", "slots", "--help").out()).contains("--format=text|json|markdown ");
        assertThat(Run.of("plan", "slots", report, "--format", "html").expect(2).err())
                .contains("text|json|markdown,");
        assertThat(Run.of("plan", "slots", report, "-o", html).expect(2).err()).contains(".txt, .json, .md.");
        assertThat(html).doesNotExist();
        assertThat(Run.of("slot", "a", "--format", "JSON").expect(0).out())
                .hasLineCount(1)
                .startsWith("{");
    }

    @Test
    void noNameEndsABlockOfCode() {
        assertThat(new MarkdownDocument().code(List.of("```", "a\n# b")).toString())
                .isEqualTo("````\n```\na\\x0a# b\n````\n");
    }

    @Test
    void sumsAreMarkedWhereTheirShardHasEstimates() throws IOException {
        JsonNode json = Json.MAPPER.readTree(report.toFile());
        json.get("shards").forEach(shard -> ((ObjectNode) shard.get("coverage")).put("estimatedBytes", 0));
        Path exact = Files.writeString(folder.resolve("exact.json"), json.toString());
        ((ObjectNode) json.at("/shards/0/coverage")).put("estimatedBytes", 1000);
        Path estimated = Files.writeString(folder.resolve("estimated.json"), json.toString());

        assertThat(Run.of("report", report).expect(0).out())
                .as("a dump's sizes are modelled")
                .contains("~23.2 MiB");
        assertThat(Run.of("report", exact).expect(0).out()).doesNotContain("~23.2 MiB");
        assertThat(Run.of("report", estimated, "--top", 20).expect(0).out())
                .containsPattern("2453 +shard-1.rdb.gz +[\\d,]+ +~23.2 MiB")
                .containsPattern("\\{shop:1} +50,000 +~23.2 MiB")
                .containsPattern(":order:<id> +50,000 +~23.2 MiB")
                .containsPattern("\\{sku-\\d+} +17 +1.7 KiB .* shard-2.rdb.gz");
    }
}
