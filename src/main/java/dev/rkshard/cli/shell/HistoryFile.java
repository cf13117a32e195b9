package dev.rkshard.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rkshard.base.Failure;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.model.keys.ShellWords;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The commands of earlier runs, one a line, in a file that only its owner can read. */
final class HistoryFile {
    private static final int KEPT = 1000;
    private static final int MAX_BYTES = 1 << 20;

    private final Invocation invocation;
    private @Nullable Path file;

    HistoryFile(Invocation invocation) {
        this.invocation = invocation;
        String home = invocation.environment().getOrDefault("HOME", System.getProperty("user.home"));
        String name = invocation.environment().getOrDefault("RKSHARD_HISTORY", home + "/.rkshard_history");
        file = name.isEmpty() ? null : Path.of(name);
    }

    /** The latest commands. A file that has grown to twice as many is cut back. */
    List<String> load() {
        Path path = file;
        if (path == null || !Files.isRegularFile(path)) {
            return List.of();
        }
        try (InputStream in = Files.newInputStream(path)) {
            long skipped = in.skip(Math.max(0, Files.size(path) - MAX_BYTES));
            List<String> all = new String(in.readNBytes(MAX_BYTES), UTF_8)
                    .lines()
                    .skip(skipped > 0 ? 1 : 0)
                    .toList();
            List<String> latest = all.subList(Math.max(0, all.size() - KEPT), all.size());
            if (all.size() > 2 * KEPT) {
                Files.write(path, latest);
            }
            return latest;
        } catch (IOException e) {
            giveUp(Failure.file("read", path, e));
            return List.of();
        }
    }

    void append(String command) {
        Path path = file;
        if (path == null) {
            return;
        }
        try {
            if (!Files.exists(path)
                    && path.getFileSystem().supportedFileAttributeViews().contains("posix")) {
                Files.createFile(
                        path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
            }
            Files.writeString(
                    path, withoutPassword(command) + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        } catch (IOException e) {
            giveUp(Failure.file("write", path, e));
        }
    }

    private void giveUp(Failure why) {
        invocation.say("rkshard: " + why.getMessage() + " History is not kept.");
        file = null;
    }

    /** The command on one line, asking for the password that it gave. */
    static String withoutPassword(String command) {
        List<String> words = TypedLine.split(command).words().stream()
                .map(TypedLine.Word::text)
                .toList();
        List<String> safe = new ArrayList<>();
        boolean ask = false;
        for (int i = 0; i < words.size(); i++) {
            String word = words.get(i);
            if (word.matches("(?s)--pass(=.*)?|-[hV]*a.*")) {
                ask = true;
                i += word.matches("--pass|-[hV]*a") ? 1 : 0;
            } else {
                boolean address = word.startsWith("--cluster=")
                        || (i > 0 && words.get(i - 1).equals("--cluster"));
                // A password may hold any character, so everything up to the last @ goes.
                String bare = address
                        ? word.replaceFirst("(?s)^((?:--cluster=)?(?:\\w+://)?).*@", "$1")
                        : word.replaceFirst("(?s)://.*@", "://");
                ask |= address && !bare.equals(word);
                safe.add(bare);
            }
        }
        if (ask && !safe.contains("--askpass")) {
            safe.add("--askpass");
        }
        return safe.equals(words) && !command.contains("\n") ? command.strip() : ShellWords.join(safe);
    }
}
