package dev.rkshard.rdb;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.model.keys.SlotSet;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Finds dumps that hold the same shard, such as a master's and its replica's, so that it is counted once. */
final class DuplicateDumps {
    /** Fewer shared slots may be a migration or stranded keys, even where they are most of a tiny dump. */
    private static final int LEAST_CLASH = 8;

    final List<ScannedDump> kept = new ArrayList<>();
    final List<String> notes = new ArrayList<>();

    /** Keeps the latest dump of each shard. Refuses dumps that are of different data in the same slots. */
    DuplicateDumps(List<ScannedDump> dumps) {
        Comparator<ScannedDump> best = Comparator.comparing((ScannedDump dump) -> dump.complete)
                .thenComparing(dump -> requireNonNullElse(dump.madeAt(), Instant.EPOCH))
                .thenComparingLong(dump -> dump.header == null ? 0 : dump.header.replicationOffset())
                .reversed();
        for (ScannedDump dump : dumps.stream().sorted(best).toList()) {
            Optional<ScannedDump> original =
                    kept.stream().filter(other -> isCopy(dump, other)).findFirst();
            if (original.isPresent()) {
                notes.add(dump.file.name() + " is left out: it holds the same shard as "
                        + original.get().file.name() + ", as a replica or an earlier backup does.");
            } else {
                kept.forEach(other -> refuseClash(other, dump));
                kept.add(dump);
            }
        }
        kept.sort(Comparator.comparingInt(dumps::indexOf));
    }

    private static boolean isCopy(ScannedDump one, ScannedDump other) {
        String id = one.header == null ? null : one.header.replicationId();
        SlotSet slots = one.sketch.slots();
        // A tool that cuts one dump into shards may leave them all its id.
        boolean sameHistory = id != null
                && other.header != null
                && id.equals(other.header.replicationId())
                && (slots.isEmpty() || !slots.intersection(other.sketch.slots()).isEmpty());
        return sameHistory || one.sketch.resembles(other.sketch);
    }

    private static void refuseClash(ScannedDump one, ScannedDump other) {
        SlotSet slots = one.sketch.slots();
        SlotSet otherSlots = other.sketch.slots();
        SlotSet shared = slots.intersection(otherSlots);
        if (one.unread() == null
                && other.unread() == null
                && shared.size() >= LEAST_CLASH
                && 2 * shared.size() > Math.max(slots.size(), otherSlots.size())) {
            throw Failure.usage(
                    one.file.label() + " and " + other.file.label() + " have different keys in the same "
                            + Units.count(shared.size(), "slot")
                            + ", so they are not two shards of one cluster. Give one dump for each shard, or scan them one at a time.");
        }
    }
}
