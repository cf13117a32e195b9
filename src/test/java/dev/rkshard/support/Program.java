package dev.rkshard.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The packaged program in a process of its own, through its launcher. */
public final class Program implements AutoCloseable {
    public static final Path JAR = Path.of("target/rkshard.jar").toAbsolutePath();
    public static final Path LAUNCHER = Path.of("src/main/dist/bin/rkshard").toAbsolutePath();

    private final Process process;
    private final Path out;
    private final Path err;

    private Program(Map<String, String> environment, List<String> command) throws IOException {
        out = Files.createTempFile("rkshard-test-", ".out");
        err = Files.createTempFile("rkshard-test-", ".err");
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectOutput(out.toFile()).redirectError(err.toFile());
        builder.environment().put("RKSHARD_JAR", JAR.toString());
        builder.environment().putAll(environment);
        process = builder.start();
    }

    public static Program start(Map<String, String> environment, Object... arguments) {
        return command(environment, LAUNCHER, arguments);
    }

    /** Any other program. */
    public static Program command(Map<String, String> environment, Object... words) {
        try {
            return new Program(environment, Run.words(words));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Run run(Map<String, String> environment, Object... arguments) {
        try (Program program = start(environment, arguments)) {
            return program.finish();
        }
    }

    public static Run runCommand(Object... words) {
        try (Program program = command(Map.of(), words)) {
            return program.finish();
        }
    }

    /** Sends a signal such as STOP to a process that a test started. */
    public static void signal(long pid, String name) {
        runCommand("sh", "-c", "kill -" + name + " " + pid).expect(0);
    }

    public Process process() {
        return process;
    }

    public String outSoFar() {
        return read(out);
    }

    public String errSoFar() {
        return read(err);
    }

    /** Closes its stdin and waits for its end. */
    public Run finish() {
        try {
            process.getOutputStream().close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        int exit = process.onExit().orTimeout(180, TimeUnit.SECONDS).join().exitValue();
        return new Run(exit, read(out), read(err));
    }

    private static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
        out.toFile().delete();
        err.toFile().delete();
    }
}
