package dev.rkshard.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rkshard.json.ReportJson;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SavedReportIT {
    @TempDir
    Path folder;

    private String report;

    @BeforeEach
    void scan() {
        TestCluster cluster = TestCluster.shared();
        cluster.load(3, i -> List.of("SET", "订单:" + i, "v"));
        report = cluster.scan().expect(0).out().strip();
    }

    private Run show(byte[] content) throws IOException {
        return Run.of("report", Files.write(folder.resolve("saved.json"), content), "--format", "json");
    }

    private String refusal(String content) throws IOException {
        return show(content.getBytes(UTF_8)).expect(2).err();
    }

    @Test
    void isCutShortWhereverItWasCut() throws IOException {
        byte[] whole = report.getBytes(UTF_8);
        Path file = folder.resolve("cut.json");
        // The first lines hold every kind of token.
        for (int length = 1; length < whole.length; length += length < 300 ? 1 : 41) {
            Files.deleteIfExists(file);
            Files.write(file, Arrays.copyOf(whole, length));
            assertThatThrownBy(() -> ReportJson.read(file), "cut at " + length)
                    .hasMessageContaining("cut.json is cut short");
        }
    }

    @Test
    void saysWhatElseAFileIs() throws IOException {
        assertThat(refusal("")).contains("is empty");
        assertThat(refusal("rkshard: 3 masters")).contains("not an rkshard report: it is not JSON");
        assertThat(refusal(report.replace("\"complete\": true", "\"complete\": yes")))
                .contains("not valid JSON at line 5");
        assertThat(refusal("[1]")).contains("not an rkshard report");
        assertThat(refusal("{\"name\": \"x\"}")).contains("not an rkshard report: it has no schemaVersion");
        assertThat(refusal("{\"schemaVersion\": 1, \"moves\": []}"))
                .contains("not an rkshard report: it has no findings");
        assertThat(refusal(report + report)).contains("more than one JSON document");
        assertThat(refusal("{\"a\":" + "[".repeat(100_000))).contains("nested too deeply");
        assertThat(Run.of("report", folder.resolve("absent.json")).expect(3).err())
                .contains("no such file");
    }

    @Test
    void namesANewerVersionWhateverItsFieldsHaveBecome() throws IOException {
        assertThat(refusal("{\"shards\": 7, \"schemaVersion\": 2}")).contains("newer rkshard", "version 2");
    }

    @Test
    void namesTheDamagedField() throws IOException {
        assertThat(refusal(report.replace("\"shards\"", "\"shreds\""))).contains("damaged report: shards is missing");
        assertThat(refusal(report.replace("\"status\": \"complete\"", "\"status\": \"fine\"")))
                .contains("shards[0].status");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE"})
    void readsWhatPowerShellRedirected(String charset) throws IOException {
        assertThat(show(("\uFEFF" + report.replace("\n", "\r\n")).getBytes(charset))
                        .expect(0)
                        .out()
                        .strip())
                .isEqualTo(report);
    }
}
