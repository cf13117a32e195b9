package dev.rkshard.write.slots;

import dev.rkshard.model.Failure;
import dev.rkshard.model.Units;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.write.MoveCommand;
import java.util.Iterator;
import java.util.List;

/**
 * Keys that a target holds in a slot which it does not own. MIGRATE would bring them back to life, Redis's atomic migration
 * would discard them, and Valkey's crashes on them.
 */
final class Strays {
    /** So few that their commands arrive in one piece, and a kill leaves no slot marked. */
    private static final int PROBED_AT_ONCE = 32;

    private Strays() {}

    /** Only reads. */
    static void requireNoneVisible(Master target, List<Integer> slots) {
        target.countKeys(slots)
                .forEach((db, counts) -> counts.forEach((slot, count) -> {
                    throw refusal(target, db, slot, count);
                }));
    }

    /** Marks the slots as importing for a moment, where only that shows their keys. */
    static void requireNoneHidden(Route route, List<Integer> slots) {
        Master target = route.target;
        for (int from = 0; from < slots.size() && hidesThem(target); from += PROBED_AT_ONCE) {
            List<Integer> some = slots.subList(from, Math.min(slots.size(), from + PROBED_AT_ONCE));
            for (int slot : some) {
                target.send(MoveCommand.CLUSTER_SETSLOT, slot, "IMPORTING", route.source.id());
                target.send(ReadCommand.CLUSTER_COUNTKEYSINSLOT, slot);
                target.send(MoveCommand.CLUSTER_SETSLOT, slot, "STABLE");
            }
            Iterator<Reply> replies = target.pacer().exchange(3 * some.size()).iterator();
            for (int slot : some) {
                target.checkedSetSlot(replies.next());
                long count = replies.next().asLong();
                target.checkedSetSlot(replies.next());
                if (count > 0) {
                    throw refusal(target, 0, slot, count);
                }
            }
        }
    }

    private static boolean hidesThem(Master master) {
        return !master.build().isValkey() && master.build().atLeast(8, 4);
    }

    private static Failure refusal(Master target, int db, int slot, long count) {
        return Failure.refused(target + " has " + Units.count(count, "stray key") + " in slot " + slot
                + (db == 0 ? "" : " of database " + db)
                + ", which it does not own. Such keys may be outdated, or the only copies from a broken migration, so the slot cannot move there. "
                + "Compare them with the owner's and remove them, as docs/apply.md shows"
                + (hidesThem(target) ? "." : ", or run plan slots again, which leaves such a slot alone."));
    }
}
