package dev.rkshard.inspect;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.plan.KeyProfile;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.Pacer;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerInfo;
import dev.rkshard.redis.SlotKeys;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Looks at the other keys in a key's slot. */
final class SlotNeighbours {
    /** The command that lists a slot has no cursor, so only its first keys can be had. */
    private static final int MOST_SAMPLED = 200;

    private static final int MOST_NAME_BYTES = 256 * 1024;
    private static final int SAMPLES = 128;
    private static final int BATCH = 20;

    private SlotNeighbours() {}

    /** Null where the server will not list a slot. */
    static KeyProfile.@Nullable Neighbours of(Pacer pacer, ServerInfo info, KeyName key, int top) {
        NodeConnection connection = pacer.connection();
        Long count = pacer.call(ReadCommand.CLUSTER_COUNTKEYSINSLOT, key.slot()).longOrNull();
        List<KeyName> listed =
                count == null ? null : SlotKeys.first(connection, key.slot(), MOST_SAMPLED + 1, MOST_NAME_BYTES);
        if (count == null || listed == null) {
            return null;
        }
        List<KeyName> others = listed.stream()
                .filter(name -> !name.equals(key))
                .limit(MOST_SAMPLED)
                .toList();
        List<KeyProfile.Neighbour> sized = new ArrayList<>();
        for (int from = 0; from < others.size(); from += BATCH) {
            List<KeyName> batch = others.subList(from, Math.min(others.size(), from + BATCH));
            batch.forEach(name -> connection.send(ReadCommand.MEMORY_USAGE, name, "SAMPLES", SAMPLES));
            Iterator<Reply> sizes = pacer.exchange(batch.size()).iterator();
            batch.forEach(name -> sized.add(new KeyProfile.Neighbour(
                    name.abbreviated(),
                    info.fit(new KeySize(null, sizes.next().longOrNull(), false, null, null))
                            .bytes(),
                    hashed(name).equals(hashed(key)))));
        }
        return new KeyProfile.Neighbours(
                Math.max(sized.size(), count - 1),
                sized.size(),
                (int) sized.stream().filter(KeyProfile.Neighbour::sharesTag).count(),
                sized.stream()
                        .sorted(Comparator.comparingLong(
                                        (KeyProfile.Neighbour other) -> -requireNonNullElse(other.bytes(), 0L))
                                .thenComparing(KeyProfile.Neighbour::key))
                        .limit(top)
                        .toList());
    }

    private static KeyName hashed(KeyName key) {
        return requireNonNullElse(key.tag(), key);
    }
}
