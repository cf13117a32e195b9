package dev.rkshard.cli.options;

import java.nio.file.Files;
import java.nio.file.Path;

/** How advice names a file that was read. */
final class FileWords {
    private FileWords() {}

    /** What came through a pipe has to be saved first, so it gets a name that says so. */
    static String of(Path file, String standIn) {
        boolean lasting = (Files.isRegularFile(file) || Files.isDirectory(file))
                && !file.toString().matches("-|/dev/stdin|/dev/fd/.*|/proc/self/fd/.*");
        return lasting ? file.toString() : standIn;
    }
}
