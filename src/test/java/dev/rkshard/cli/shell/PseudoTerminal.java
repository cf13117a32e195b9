package dev.rkshard.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rkshard.support.Await;
import dev.rkshard.support.Program;
import dev.rkshard.support.Run;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jline.terminal.Size;
import org.jline.terminal.impl.jni.JniTerminalProvider;
import org.jline.terminal.spi.Pty;

/** The packaged program on a pseudo-terminal that is its controlling one, so that Ctrl-C becomes a signal. Linux only. */
final class PseudoTerminal implements AutoCloseable {
    private final Pty pty;
    private final File device;
    private final Process process;
    private final ByteArrayOutputStream screen = new ByteArrayOutputStream();
    private int seen;

    PseudoTerminal(Path home, Object... arguments) throws IOException {
        org.jline.terminal.Attributes unset = new org.jline.terminal.Attributes();
        pty = new JniTerminalProvider().open(unset, new Size(160, 40));
        device = new File(((org.jline.terminal.impl.jni.JniNativePty) pty).getName());
        ProcessBuilder builder = new ProcessBuilder(Run.words(
                        "setsid",
                        "--ctty",
                        "env",
                        "--default-signal=INT",
                        "sh",
                        "-c",
                        "stty sane 38400; exec sh \"$@\"",
                        "sh",
                        Program.LAUNCHER,
                        arguments))
                .redirectInput(device)
                .redirectOutput(device)
                .redirectErrorStream(true);
        builder.environment()
                .putAll(Map.of(
                        "RKSHARD_JAR",
                        Program.JAR.toString(),
                        "HOME",
                        home.toString(),
                        "TERM",
                        "xterm",
                        "NO_COLOR",
                        "1"));
        builder.environment().keySet().removeAll(List.of("RKSHARD_HISTORY", "REDISCLI_AUTH"));
        process = builder.start();
        CompletableFuture<Long> unused = Await.inBackground(() -> {
            try {
                return pty.getMasterInput().transferTo(screen);
            } catch (IOException closed) {
                return 0L;
            }
        });
    }

    PseudoTerminal type(String keys) throws IOException {
        pty.getMasterOutput().write(keys.getBytes(UTF_8));
        return this;
    }

    /** Waits for this text, after whatever was last waited for. */
    PseudoTerminal await(String text) {
        try {
            Await.until("the terminal shows " + text, () -> shown().indexOf(text, seen) >= 0);
        } catch (AssertionError e) {
            throw new AssertionError(e.getMessage() + "\n" + shown().replace("\033", "^["), e);
        }
        seen = shown().indexOf(text, seen) + text.length();
        return this;
    }

    /** Waits for the next prompt, which JLine begins by turning on bracketed paste. */
    PseudoTerminal atPrompt() {
        return await("\033[?2004h").await("> ");
    }

    /** The terminal's modes and speed. */
    String settings() {
        return Program.runCommand("stty", "-a", "-F", device).expect(0).out();
    }

    String shown() {
        return screen.toString(UTF_8);
    }

    long pid() {
        return process.pid();
    }

    int exitCode() {
        return process.onExit().orTimeout(60, TimeUnit.SECONDS).join().exitValue();
    }

    @Override
    public void close() throws IOException {
        process.destroyForcibly();
        pty.close();
    }
}
