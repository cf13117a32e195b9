package dev.rkshard.write.slots;

import dev.rkshard.model.Failure;
import dev.rkshard.model.Units;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.write.MoveCommand;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Keys that a target holds in a slot which it does not own. MIGRATE would bring them back to life, Redis's atomic migration
 * would discard them, and Valkey's crashes on them.
 */
final class Strays {
    private static final Pattern KEYS = Pattern.compile("(?m)^db0:keys=(\\d{1,18})");

    private Strays() {}

    /** Only reads. */
    static void requireNoneVisible(Master target, List<Integer> slots) {
        target.countKeys(slots)
                .forEach((db, counts) -> counts.forEach((slot, count) -> refuse(target, db, slot, count)));
    }

    /** Redis 8.4+ shows such keys only while their slot is importing, so where it has any, this marks and unmarks the slots. */
    static void requireNoneHidden(Route route, List<Integer> slots) {
        Master target = route.target;
        if (target.build().isValkey() || !target.build().atLeast(8, 4) || !hidesKeys(target)) {
            return;
        }
        for (int slot : slots) {
            target.send(MoveCommand.CLUSTER_SETSLOT, slot, "IMPORTING", route.source.id());
            target.send(ReadCommand.CLUSTER_COUNTKEYSINSLOT, slot);
            target.send(MoveCommand.CLUSTER_SETSLOT, slot, "STABLE");
            List<Reply> replies = target.pacer().exchange(3);
            target.checkedSetSlot(replies.get(0));
            target.checkedSetSlot(replies.get(2));
            if (replies.get(1).asLong() > 0) {
                refuse(target, 0, slot, replies.get(1).asLong());
            }
        }
    }

    private static boolean hidesKeys(Master master) {
        master.send(ReadCommand.DBSIZE);
        master.send(ReadCommand.INFO, "keyspace");
        List<Reply> replies = master.pacer().exchange(2);
        Matcher all = KEYS.matcher(replies.get(1).asText());
        return all.find()
                && Long.parseLong(all.group(1))
                        != master.checked(ReadCommand.DBSIZE, replies.get(0)).asLong();
    }

    private static void refuse(Master target, int db, int slot, long count) {
        throw Failure.refused(
                target + " has " + Units.count(count, "stray key") + " in slot " + slot
                        + (db == 0 ? "" : " of database " + db)
                        + ", which it does not own. They may be outdated, or the only copies from a broken migration, so the slot cannot move there. "
                        + "Compare them with the owner's keys and settle them, or run plan slots again, which leaves such a slot alone.");
    }
}
