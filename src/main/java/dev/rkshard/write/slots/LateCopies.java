package dev.rkshard.write.slots;

import dev.rkshard.base.Failure;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import java.util.List;

/**
 * The keys of a MIGRATE that timed out may still reach the target. One that is still on the source will replace its copy.
 * One that was deleted since lives on in it, and cannot be told from one that was written anew.
 */
final class LateCopies {
    private LateCopies() {}

    static void requireNoneRevived(Route route, List<Integer> slots, Journal journal, MoveOperator operator) {
        List<DbKey> sent =
                journal.sent.stream().filter(key -> slots.contains(key.slot())).toList();
        // A MIGRATE that ended well, or never began, leaves no key on both.
        if (journal.sender.equals(route.source.id())
                && sent.stream().anyMatch(key -> isOnTarget(route, key) && isOnSource(route, key))) {
            journal.late.addAll(sent);
        }
        List<DbKey> gone = journal.late.stream()
                .filter(key -> slots.contains(key.slot()) && !isOnSource(route, key))
                .toList();
        List<DbKey> revived =
                gone.stream().filter(key -> isOnTarget(route, key)).toList();
        if (!revived.isEmpty()) {
            operator.list(DbKey.lines("revived", revived));
        }
        if (!sent.isEmpty() || !gone.isEmpty()) {
            sent.forEach(journal.sent::remove);
            gone.forEach(journal.late::remove);
            journal.save();
        }
        if (!revived.isEmpty()) {
            throw Failure.refused("A MIGRATE timed out, and reached " + route.target + " late with "
                    + DbKey.brief("revived", revived)
                    + " that clients had deleted by then, as far as can be told. Clients see them again. Check each against"
                    + " the application, and delete it only if it should be gone: it may have been written anew, or have"
                    + " moved in time. The next run takes them as settled.");
        }
    }

    private static boolean isOnSource(Route route, DbKey key) {
        route.source.select(key.db());
        return route.source.exists(route.source.call(ReadCommand.EXISTS, key.name()));
    }

    private static boolean isOnTarget(Route route, DbKey key) {
        route.target.select(key.db());
        route.target.send(ReadCommand.ASKING);
        route.target.send(ReadCommand.EXISTS, key.name());
        List<Reply> replies = route.target.pacer().exchange(2);
        route.target.checked(ReadCommand.ASKING, replies.get(0));
        return route.target.exists(replies.get(1));
    }
}
