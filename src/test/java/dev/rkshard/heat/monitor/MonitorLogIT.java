package dev.rkshard.heat.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.support.ReportSchema;
import dev.rkshard.support.TestCluster;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MonitorLogIT {
    private static final String CAPTURE = "OK\n"
            + IntStream.rangeClosed(0, 2000)
                    .mapToObj(i -> String.format(
                            Locale.ROOT,
                            "%d.%06d [0 [::1]:5930] \"SET\" \"{b}\\xff\\\"hot\" \"a] private-value\"\n",
                            1_700_000_000 + i / 1000,
                            i % 1000 * 1000))
                    .collect(Collectors.joining());

    private final TestCluster cluster = TestCluster.shared();

    @TempDir
    Path folder;

    @Test
    void aCaptureGivesTheSameRatesHoweverItWasSaved() throws IOException {
        cluster.owner("{a}").set("{a}", "1");
        Path zipped = folder.resolve("capture.gz");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(zipped))) {
            out.write(CAPTURE.getBytes(UTF_8));
        }
        Path windows =
                Files.writeString(folder.resolve("capture.txt"), (char) 0xfeff + CAPTURE.replace("\n", "\r\n\r\n"));

        for (Path file : List.of(zipped, windows)) {
            JsonNode report = ReportSchema.check(
                    cluster.scan("--monitor-log", file).expect(0).json());

            assertThat(report.at("/hotKeys/0/key").asText()).isEqualTo("{b}\\xff\"hot");
            assertThat(report.at("/hotKeys/0/writesPerSec").asDouble()).isEqualTo(1000.5);
            assertThat(report.at("/heat/sources/0/note").isNull()).isTrue();
            assertThat(report.at("/shards/1/opsPerSec").isNull())
                    .as("a shard that was not captured")
                    .isTrue();
            assertThat(report.get("verdict").asText())
                    .endsWith("Hot keys were not measured on " + cluster.address(2) + ".");
            assertThat(report.toString()).doesNotContain("private-value");
        }
    }

    @Test
    void oneCaptureUnderTwoNamesIsRefused() throws IOException {
        Path capture = Files.writeString(folder.resolve("capture.txt"), CAPTURE);
        Path link = Files.createSymbolicLink(folder.resolve("link.txt"), capture);

        assertThat(cluster.scan("--monitor-log", capture, "--monitor-log", link)
                        .expect(2)
                        .err())
                .contains("twice");
    }

    @Test
    void badCapturesNameTheirCause() throws IOException {
        Path cut = Files.writeString(folder.resolve("cut.txt"), CAPTURE + "1700000002.5 [0 lua] \"GE");

        assertThat(cluster.scan("--monitor-log", cut)
                        .expect(0)
                        .json()
                        .at("/heat/sources/0/note")
                        .asText())
                .isEqualTo("1 line could not be read");
        assertThat(cluster.scan("--monitor-log", Files.writeString(folder.resolve("other.txt"), "hello\n"))
                        .expect(2)
                        .err())
                .contains("other.txt holds no line of MONITOR output");
        assertThat(cluster.scan("--monitor-log", folder.resolve("absent"))
                        .expect(3)
                        .err())
                .contains("no such file");
    }
}
