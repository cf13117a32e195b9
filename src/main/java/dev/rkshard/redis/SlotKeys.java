package dev.rkshard.redis;

import dev.rkshard.model.keys.KeyName;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Lists a slot's first keys. The command has no cursor and names can be huge, so it is repeated with a growing count. */
public final class SlotKeys {
    private SlotKeys() {}

    /** Up to {@code most} names, and fewer if they would take over {@code mostBytes}. Null if the server refuses. */
    public static @Nullable List<KeyName> first(NodeConnection connection, int slot, long most, long mostBytes) {
        return first(connection, Supplier::get, slot, 1, most, mostBytes);
    }

    /** The same at the pacer's pace, beginning with a count that is known to be affordable. */
    public static @Nullable List<KeyName> first(Pacer pacer, int slot, long least, long most, long mostBytes) {
        return first(pacer.connection(), pacer::exchange, slot, least, most, mostBytes);
    }

    private static @Nullable List<KeyName> first(
            NodeConnection connection,
            Function<Supplier<Reply>, Reply> exchange,
            int slot,
            long least,
            long most,
            long mostBytes) {
        for (long count = least; ; count = Math.min(most, 2 * count)) {
            connection.send(ReadCommand.CLUSTER_GETKEYSINSLOT, slot, count);
            NameBudget budget = new NameBudget(mostBytes);
            Reply reply = exchange.apply(() -> connection.read(budget));
            if (reply.isError()) {
                return null;
            }
            List<KeyName> names = reply.asList().stream()
                    .filter(name -> name.value() instanceof byte[])
                    .map(name -> KeyName.of(name.asBytes()))
                    .toList();
            if (count >= most || names.size() < count || 2 * budget.bytes() > mostBytes) {
                return names;
            }
        }
    }
}
