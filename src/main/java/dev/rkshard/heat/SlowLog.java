package dev.rkshard.heat;

import dev.rkshard.heat.source.CommandTable;
import dev.rkshard.heat.source.LoggedCommand;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.redis.NodeConnection;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The recent entries of a node's SLOWLOG, reduced to their keys.
 *
 * @param keys the first key of each entry that has one
 * @param newestId the id of the newest entry, or -1
 */
record SlowLog(long entries, List<KeyId> keys, long newestId) {
    /** SLOWLOG cuts longer arguments. */
    private static final int LONGEST_ARGUMENT = 128;

    /** The entries since that time and after that id. Null where SLOWLOG is denied or cannot be read. */
    static @Nullable SlowLog read(
            NodeConnection connection, CommandTable commands, long sinceEpochSecond, long afterId) {
        List<LoggedCommand> log = LoggedCommand.slow(connection);
        if (log == null) {
            return null;
        }
        long entries = 0;
        long newestId = -1;
        List<KeyId> keys = new ArrayList<>();
        for (LoggedCommand entry : log) {
            newestId = Math.max(newestId, entry.id());
            if (entry.id() <= afterId || entry.epochSecond() < sinceEpochSecond || entry.own()) {
                continue;
            }
            entries++;
            List<byte[]> arguments = entry.arguments();
            CommandTable.Entry command = commands.find(entry.name(), arguments);
            if (command != null) {
                command.keys(arguments).stream()
                        .limit(1)
                        .filter(key -> key.length() <= LONGEST_ARGUMENT)
                        .forEach(key -> keys.add(new KeyId(0, key)));
            }
        }
        return new SlowLog(entries, keys, newestId);
    }
}
