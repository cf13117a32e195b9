package dev.rkshard.gate;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.rkshard.support.Program;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/** Runs the sample workflow's step as GitHub would. */
class WorkflowSampleIT {
    private final TestCluster cluster = TestCluster.shared();

    @TempDir
    Path folder;

    private Run step() throws IOException {
        JsonNode workflow = new ObjectMapper()
                .valueToTree(new Load(LoadSettings.builder().build())
                        .loadFromString(Files.readString(Path.of("samples/github-actions.yml"))));
        Map<String, String> environment = Map.of(
                "PATH",
                Program.LAUNCHER.getParent() + ":" + System.getenv("PATH"),
                "REDIS_CLUSTER",
                cluster.seed(),
                "REDISCLI_AUTH",
                "",
                "GITHUB_STEP_SUMMARY",
                folder.resolve("summary.md").toString());
        String script = "cd \"$0\"\n" + workflow.at("/jobs/scan/steps/1/run").asText();
        try (Program bash = Program.command(environment, "bash", "-eo", "pipefail", "-c", script, folder)) {
            return bash.finish();
        }
    }

    @Test
    void failsWithoutPublishingANameAndPassesOnceItsReportIsTheBaseline() throws IOException {
        String token = "9f8e7d6c5b4a39281706";
        cluster.owner("session:" + token).set("session:" + token, "x");
        Files.writeString(
                folder.resolve("rkshard.yaml"),
                Files.readString(Path.of("samples/rkshard.yaml")).replace("5s", "100ms"));

        Run first = step().expect(1);

        assertThat(List.of(
                        first.err(),
                        Files.readString(folder.resolve("summary.md")),
                        Files.readString(folder.resolve("report.json"))))
                .allSatisfy(published ->
                        assertThat(published).contains("missing-ttl").doesNotContain(token));
        Files.move(folder.resolve("report.json"), folder.resolve("rkshard-baseline.json"));
        step().expect(0);
    }
}
