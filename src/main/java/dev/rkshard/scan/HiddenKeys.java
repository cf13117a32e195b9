package dev.rkshard.scan;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.keys.Slots;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.Pacer;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerInfo;
import java.util.stream.Stream;

/** From 8.4, Redis hides the keys of slots that it does not own from SCAN and COUNTKEYSINSLOT, but counts them in INFO. */
final class HiddenKeys {
    private static final int SLOTS_PER_BATCH = 1024;

    private HiddenKeys() {}

    /** How many there are at least. */
    static long count(Pacer pacer) {
        NodeConnection connection = pacer.connection();
        ServerInfo before = ServerInfo.read(connection);
        long visible = 0;
        for (int from = 0; from < Slots.COUNT; from += SLOTS_PER_BATCH) {
            for (int slot = from; slot < from + SLOTS_PER_BATCH; slot++) {
                connection.send(ReadCommand.CLUSTER_COUNTKEYSINSLOT, slot);
            }
            for (Reply count : pacer.exchange(SLOTS_PER_BATCH)) {
                visible += requireNonNullElse(count.longOrNull(), (long) Integer.MAX_VALUE);
            }
        }
        ServerInfo after = ServerInfo.read(connection);
        // Any change meanwhile may have removed a key before its slot was counted. A save resets the count of changes.
        double changes = changes(after) - changes(before);
        boolean saved = !before.text("rdb_saves").equals(after.text("rdb_saves"))
                || !before.text("rdb_last_save_time").equals(after.text("rdb_last_save_time"));
        return saved || isMigrating(connection)
                ? 0
                : (long) Math.max(0, before.part("db0", "keys") - visible - changes);
    }

    private static double changes(ServerInfo info) {
        return Stream.of("rdb_changes_since_last_save", "expired_keys", "evicted_keys")
                .mapToDouble(field -> requireNonNullElse(info.number(field), 0.0))
                .sum();
    }

    /** An atomic migration hides keys too, on their way in and until they are trimmed. */
    private static boolean isMigrating(NodeConnection connection) {
        ServerInfo cluster = ServerInfo.of(connection, connection.call(ReadCommand.CLUSTER_INFO));
        return Stream.of("cluster_slot_migration_active_tasks", "cluster_slot_migration_active_trim_running")
                .anyMatch(field -> requireNonNullElse(cluster.number(field), 0.0) > 0);
    }
}
