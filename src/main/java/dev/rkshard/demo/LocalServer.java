package dev.rkshard.demo;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.rkshard.base.ExitCode;
import dev.rkshard.base.Failure;
import dev.rkshard.model.cluster.Address;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A server process of our own, on loopback, with a folder of its own. */
public final class LocalServer implements AutoCloseable {
    private static final String LOOPBACK = "127.0.0.1";
    /** Below the ports that systems hand out by themselves, also after adding the cluster bus's offset. */
    private static final int LOWEST_PORT = 10_000;

    private static final int BUS_OFFSET = 10_000;
    private static final int START_ATTEMPTS = 3;
    private static final Duration START_TIMEOUT = Duration.ofSeconds(30);

    private final List<String> command;
    private final Path folder;
    private final int port;
    private Process process;

    private LocalServer(List<String> command, Path folder, int port) throws IOException {
        this.command = command;
        this.folder = folder;
        this.port = port;
        this.process = launch();
    }

    /** The server named by RKSHARD_REDIS_SERVER, or else the first on the PATH. */
    public static Path findProgram(Map<String, String> environment) {
        String named = environment.getOrDefault("RKSHARD_REDIS_SERVER", "");
        List<String> names = named.isEmpty() ? List.of("redis-server", "valkey-server") : List.of(named);
        return names.stream()
                .flatMap(name -> name.contains("/")
                        ? Stream.of(Path.of(name))
                        : Arrays.stream(environment.getOrDefault("PATH", "").split(File.pathSeparator, -1))
                                .map(folder -> Path.of(folder, name)))
                .filter(path -> Files.isRegularFile(path) && Files.isExecutable(path))
                .findFirst()
                .map(Path::toAbsolutePath)
                .orElseThrow(() -> Failure.usage(
                        named.isEmpty()
                                ? "There is no redis-server or valkey-server on the PATH. Install one (apt install redis-server, dnf install valkey, brew install valkey), or name one in RKSHARD_REDIS_SERVER."
                                : "RKSHARD_REDIS_SERVER names " + named + ", which is not a program."));
    }

    /** Starts it on a free port. In the options, {@code {port}} stands for that port. */
    public static LocalServer start(Path program, List<String> options) {
        for (int attempt = 1; ; attempt++) {
            int port = freePort();
            List<String> command = new ArrayList<>(List.of(program.toString(), "--bind", LOOPBACK));
            Collections.addAll(command, "--port", String.valueOf(port), "--save", "", "--appendonly", "no");
            options.forEach(option -> command.add(option.replace("{port}", String.valueOf(port))));
            LocalServer server;
            try {
                server = new LocalServer(command, Files.createTempDirectory("rkshard-server-"), port);
            } catch (IOException e) {
                throw Failure.file("run", program, e);
            }
            try {
                server.awaitListening();
                return server;
            } catch (Failure e) {
                server.close();
                // Another process may have taken the port meanwhile.
                if (attempt == START_ATTEMPTS || e.exitCode() == ExitCode.INTERRUPTED) {
                    throw e;
                }
            }
        }
    }

    private Process launch() throws IOException {
        return new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log().toFile())
                .start();
    }

    private Path log() {
        return folder.resolve("server.log");
    }

    private void awaitListening() {
        long deadline = System.nanoTime() + START_TIMEOUT.toNanos();
        try {
            while (process.isAlive() && System.nanoTime() - deadline < 0) {
                if (Files.readString(log(), ISO_8859_1).contains("Ready to accept connections")) {
                    return;
                }
                process.waitFor(5, TimeUnit.MILLISECONDS);
            }
            String log = Files.readString(log(), ISO_8859_1).strip();
            throw Failure.access(command.get(0) + " did not start: "
                    + log.substring(Math.max(0, log.length() - 300)).replace('\n', ' '));
        } catch (IOException e) {
            throw Failure.file("read", log(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Failure.interrupted();
        }
    }

    private static int freePort() {
        return IntStream.generate(
                        () -> LOWEST_PORT + ThreadLocalRandom.current().nextInt(BUS_OFFSET))
                .limit(1000)
                .filter(port -> isFree(port) && isFree(port + BUS_OFFSET))
                .findFirst()
                .orElseThrow(() -> Failure.access("There is no free port on " + LOOPBACK + "."));
    }

    private static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    public Address address() {
        return new Address(LOOPBACK, port);
    }

    public Path folder() {
        return folder;
    }

    public long pid() {
        return process.pid();
    }

    /** Ends the process at once, as a crash would, and keeps its folder. */
    public void kill() {
        process.destroyForcibly()
                .onExit()
                .orTimeout(START_TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                .join();
    }

    /** Starts a new process on the same port and folder. */
    public void restart() {
        kill();
        try {
            process = launch();
        } catch (IOException e) {
            throw Failure.file("run", Path.of(command.get(0)), e);
        }
        awaitListening();
    }

    @Override
    public void close() {
        // A save in progress is a child process.
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        kill();
        try (Stream<Path> files = Files.walk(folder)) {
            files.sorted(Comparator.reverseOrder())
                    .forEach(file -> file.toFile().delete());
        } catch (NoSuchFileException e) {
            // It was closed before.
        } catch (IOException e) {
            throw Failure.file("remove", folder, e);
        }
    }
}
