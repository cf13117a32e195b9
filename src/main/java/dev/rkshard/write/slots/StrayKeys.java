package dev.rkshard.write.slots;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerFacts;
import dev.rkshard.write.slots.MasterPair.Stage;
import java.util.Iterator;
import java.util.List;
import java.util.Set;

/**
 * Keys that a target holds in a slot which it does not own. MIGRATE would bring them back to life, Redis's atomic migration
 * would discard them, and Valkey's crashes on them.
 */
final class StrayKeys {
    /** So few that their commands arrive in one piece, and a kill leaves no slot marked. */
    private static final int PROBED_AT_ONCE = 32;

    private StrayKeys() {}

    /** Only reads. */
    static void requireNoneVisible(MasterPair pair, List<Integer> slots) {
        pair.target
                .countKeys(slots)
                .forEach((db, counts) -> counts.forEach((slot, count) -> {
                    throw refusal(pair, db, slot, count);
                }));
    }

    /** Marks the slots as importing for a moment, where only that shows their keys. */
    static void requireNoneHidden(MasterPair pair, List<Integer> slots) {
        MasterConnection target = pair.target;
        for (int from = 0; from < slots.size() && hidesThem(target); from += PROBED_AT_ONCE) {
            List<Integer> some = slots.subList(from, Math.min(slots.size(), from + PROBED_AT_ONCE));
            for (int slot : some) {
                target.send(MoveCommand.CLUSTER_SETSLOT, slot, "IMPORTING", pair.source.id);
                target.send(ReadCommand.CLUSTER_COUNTKEYSINSLOT, slot);
                target.send(MoveCommand.CLUSTER_SETSLOT, slot, "STABLE");
            }
            Iterator<Reply> replies = target.pacer.exchange(3 * some.size()).iterator();
            for (int slot : some) {
                target.checkedSetSlot(replies.next());
                long count = replies.next().asLong();
                target.checkedSetSlot(replies.next());
                if (count > 0) {
                    throw refusal(pair, 0, slot, count);
                }
            }
        }
    }

    private static boolean isInAJob(MasterConnection master, int slot) {
        AtomicJobs dialect = AtomicJobs.of(master);
        return dialect != null
                && dialect.list(master).stream()
                        .anyMatch(job -> job.running() && job.slots().contains(slot));
    }

    private static boolean hidesThem(MasterConnection master) {
        return ServerFacts.HIDES_STRANDED_KEYS.holdsFor(master.build);
    }

    /** The keys are stray only if the slot is still shut after they were counted. */
    private static Failure refusal(MasterPair pair, int db, int slot, long count) {
        MasterConnection target = pair.target;
        if (isInAJob(pair.source, slot)
                || isInAJob(target, slot)
                || !Set.of(Stage.WAITING, Stage.ANNOUNCED).contains(pair.again().stage(slot, false))) {
            return Failure.refused("Something else, perhaps another apply, is moving slot " + slot + " to " + target
                    + " or has just done so. Let that finish, then run the same command again.");
        }
        return Failure.refused(target + " has " + Units.count(count, "stray key") + " in slot " + slot
                + (db == 0 ? "" : " of database " + db)
                + ", which it does not own. Such keys may be outdated, or the only copies from a broken migration, so the slot cannot move there. "
                + "Settle them with the checks that docs/apply.md gives"
                + (hidesThem(target) ? "." : ", or run plan slots again, which leaves such a slot alone."));
    }
}
