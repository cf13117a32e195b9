package dev.rkshard.heat;

import dev.rkshard.heat.source.CommandTable;
import dev.rkshard.heat.source.LoggedCommand;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.ServerFacts;
import dev.rkshard.redis.ServerInfo;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** The keys that a node's logs of slow and large commands name, however long ago. A big key often shows there first. */
public final class LoggedKeys {
    private static final int MOST_KEYS = 100;
    private static final CommandTable COMMANDS = CommandTable.builtIn();

    private LoggedKeys() {}

    /** The logs do not name the database, so it is the one with most keys. */
    public static List<KeyId> read(NodeConnection connection, ServerInfo info) {
        int db = info.databases().stream()
                .max(Comparator.comparingDouble(number -> info.part("db" + number, "keys")))
                .orElse(0);
        boolean more = info.has(ServerFacts.COMMANDLOG);
        return Stream.of(
                        LoggedCommand.slow(connection),
                        more ? LoggedCommand.largeReplies(connection) : null,
                        more ? LoggedCommand.largeRequests(connection) : null)
                .filter(Objects::nonNull)
                .flatMap(List::stream)
                .flatMap(entry -> Stream.ofNullable(entry.firstKey(COMMANDS)))
                .distinct()
                .limit(MOST_KEYS)
                .map(key -> new KeyId(db, key))
                .toList();
    }
}
