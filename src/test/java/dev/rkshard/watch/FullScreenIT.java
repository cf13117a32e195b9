package dev.rkshard.watch;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.rkshard.support.Await;
import dev.rkshard.support.Program;
import dev.rkshard.support.TestCluster;
import dev.rkshard.support.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The full-screen view and Ctrl-C, in a real terminal. */
@Tag("extra")
class FullScreenIT {
    @TempDir
    Path folder;

    private String tmux(Object... words) {
        return Program.runCommand("tmux", "-u", "-S", folder.resolve("tmux"), words)
                .expect(0)
                .out();
    }

    private void type(String line) {
        tmux("send-keys", line, "Enter");
    }

    private String awaitScreen(String text) {
        Await.until("the screen shows " + text, () -> tmux("capture-pane", "-p", "-J")
                .contains(text));
        return tmux("capture-pane", "-p", "-J");
    }

    @BeforeEach
    void openTerminal() {
        tmux(
                "-f",
                "/dev/null",
                "new-session",
                "-d",
                "-x",
                100,
                "-y",
                30,
                "-e",
                "RKSHARD_JAR=" + Program.JAR,
                "-e",
                "R=" + Program.LAUNCHER,
                "bash --norc");
    }

    @AfterEach
    void closeTerminal() {
        tmux("kill-server");
    }

    @Test
    void watchShowsTrafficAndQRestoresTheTerminal() {
        TestCluster cluster = TestCluster.shared();
        try (Workload load = Workload.of(cluster, 100, 1000, i -> List.of("INCR", "{购物车}:\033[2J"))) {
            type("before=$(stty -g); \"$R\" watch --cluster " + cluster.seed()
                    + " --heat-window 500ms; echo exit=$? same=$([ $before = $(stty -g) ] && echo 1)");

            assertThat(awaitScreen("{购物车}:\\x1b[2J")).contains(cluster.address(2), "History", "CPU");
            tmux("send-keys", "s");
            awaitScreen("sort: requests");
            tmux("send-keys", "v");
            assertThat(awaitScreen("Bytes/s")).contains("v commands", "INCR");
            tmux("send-keys", "q");

            assertThat(awaitScreen("exit=0")).contains("same=1").doesNotContain("History");
        }
    }

    @Test
    void aScanShowsProgressAndCtrlCLeavesAPartialReport() throws IOException {
        TestCluster cluster = TestCluster.shared();
        cluster.load(300_000, i -> List.of("SET", "key:" + i, i));
        Path file = folder.resolve("report.json");
        type("\"$R\" scan --cluster " + cluster.seed() + " --heat off --max-load 1 --output " + file + " >/dev/null");

        awaitScreen("/s, ETA ");
        tmux("send-keys", "C-c");
        awaitScreen("stopped early");
        type("echo exit=$?");

        awaitScreen("exit=130");
        assertThat(new ObjectMapper().readTree(file.toFile()).get("complete").asBoolean(true))
                .isFalse();
    }
}
