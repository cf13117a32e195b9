package dev.rkshard.rdb.aof;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.files.InputFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One server's append-only file. From Redis 7.0 that is a base, the files of the commands that came after it, and a
 * manifest. Before, it is all one file, which counts as the base here.
 *
 * @param name its folder and the server's {@code appendfilename}, which no rewrite changes
 */
public record AppendOnlyFile(
        Path name, @Nullable Path manifest, @Nullable Path base, List<Path> increments) {
    private static final String MANIFEST = ".manifest";
    private static final Pattern PART =
            Pattern.compile("(.+)\\.(\\d{1,18})\\.(base\\.(?:rdb|aof)|incr\\.aof)(?:\\.gz)?");
    private static final Pattern SINGLE_FILE = Pattern.compile("(?i).+\\.aof(\\.gz)?");

    /** The one that this file belongs to, going by its name and its neighbours. */
    public static Optional<AppendOnlyFile> of(Path file) {
        String fileName = String.valueOf(file.getFileName());
        Matcher part = PART.matcher(fileName);
        Path name =
                file.resolveSibling(part.matches() ? part.group(1) : fileName.replaceFirst("(?<=.)\\.manifest$", ""));
        Path manifest = file.resolveSibling(name.getFileName() + MANIFEST);
        if (!Files.isRegularFile(file)) {
            return Optional.empty();
        }
        if (Files.isRegularFile(manifest)
                && (SINGLE_FILE.matcher(name.toString()).matches()
                        || !parts(name, "").isEmpty())) {
            Manifest listed = Manifest.read(manifest);
            Path base = listed.bases().stream().findFirst().orElse(null);
            return Optional.of(new AppendOnlyFile(name, manifest, base, listed.increments()));
        }
        if (part.matches()) {
            Path base =
                    parts(name, "base").stream().reduce((older, newer) -> newer).orElse(null);
            return Optional.of(new AppendOnlyFile(name, null, base, parts(name, "incr")));
        }
        return SINGLE_FILE.matcher(fileName).matches()
                ? Optional.of(new AppendOnlyFile(file, null, file, List.of()))
                : Optional.empty();
    }

    /** The numbered files of one kind, oldest first. */
    private static List<Path> parts(Path name, String kind) {
        Path folder = name.toAbsolutePath().resolveSibling("");
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> PART.matcher(file.getFileName().toString()))
                    .filter(part -> part.matches()
                            && part.group(1).equals(name.getFileName().toString())
                            && part.group(3).startsWith(kind))
                    .sorted(Comparator.comparingLong(part -> Long.parseLong(part.group(2))))
                    .map(part -> name.resolveSibling(part.group()))
                    .toList();
        } catch (IOException e) {
            throw Failure.file("read", folder, e);
        }
    }

    /** Whether this is a base that a rewrite has replaced. */
    public boolean hasReplaced(Path file) {
        Matcher part = PART.matcher(file.getFileName().toString());
        return part.matches() && part.group(3).startsWith("base") && !file.equals(base);
    }

    public boolean isSingleFile() {
        return manifest == null && name.equals(base);
    }

    /** Where its server would put a dump.rdb. */
    public Path dataFolder() {
        Path folder = name.toAbsolutePath().normalize().resolveSibling("");
        return isSingleFile() ? folder : folder.resolveSibling("");
    }

    public List<Path> files() {
        return Stream.of(Stream.ofNullable(manifest), Stream.ofNullable(base), increments.stream())
                .flatMap(files -> files)
                .toList();
    }

    /** When a command or the base was last written, in Unix milliseconds. */
    public long writtenAt() {
        return Stream.concat(Stream.ofNullable(base), increments.stream())
                .filter(file -> file.toFile().length() > 0)
                .mapToLong(file -> file.toFile().lastModified())
                .max()
                .orElse(0);
    }

    /** When its base was written; 0 if that is no dump, or has been appended to. */
    public long dumpedAt() {
        return base == null || isSingleFile() || !Files.exists(base) || !isDump(base)
                ? 0
                : base.toFile().lastModified();
    }

    /** The base, which must be a dump. */
    public Path dump() {
        if (base != null && !Files.exists(base)) {
            throw Failure.access("Cannot read " + base + ", the base of an append-only file: there is no such file.");
        }
        // The parser says best what is wrong with a file that is named as a dump, or is none of a server's making.
        if (base != null && (!base.toString().matches(".*\\.base\\.aof(\\.gz)?") || isDump(base))) {
            return base;
        }
        throw Failure.access("Cannot read " + name + ": this append-only file has no base in RDB format, only "
                + Units.bytes(bytes(Stream.concat(Stream.ofNullable(base), increments.stream())))
                + " of commands. Make a dump with redis-cli --rdb FILE, and scan that.");
    }

    /** What came after the base. */
    public LaterCommands laterCommands() {
        return new LaterCommands(
                bytes(increments.stream()),
                manifest != null && increments.stream().allMatch(Files::isRegularFile)
                        ? LaterCommands.Extent.ALL
                        : manifest == null && increments.isEmpty()
                                ? LaterCommands.Extent.UNKNOWN
                                : LaterCommands.Extent.AT_LEAST);
    }

    /** The size of all its commands, and of a base that they cannot be told from unread. */
    public long commandBytes() {
        return bytes(Stream.concat(Stream.ofNullable(dumpedAt() == 0 ? base : null), increments.stream()));
    }

    private static long bytes(Stream<Path> files) {
        return files.mapToLong(file -> file.toFile().length()).sum();
    }

    private static boolean isDump(Path file) {
        try (InputStream stored = InputFile.open(file);
                InputStream in = InputFile.unpacked(stored)) {
            return new String(in.readNBytes(6), ISO_8859_1).matches("REDIS\\d|VALKEY");
        } catch (IOException e) {
            throw Failure.file("read", file, e);
        }
    }
}
