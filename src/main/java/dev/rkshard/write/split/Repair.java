package dev.rkshard.write.split;

import dev.rkshard.model.Failure;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Makes members of the pieces equal to the source's, each only if the application has not written it since it was read. */
final class Repair {
    private static final int MEMBERS_PER_SCRIPT = 50;
    private static final int BYTES_PER_SCRIPT = 64 * 1024;
    private static final long ABSENT = -2;

    private final Split split;
    private final SplitKey key;
    private final MemoryGuard memory;
    private final boolean sourceWins;
    private long attempted;
    private long written;
    private long removed;

    Repair(Split split, SplitKey key, MemoryGuard memory, boolean sourceWins) {
        this.split = split;
        this.key = key;
        this.memory = memory;
        this.sourceWins = sourceWins;
    }

    /** A member in the wrong piece shows an application that routes otherwise, and that may be reading it there. */
    boolean allows(Spot spot) {
        return sourceWins || !spot.misplaced();
    }

    /** Returns how many members were changed. */
    long apply(List<Look> looks) {
        if (looks.isEmpty()) {
            return 0;
        }
        attempted += looks.size();
        // Asked after the values were read: a source that is gone reads as empty, and must not empty the pieces.
        long ttl =
                split.masters().call(Request.on(key.source(), ReadCommand.PTTL)).asLong();
        if (ttl == ABSENT) {
            throw Failure.refused(key + " does not exist, so the copy stopped and left its pieces as they are.");
        }
        if (split.state(key).phase() != SplitState.Phase.COPYING) {
            throw SplitState.overtaken(key);
        }
        Map<Boolean, List<Look>> byRemoval =
                looks.stream().collect(Collectors.partitioningBy(look -> look.source() == null));
        List<Look> writes = byRemoval.getOrDefault(false, List.of());
        if (writes.size() < looks.size() && !sourceWins) {
            split.requireSourceWhole(key);
        }
        memory.requireRoomFor(key, writes);
        long before = written + removed;
        written += run(writes, ttl);
        removed += run(byRemoval.getOrDefault(true, List.of()), ttl);
        return written + removed - before;
    }

    private long run(List<Look> looks, long ttl) {
        List<Request> scripts = new ArrayList<>();
        looks.stream()
                .collect(Collectors.groupingBy(look -> look.spot().piece()))
                .forEach((piece, theirs) -> {
                    Iterator<Look> rest = theirs.iterator();
                    while (rest.hasNext()) {
                        List<Object> arguments = new ArrayList<>(List.of(key.type(), ttl));
                        long bytes = 0;
                        for (int count = 0;
                                rest.hasNext() && count < MEMBERS_PER_SCRIPT && bytes < BYTES_PER_SCRIPT;
                                count++) {
                            Look look = rest.next();
                            arguments.add(look.spot().member());
                            describe(look.piece(), arguments);
                            describe(look.source(), arguments);
                            arguments.add(
                                    look.source() == null
                                            ? Value.NO_EXPIRY
                                            : look.source().expiry());
                            bytes += look.spot().bytes();
                        }
                        scripts.add(Request.script(Scripts.REPAIR, List.of(key.piece(piece)), arguments.toArray()));
                    }
                });
        return split.masters().run(scripts).stream().mapToLong(Reply::asLong).sum();
    }

    private static void describe(@Nullable Value value, List<Object> arguments) {
        arguments.add(value == null ? "0" : "1");
        arguments.add(value == null ? Value.NOTHING : value.content());
    }

    /** Counts also what the application got to first, and what was written although the reply was lost. */
    long attempted() {
        return attempted;
    }

    long written() {
        return written;
    }

    long removed() {
        return removed;
    }
}
