package dev.rkshard.rdb;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Printable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Turns the paths that a user gives into dumps, each with a name of its own. */
public final class DumpFiles {
    public static final String STDIN = "-";
    private static final int DEEPEST_FOLDER = 4;
    private static final Pattern DUMP_NAME = Pattern.compile("(?i).*\\.rdb(\\.gz)?");
    /** Hidden files, saves in progress, and the older snapshot at the base of an append-only file. */
    private static final Pattern NO_BACKUP = Pattern.compile("(?i)\\..*|temp-\\d.*|.*\\.aof\\.\\d+\\.base\\.rdb.*");

    private DumpFiles() {}

    public static List<DumpFile> find(List<Path> given, InputStream stdin) {
        Map<Path, Path> byIdentity = new LinkedHashMap<>();
        given.stream()
                .filter(path -> !isStdin(path))
                .flatMap(path -> Files.isDirectory(path) ? inFolder(path).stream() : Stream.of(path))
                .forEach(path -> byIdentity.putIfAbsent(identity(path), path));
        List<Path> paths = List.copyOf(byIdentity.values());
        List<String> names = names(paths);
        List<DumpFile> files = new ArrayList<>();
        for (int i = 0; i < paths.size(); i++) {
            files.add(DumpFile.of(names.get(i), paths.get(i)));
        }
        if (given.stream().anyMatch(DumpFiles::isStdin)) {
            files.add(new DumpFile(names.contains("stdin") ? STDIN : "stdin", "stdin", null, null, () -> stdin));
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

    /** The dumps that a folder stands for. */
    public static List<Path> inFolder(Path folder) {
        try (Stream<Path> all = Files.walk(folder, DEEPEST_FOLDER, FileVisitOption.FOLLOW_LINKS)) {
            List<Path> dumps = all.filter(path -> !Files.isDirectory(path))
                    .filter(path -> DUMP_NAME
                                    .matcher(path.getFileName().toString())
                                    .matches()
                            && !NO_BACKUP.matcher(path.getFileName().toString()).matches())
                    .sorted()
                    .toList();
            if (dumps.isEmpty()) {
                throw Failure.access("There is no *.rdb or *.rdb.gz file in " + folder
                        + ". Name dumps with other endings one by one.");
            }
            return dumps;
        } catch (IOException e) {
            throw Failure.file("read", folder, e);
        } catch (UncheckedIOException e) {
            IOException cause = requireNonNull(e.getCause());
            Path where = cause instanceof FileSystemException inner ? Path.of(inner.getFile()) : folder;
            throw Failure.file("read", where, cause);
        }
    }

    /** The files' own names, with as many of their folders as it takes to tell them apart. */
    private static List<String> names(List<Path> paths) {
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
