package dev.rkshard.cli.shell;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.support.Program;
import dev.rkshard.support.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("extra")
class ShellTerminalIT {
    private static final String CTRL_C = "\003";
    private static final String CTRL_D = "\004";
    private static final String UP = "\033OA";

    private final TestCluster cluster = TestCluster.shared();

    @TempDir
    Path home;

    @Test
    void tabCompletesCommandsOptionsAndTheReportsNames() throws IOException {
        cluster.load(12, i -> List.of("SET", "order:{shop:1}:" + i, "v"));
        cluster.load(1, i -> List.of("SET", "it's \"odd\"!!\n订单", "v"));
        try (PseudoTerminal shell = new PseudoTerminal(home, "shell", "--cluster", cluster.seed())) {
            shell.atPrompt().type("sca\t--heat of\t--max-lo\t100\r").await("13 keys");
            shell.atPrompt()
                    .type("key it\t\r")
                    .await("Key       it's \"odd\"!!\\x0a订单")
                    .await("string");
            shell.atPrompt().type("key 'it\t\r").await("Type      string");
            shell.atPrompt().type("tag sh\t\r").await("Example   order:{shop:1}:");
            shell.atPrompt().type("pattern or\t\r").await("Too big   0 keys");
            shell.atPrompt().type("save ~/saved.json\r").await("Saved");
            shell.atPrompt().type("open " + home + "/sav\t\r").await("13 keys");
            shell.atPrompt()
                    .type("\033[200~rkshard slot \\\n  foo\nslot bar\033[201~\r")
                    .await("12182")
                    .await("5061");
            shell.atPrompt().type("slot foo\rslot bar\r").await("12182").await("5061");
            shell.atPrompt().type(CTRL_D);
            assertThat(shell.exitCode()).isZero();
            assertThat(shell.settings()).contains("speed 38400", " icanon", " echo ");
        }
    }

    @Test
    void ctrlCStopsTheCommandAndNotTheShell() throws IOException {
        try (PseudoTerminal shell = new PseudoTerminal(home, "shell", "--cluster", cluster.seed())) {
            shell.atPrompt().type("half a li").await("half a li").type(CTRL_C);
            shell.atPrompt()
                    .type("scan --heat-window 10m\r")
                    .await("Sampling traffic")
                    .type(CTRL_C);
            shell.atPrompt()
                    .type("watch\r")
                    .await("\033[?1049h")
                    .await(cluster.seed())
                    .type(CTRL_C)
                    .await("\033[?1049l");
            shell.atPrompt()
                    .type("connect --cluster " + cluster.seed() + " --askpass\r")
                    .await("Password: ")
                    .type(CTRL_C)
                    .await("Interrupted");
            shell.atPrompt().type("bogus\r").await("Unknown command");
            shell.atPrompt().type("scan --heat off\r").await("There are no keys");
            shell.atPrompt();
            Program.signal(shell.pid(), "TERM");
            assertThat(shell.exitCode()).isEqualTo(143);
            assertThat(shell.settings()).contains("speed 38400", " icanon", " echo ");
        }
    }

    @Test
    void historyPersistsAndHoldsNoPassword() throws IOException {
        cluster.forEachMaster(node -> node.aclSetUser("ops", "on", ">s3cret", ">unseen", "~*", "+@all"));
        String connect = "connect --cluster " + cluster.seed() + " --user ops ";
        try (PseudoTerminal shell = new PseudoTerminal(home, "shell")) {
            shell.atPrompt().type(connect + "--password s3cret\r").await("Unknown option");
            shell.atPrompt().type("s3cret\r").await("Unknown command");
            shell.atPrompt().type(connect + "-a s3cret\r").await("Connected");
            shell.atPrompt().type(CTRL_D).exitCode();

            Path history = home.resolve(".rkshard_history");
            assertThat(Files.readAllLines(history)).containsExactly(connect + "--askpass");
            assertThat(Files.getPosixFilePermissions(history)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
            try (PseudoTerminal next = new PseudoTerminal(home, "shell")) {
                next.atPrompt()
                        .type(UP + "\r")
                        .await("Password: ")
                        .type("unseen\r")
                        .await("Connected");
                assertThat(next.shown()).doesNotContain("unseen");
            }
        } finally {
            cluster.forEachMaster(node -> node.aclDelUser("ops"));
        }
    }
}
