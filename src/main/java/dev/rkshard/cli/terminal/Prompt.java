package dev.rkshard.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rkshard.base.Cancellation;
import dev.rkshard.base.Failure;
import dev.rkshard.base.Parallel;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Asks the user for one line on stderr. Null means that stdin has ended. */
public final class Prompt {
    private static final int LONGEST_LINE = 64 * 1024;

    private Prompt() {}

    public static @Nullable String line(Invocation invocation, String question) {
        Workspace.Asker shell = invocation.workspace().asker();
        if (shell != null) {
            invocation.out().flush();
            return shell.ask(question, false);
        }
        if (invocation.terminals().in()) {
            invocation.err().print(question);
            invocation.err().flush();
        }
        CompletableFuture<Optional<String>> answer = new CompletableFuture<>();
        // A read from stdin cannot be interrupted, so it gets a thread that can be left behind.
        Parallel.daemon("rkshard-prompt", () -> answer.complete(read(invocation.in())))
                .start();
        try (Cancellation.Registration unused =
                invocation.cancellation().onCancel(() -> answer.complete(Optional.empty()))) {
            Optional<String> line = answer.join();
            invocation.cancellation().throwIfCancelled();
            if (line.isPresent() && line.get().getBytes(UTF_8).length >= LONGEST_LINE) {
                throw Failure.usage("A line on stdin is 64 KiB or longer.");
            }
            return line.orElse(null);
        }
    }

    /** Without echo, also when stdout is redirected and Java's own console is therefore absent. */
    public static @Nullable String secret(Invocation invocation, String question) {
        Workspace.Asker shell = invocation.workspace().asker();
        if (shell != null) {
            return shell.ask(question, true);
        }
        if (!invocation.terminals().in()) {
            return line(invocation, question);
        }
        stty("-echo");
        try {
            return line(invocation, question);
        } finally {
            stty("echo");
            invocation.say("");
        }
    }

    private static void stty(String setting) {
        try {
            ProcessBuilder stty = new ProcessBuilder("stty", setting).redirectInput(ProcessBuilder.Redirect.INHERIT);
            stty.start().onExit().orTimeout(5, TimeUnit.SECONDS).join();
        } catch (IOException e) {
            throw Failure.usage(
                    "Cannot hide typing here, since there is no stty: give the password in REDISCLI_AUTH.", e);
        }
    }

    /** Byte by byte, since what follows the line belongs to someone else. */
    private static Optional<String> read(InputStream in) {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        try {
            int next = in.read();
            if (next < 0) {
                return Optional.empty();
            }
            for (; next >= 0 && next != '\n' && line.size() < LONGEST_LINE; next = in.read()) {
                line.write(next);
            }
        } catch (IOException e) {
            return Optional.empty();
        }
        return Optional.of(line.toString(UTF_8).replaceFirst("\r$", ""));
    }
}
