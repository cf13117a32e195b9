package dev.rkshard.rdb;

import dev.rkshard.rdb.aof.AppendOnlyFile;
import dev.rkshard.rdb.aof.LaterCommands;
import java.nio.file.Path;

/**
 * A file to read.
 *
 * @param name the path that its shard is called after
 */
record FoundDump(Path name, Path path, LaterCommands later) {
    static FoundDump of(AppendOnlyFile log) {
        return new FoundDump(log.name(), log.dump(), log.laterCommands());
    }

    /** Any file of an append-only file stands for all of it, except a base that is no longer in use. */
    static FoundDump named(Path file) {
        return AppendOnlyFile.of(file)
                .filter(log -> !log.hasReplaced(file))
                .map(FoundDump::of)
                .orElseGet(() -> new FoundDump(file, file, LaterCommands.UNKNOWN));
    }
}
