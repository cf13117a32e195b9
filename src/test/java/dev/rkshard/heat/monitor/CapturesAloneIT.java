package dev.rkshard.heat.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.base.Cancellation;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.support.ReportSchema;
import dev.rkshard.support.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CapturesAloneIT {
    @TempDir
    Path folder;

    private Path low;
    private Path high;
    private Path hot;

    @BeforeEach
    void capture() throws IOException {
        low = capture("low.log", 0, 8192, 2000, i -> "user:" + i);
        high = capture("high.log", 8192, 16384, 2000, i -> "user:" + i);
        // {b} is in slot 3300.
        hot = capture("hot.log", 0, 8192, 30_000, i -> i % 10 == 0 ? "user:" + i : "stock:{b}:42");
    }

    /** A second of requests, as the node with these slots gets them. */
    private Path capture(String name, int firstSlot, int endSlot, int requests, IntFunction<String> key)
            throws IOException {
        String lines = IntStream.range(0, requests)
                .filter(i -> KeyName.utf8(key.apply(i)).slot() >= firstSlot
                        && KeyName.utf8(key.apply(i)).slot() < endSlot)
                .mapToObj(i -> String.format(
                        Locale.ROOT,
                        "1700000000.%06d [0 10.0.0.5:5930] \"SET\" \"%s\" \"private-value\"\n",
                        i * 1_000_000L / requests,
                        key.apply(i)))
                .collect(Collectors.joining());
        return Files.writeString(folder.resolve(name), lines);
    }

    private static Run scan(List<Path> captures, Object... options) {
        return Run.of(
                "scan", captures.stream().map(file -> "--monitor-log=" + file).toList(), options);
    }

    private static JsonNode json(List<Path> captures, Object... options) {
        return ReportSchema.check(
                scan(captures, "--format", "json", options).expect(0).json());
    }

    @Test
    void givesTrafficAndLeavesSizesUnknown() {
        JsonNode report = json(List.of(hot, high));

        assertThat(report.get("complete").asBoolean()).isFalse();
        assertThat(report.get("startedAt").asText()).isEqualTo("2023-11-14T22:13:20Z");
        assertThat(report.get("verdict").asText()).startsWith("TRAFFIC ONLY").contains("stock:{b}:42", "hot.log");
        assertThat(report.get("shards").findValuesAsText("slotRanges")).containsExactly("0-8191", "8192-16383");
        assertThat(report.at("/hotKeys/0/opsPerSec").asDouble()).isBetween(26_900.0, 27_100.0);
        assertThat(report.at("/tags/0/tag").asText()).isEqualTo("b");
        assertThat(report.get("patterns").findValuesAsText("pattern")).contains("user:<id>");
        assertThat(report.get("slots")).isNotEmpty();
        for (String part : List.of("totals", "shards", "hotKeys", "tags", "patterns", "slots")) {
            assertThat(report.get(part).findValues("bytes"))
                    .as(part)
                    .isNotEmpty()
                    .allMatch(JsonNode::isNull);
            assertThat(report.get(part).findValues("keys")).as(part).allMatch(JsonNode::isNull);
        }
        assertThat(report.get("findings").findValuesAsText("command"))
                .anyMatch(command -> command.contains("--cluster HOST:PORT"));
    }

    @Test
    void showsInEveryFormatAndInTheShell() {
        for (String format : List.of("text", "markdown", "html")) {
            assertThat(scan(List.of(hot, high), "--format", format).expect(0).out())
                    .contains("TRAFFIC ONLY", "stock:")
                    .doesNotContain("private-value", " 0 keys", " 0 B");
        }
        assertThat(scan(List.of(hot, high), "--redact").expect(0).out()).doesNotContain(":42");
        String script = String.join(
                "\n",
                "scan --monitor-log " + hot,
                "findings 1",
                "shard hot.log",
                "slot 3300",
                "tag {b}",
                "pattern user:*",
                "key stock:{b}:42");
        assertThat(Run.with(Map.of(), script, new Cancellation(), "shell")
                        .expect(0)
                        .flowed())
                .contains("Keys not measured", "Slots 0-8191")
                .doesNotContain(" 0 keys", " 0 B");
    }

    @Test
    void doesNotPassForALookAtTheKeys() {
        Path saved = folder.resolve("report.json");
        assertThat(scan(List.of(low, high), "--output", saved).expect(0).out()).doesNotContain("No problems");

        assertThat(scan(List.of(low, high), "--fail-on", "warning").expect(4).err())
                .contains("cannot pass");
        scan(List.of(hot, high), "--fail-on", "warning").expect(1);
        Run.of("report", saved, "--fail-on", "critical").expect(4);
        assertThat(scan(List.of(low), "--baseline", saved).expect(2).err()).contains("cannot be a baseline");
        assertThat(Run.of("plan", "slots", saved).expect(4).err()).contains("no key was read");
        Run.of("diff", saved, saved).expect(4);
        assertThat(scan(List.of(low), "--keys-csv", folder.resolve("keys.csv"))
                        .expect(2)
                        .err())
                .contains("--keys-csv");
        assertThat(scan(List.of(low), "--exact").expect(2).err()).contains("--exact");
    }

    @Test
    void shardsComeFromTheNodesOrElseFromTheSlotsInUse() throws IOException {
        Path nodes = Files.writeString(folder.resolve("nodes.txt"), """
                aa 10.0.0.1:7001@17001 master - 0 0 1 connected 0-8191
                bb 10.0.0.2:7001@17001 master - 0 0 2 connected 8192-16383
                """);
        JsonNode named = json(List.of(hot), "--nodes", nodes);
        assertThat(named.at("/hotKeys/0/shard").asText()).isEqualTo("10.0.0.1:7001");
        assertThat(named.at("/shards/1/opsPerSec").isNull()).isTrue();

        assertThat(json(List.of(hot)).get("notes").toString()).contains("No capture covers slots 8192-16383");
        assertThat(json(List.of(hot, high, low)).get("shards").findValuesAsText("shard"))
                .containsExactly("hot.log+low.log", "high.log");
        Path standalone = capture("all.log", 0, 16384, 2000, i -> "user:" + i);
        assertThat(json(List.of(standalone), "--slot", "0-99")
                        .at("/source/cluster")
                        .asBoolean())
                .isFalse();
    }
}
