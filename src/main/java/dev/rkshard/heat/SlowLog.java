package dev.rkshard.heat;

import dev.rkshard.model.KeyId;
import dev.rkshard.redis.Connector;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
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
    private static final int MOST_ENTRIES = 128;
    /** SLOWLOG cuts longer arguments. */
    private static final int LONGEST_ARGUMENT = 128;

    /** The entries since that time and after that id. Null where SLOWLOG is denied. */
    static @Nullable SlowLog read(
            NodeConnection connection, CommandTable commands, long sinceEpochSecond, long afterId) {
        Reply reply = connection.call(ReadCommand.SLOWLOG_GET, MOST_ENTRIES);
        if (reply.isError()) {
            return null;
        }
        long entries = 0;
        long newestId = -1;
        List<KeyId> keys = new ArrayList<>();
        for (Reply entry : reply.asList()) {
            List<Reply> fields = entry.asList();
            newestId = Math.max(newestId, fields.get(0).asLong());
            if (fields.get(0).asLong() <= afterId
                    || fields.get(1).asLong() < sinceEpochSecond
                    || (fields.size() > 5 && fields.get(5).asText().equals(Connector.CLIENT_NAME))) {
                continue;
            }
            entries++;
            List<byte[]> arguments =
                    fields.get(3).asList().stream().map(Reply::asBytes).toList();
            CommandTable.Entry command =
                    arguments.isEmpty() ? null : commands.find(CommandTable.lowerCase(arguments.get(0)), arguments);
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
