package dev.rkshard.write.slots;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Failure;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.redis.KeyClient;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The keys of a MIGRATE that broke off may reach the target all the same. One that is still on the source will replace its
 * copy. One that was deleted since lives on in it, and looks just like one that a client has written anew.
 */
final class LateCopies {
    /** Beyond this, their list would be a large reply. */
    private static final int MOST_CLIENTS = 2000;

    /** A connection that has brought keys, or is stuck within its first. */
    private static final Pattern SENDER =
            Pattern.compile("^id=(\\d+) .*( cmd=restore-asking| idle=[1-9].* qbuf=[1-9].* cmd=(auth|select|NULL))\\b");

    /**
     * A client gets at a slot that is being imported only after ASKING, so without one the key is the untouched copy. The
     * count of MIGRATEs shows that the counts were not reset. Returns whether the key is still there.
     */
    private static final String REMOVE_IF_UNTOUCHED = """
            local counts = redis.call('INFO', 'commandstats')
            if counts:match('cmdstat_asking:calls=(%d+)') == ARGV[1]
                and counts:match('cmdstat_migrate:calls=(%d+)') == ARGV[2] then
              redis.call('UNLINK', KEYS[1])
            end
            return redis.call('EXISTS', KEYS[1])
            """;

    private LateCopies() {}

    /** Before more keys of these open slots move. What it cannot decide stays in the journal. */
    static void removeRevived(MasterPair pair, List<Integer> slots, Journal journal) {
        Predicate<DbKey> here = key -> slots.contains(key.slot());
        if (journal.sent.stream().noneMatch(here) && journal.late.stream().noneMatch(here)) {
            return;
        }
        CommandCounters source = CommandCounters.of(pair.source);
        if (journal.sent.stream().anyMatch(here) && !source.showNoFailureSince(journal.source)) {
            // Of these, one that has left the source may have moved in time.
            journal.sent.stream().filter(here).forEach(journal.late::add);
            journal.target = CommandCounters.UNKNOWN;
        }
        journal.sent.removeIf(here);
        // After a further MIGRATE or a failover, a key that has left the source may have its only copy on the target.
        CommandCounters target = journal.target;
        boolean provable = source.runId().equals(journal.source.runId())
                && source.migrates() == journal.source.migrates() + 1
                && target.runId().equals(pair.target.runId())
                && slots.stream().noneMatch(journal.torn::contains);
        boolean noMoreToCome = journal.late.stream().noneMatch(here) || disconnectSenders(pair.target);
        long askings = target.askings();
        for (DbKey key : journal.late.stream().filter(here).toList()) {
            pair.source.select(key.db());
            pair.target.select(key.db());
            if (!pair.source.exists(pair.source.call(ReadCommand.EXISTS, key.name()))) {
                pair.target.send(ReadCommand.ASKING);
                long expected = provable ? ++askings : -1;
                pair.target.send(MoveCommand.EVAL, REMOVE_IF_UNTOUCHED, 1, key.name(), expected, target.migrates());
                List<Reply> replies = pair.target.pacer.exchange(2);
                pair.target.connection.checked(ReadCommand.ASKING, replies.get(0));
                if (noMoreToCome && Objects.equals(replies.get(1).longOrNull(), 0L)) {
                    journal.late.remove(key);
                }
            }
        }
        journal.save();
    }

    /** What the network still holds of a MIGRATE could arrive at any time, even after the slot has closed. */
    private static boolean disconnectSenders(MasterConnection target) {
        if (requireNonNullElse(target.info("clients").number("connected_clients"), 0.0) > MOST_CLIENTS) {
            return false;
        }
        Reply clients = target.call(MoveCommand.CLIENT_LIST, "TYPE", "normal");
        return !clients.isError()
                && clients.asText()
                        .lines()
                        .map(SENDER::matcher)
                        .filter(Matcher::find)
                        .noneMatch(sender -> target.call(MoveCommand.CLIENT_KILL, "ID", sender.group(1))
                                .isError());
    }

    /** When no slot is open, those that were found open without a journal have to be judged by the user. */
    static void requireNoneUnknown(ApplyRun run) {
        if (run.journal.unknown.isEmpty()) {
            return;
        }
        run.journal.save();
        String doubt = "Slots " + SlotSet.of(run.journal.unknown).brief()
                + " were found open without a journal, and are closed now. "
                + "If a MIGRATE broke off there, it may have brought back keys that clients had deleted. ";
        if (!run.settings.keepDoubtfulKeys()) {
            throw Failure.refused(doubt
                    + "Run apply on the plan that has the journal, which lists them, or check these slots' keys against"
                    + " the application. Every run stops here until --keep-doubtful-keys says that they are right.");
        }
        run.operator.confirm(doubt + "This keeps their keys as they are.");
        run.journal.unknown.clear();
        run.journal.save();
    }

    /** When no slot is open, a key that is still in the journal and exists has to be judged by the user. */
    static void requireNoneInDoubt(ApplyRun run) {
        Journal journal = run.journal;
        if (journal.sent.isEmpty() && journal.late.isEmpty()) {
            return;
        }
        journal.late.addAll(journal.sent);
        journal.sent.clear();
        for (int db : journal.late.stream().map(DbKey::db).distinct().toList()) {
            try (KeyClient client = KeyClient.forReading(run.cluster, db, run.settings.maxLoadPercent())) {
                journal.late.removeIf(key -> key.db() == db
                        && client.call(key.name(), ReadCommand.EXISTS).asLong() == 0);
            }
        }
        journal.save();
        List<DbKey> keys = List.copyOf(journal.late);
        if (keys.isEmpty()) {
            return;
        }
        run.operator.list(DbKey.lines("in-doubt", keys));
        String doubt = "A MIGRATE broke off, and may have brought back " + DbKey.brief("in-doubt", keys)
                + " that clients had deleted. Clients see them, and nothing tells them from keys that moved in time or were written anew. ";
        if (!run.settings.keepDoubtfulKeys()) {
            throw Failure.refused(
                    doubt + "Check each against the application, and delete those that should be gone."
                            + " Every run stops here until none is left, or --keep-doubtful-keys says that the rest are right.");
        }
        run.operator.confirm(doubt + "This keeps them as they are.");
        journal.late.clear();
        journal.save();
    }
}
