package dev.rkshard.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.rkshard.base.Cancellation;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.cli.terminal.Invocation.Terminals;
import dev.rkshard.cli.terminal.Workspace;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Exercises start-up and reporting without a server, so that the launcher can archive the classes that they load. */
public final class WarmUp {
    private static final List<String> PRELOADED =
            List.of("dev/rkshard/", "redis/clients/jedis/Protocol", "redis/clients/jedis/util/Redis");

    private WarmUp() {}

    /** The argument is the jar. */
    public static void main(String[] arguments) throws IOException, ClassNotFoundException {
        String scan = "scan --rdb - --max-string-bytes 1 --min-skew-bytes 1";
        for (String line : List.of("slot a{b} c", "--help", scan, scan + " --format json")) {
            PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
            Invocation invocation = new Invocation(
                    tinyDump(), nowhere, nowhere, Map.of(), Terminals.NONE, new Cancellation(), new Workspace());
            Cli.run(invocation, line.split(" ", -1));
        }
        try (java.util.jar.JarFile jar = new java.util.jar.JarFile(arguments[0])) {
            for (String name : jar.stream().map(java.util.jar.JarEntry::getName).toList()) {
                if (name.endsWith(".class") && PRELOADED.stream().anyMatch(name::startsWith)) {
                    String className =
                            name.substring(0, name.length() - ".class".length()).replace('/', '.');
                    Class.forName(className, false, WarmUp.class.getClassLoader());
                }
            }
        }
    }

    /** Strings of two bytes under assorted names, and no checksum. */
    private static InputStream tinyDump() {
        String keys = IntStream.range(0, 200)
                .mapToObj(i -> i % 2 == 0 ? "key:" + i : "a:{b}:{c-" + i + "}")
                .map(key -> "\0" + (char) key.length() + key + "\2ab")
                .collect(Collectors.joining());
        return new ByteArrayInputStream(("REDIS0010" + keys + "\377" + "\0".repeat(Long.BYTES)).getBytes(ISO_8859_1));
    }
}
