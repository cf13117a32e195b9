package dev.rkshard.rdb;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Printable;
import dev.rkshard.rdb.aof.AppendOnlyFile;
import dev.rkshard.rdb.aof.LaterCommands;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Turns the paths that a user gives into dumps, each with a name of its own. */
public final class DumpFiles {
    public static final String STDIN = "-";

    private DumpFiles() {}

    public static List<DumpFile> find(List<Path> given, InputStream stdin) {
        Map<Path, FoundDump> byIdentity = new LinkedHashMap<>();
        given.stream()
                .filter(path -> !isStdin(path))
                .flatMap(path -> Files.isDirectory(path)
                        ? new DumpFolder(path).dumps().stream()
                        : Stream.of(FoundDump.named(path)))
                .forEach(dump -> byIdentity.putIfAbsent(identity(dump.path()), dump));
        List<FoundDump> dumps = List.copyOf(byIdentity.values());
        List<String> names = names(dumps.stream().map(FoundDump::name).toList());
        List<DumpFile> files = new ArrayList<>();
        for (int i = 0; i < dumps.size(); i++) {
            files.add(
                    DumpFile.of(names.get(i), dumps.get(i).path(), dumps.get(i).later()));
        }
        if (given.stream().anyMatch(DumpFiles::isStdin)) {
            files.add(new DumpFile(
                    names.contains("stdin") ? STDIN : "stdin",
                    "stdin",
                    null,
                    null,
                    LaterCommands.UNKNOWN,
                    () -> stdin));
        }
        return files;
    }

    public static boolean isStdin(Path path) {
        return path.toString().equals(STDIN);
    }

    private static Path identity(Path path) {
        try {
            return Files.isRegularFile(path) ? path.toRealPath() : path;
        } catch (IOException e) {
            throw Failure.file("read", path, e);
        }
    }

    /** The files that a path stands for. */
    public static List<Path> behind(Path path) {
        if (Files.isDirectory(path)) {
            return new DumpFolder(path).files();
        }
        return AppendOnlyFile.of(path).map(AppendOnlyFile::files).orElse(List.of());
    }

    /** The files' own names, with as many of their folders as it takes to tell them apart. */
    public static List<String> names(List<Path> paths) {
        int deepest = paths.stream()
                .mapToInt(path -> path.toAbsolutePath().getNameCount())
                .max()
                .orElse(0);
        for (int parts = 1; ; parts++) {
            int kept = parts;
            List<String> names = paths.stream()
                    .map(Path::toAbsolutePath)
                    .map(path -> path.subpath(Math.max(0, path.getNameCount() - kept), path.getNameCount()))
                    .map(path -> Printable.of(path.toString()))
                    .toList();
            if (Set.copyOf(names).size() == names.size() || parts >= deepest) {
                return names;
            }
        }
    }
}
