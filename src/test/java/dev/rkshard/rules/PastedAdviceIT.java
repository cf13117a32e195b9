package dev.rkshard.rules;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.base.Cancellation;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands that advice ends in work as they are, also where traffic came from a capture. */
class PastedAdviceIT {
    private static final int LAST_OF_FIRST_SHARD = 5460;
    private static final int LAST_OF_SECOND_SHARD = 10_922;

    @TempDir
    Path folder;

    /** Keys of up to this slot, those of the first shard five times as often. */
    private Path capture(int lastSlot) throws IOException {
        IntFunction<String> key = i -> "user:" + i % 3000;
        return Files.write(
                folder.resolve("busy hour.log"),
                IntStream.range(0, 15_000)
                        .filter(i -> KeyName.utf8(key.apply(i)).slot() <= (i < 3000 ? lastSlot : LAST_OF_FIRST_SHARD))
                        .mapToObj(i -> String.format(
                                Locale.ROOT, "1700000000.%06d [0 10.0.0.5:1] \"GET\" \"%s\"", i * 60, key.apply(i)))
                        .toList());
    }

    private static List<String> pasted(Run scan) {
        JsonNode findings = scan.expect(0).json().get("findings");
        assertThat(Nodes.texts(findings, "code")).contains("skewed-shard");
        List<String> commands = Nodes.list(findings).stream()
                .filter(finding -> finding.hasNonNull("command"))
                .map(finding -> finding.get("command").asText())
                .toList();
        commands.forEach(
                command -> Run.with(Map.of(), command.replaceFirst("^rkshard ", ""), new Cancellation(), "shell")
                        .expect(0));
        return commands;
    }

    private static Run scanDumps(Path capture) {
        return Run.of("scan", "--rdb", "samples/rdb", "--monitor-log", capture, "--format", "json");
    }

    @Test
    void afterAScanOfDumps() throws IOException {
        Path capture = capture(Integer.MAX_VALUE);

        assertThat(pasted(scanDumps(capture)))
                .anyMatch(command -> command.contains("plan slots --by requests"))
                .allMatch(command -> command.endsWith("--monitor-log '" + capture + "'"));
    }

    @Test
    void afterALiveScan() throws IOException {
        TestCluster cluster = TestCluster.shared();
        cluster.load(3000, i -> List.of("SET", "user:" + i, "v"));

        assertThat(pasted(cluster.scan("--monitor-log", capture(Integer.MAX_VALUE))))
                .anyMatch(command -> command.contains("plan slots --by requests"));
    }

    @Test
    void whenAShardWasNotCaptured() throws IOException {
        assertThat(pasted(scanDumps(capture(LAST_OF_SECOND_SHARD))))
                .noneMatch(command -> command.contains("plan slots --by requests"));
    }
}
