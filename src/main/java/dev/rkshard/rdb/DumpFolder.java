package dev.rkshard.rdb;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Failure;
import dev.rkshard.rdb.aof.AppendOnlyFile;
import dev.rkshard.rdb.aof.LaterCommands;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The dumps and append-only files under a folder. */
final class DumpFolder {
    private static final int DEEPEST = 4;
    private static final Pattern DUMP_NAME = Pattern.compile("(?i).*\\.rdb(\\.gz)?");
    /** Hidden files, and saves and rewrites in progress. */
    private static final Pattern NO_BACKUP = Pattern.compile("(?i)\\..*|temp-(\\d.*|.*\\.(aof|manifest))");

    /** What a server, or several, keep in one {@code dir}. */
    private record DataFolder(List<Path> dumps, Set<AppendOnlyFile> logs) {
        /** A server's dump and its append-only file hold the same keys, so only the later of them is read. */
        Stream<FoundDump> latest() {
            long dumpedAt = dumps.stream()
                    .mapToLong(dump -> dump.toFile().lastModified())
                    .max()
                    .orElse(0);
            if (dumps.size() < logs.size()
                    || (!logs.isEmpty() && logs.stream().allMatch(log -> log.dumpedAt() > dumpedAt))) {
                return logs.stream().map(FoundDump::of);
            }
            long unread = logs.stream()
                    .filter(log -> log.writtenAt() > dumpedAt)
                    .mapToLong(AppendOnlyFile::commandBytes)
                    .sum();
            LaterCommands later =
                    unread == 0 ? LaterCommands.UNKNOWN : new LaterCommands(unread, LaterCommands.Extent.AT_MOST);
            return dumps.stream().map(dump -> new FoundDump(dump, dump, later));
        }
    }

    private final Path folder;
    private final Map<Path, DataFolder> dataFolders = new LinkedHashMap<>();

    DumpFolder(Path folder) {
        this.folder = folder;
        try (Stream<Path> all = Files.walk(folder, DEEPEST, FileVisitOption.FOLLOW_LINKS)) {
            all.filter(path -> !Files.isDirectory(path) && !isNamed(path, NO_BACKUP))
                    .sorted()
                    .forEachOrdered(this::add);
        } catch (IOException e) {
            throw Failure.file("read", folder, e);
        } catch (UncheckedIOException e) {
            IOException cause = requireNonNull(e.getCause());
            Path where = cause instanceof FileSystemException inner ? Path.of(inner.getFile()) : folder;
            throw Failure.file("read", where, cause);
        }
    }

    private void add(Path file) {
        AppendOnlyFile log = AppendOnlyFile.of(file).orElse(null);
        if (log != null) {
            in(log.dataFolder()).logs.add(log);
        } else if (isNamed(file, DUMP_NAME)) {
            in(file.toAbsolutePath().normalize().resolveSibling("")).dumps.add(file);
        }
    }

    private DataFolder in(Path dataFolder) {
        return dataFolders.computeIfAbsent(
                dataFolder, unused -> new DataFolder(new ArrayList<>(), new LinkedHashSet<>()));
    }

    private static boolean isNamed(Path file, Pattern name) {
        return name.matcher(file.getFileName().toString()).matches();
    }

    /** Those to read. */
    List<FoundDump> dumps() {
        if (dataFolders.isEmpty()) {
            throw Failure.access("There is no *.rdb or *.rdb.gz file in " + folder
                    + ", and no append-only file. Name dumps with other endings one by one.");
        }
        return dataFolders.values().stream()
                .flatMap(DataFolder::latest)
                .sorted(Comparator.comparing(FoundDump::name))
                .toList();
    }

    /** All that holds a server's data, read or not. */
    List<Path> files() {
        return dataFolders.values().stream()
                .flatMap(data ->
                        Stream.concat(data.dumps.stream(), data.logs.stream().flatMap(log -> log.files().stream())))
                .toList();
    }
}
