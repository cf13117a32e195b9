package dev.rkshard.write.slots;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.model.keys.KeyName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Empties open slots of a source with MIGRATE, in batches that block it only briefly. */
final class KeyMigration {
    static final long BATCH_BYTES = 512 * Units.KIB;
    private static final int MOST_LEFT_BEHIND = 1000;

    private final ApplyRun run;
    private final Journal journal;
    private final MasterPair pair;
    private final MigrateCommand migrate;
    private final Set<DbKey> outdated;
    private final List<DbKey> twice = new ArrayList<>();
    private final List<SourceKeys.Sized> large = new ArrayList<>();

    /** {@code outdated} are the keys whose copy on the target, if they have one, may be replaced. */
    KeyMigration(ApplyRun run, MasterPair pair, MigrateCommand migrate, Set<DbKey> outdated) {
        this.run = run;
        this.journal = run.journal;
        this.pair = pair;
        this.migrate = migrate;
        this.outdated = outdated;
    }

    /** Returns when every database of the source is empty of these slots. Being open, they get no new keys there. */
    void empty(List<Integer> slots, SourceKeys keys) {
        LateCopies.removeRevived(pair, slots, journal);
        for (var counts = pair.source.countKeys(slots); !counts.isEmpty(); counts = pair.source.countKeys(slots)) {

            counts.forEach((db, inDb) -> inDb.forEach((slot, count) -> empty(keys, db, slot, count)));
            if (!twice.isEmpty()) {
                settle(slots);
            } else if (!large.isEmpty()) {
                Collections.max(large, Comparator.comparingLong(SourceKeys.Sized::bytes))
                        .requireAtMost(run.settings.maxKeyBytes());
            }
            twice.clear();
            large.clear();
        }
        outdated.clear();
    }

    /** Returns only if the target's copies of the keys that both have may be replaced. */
    private void settle(List<Integer> slots) {
        long left = pair.source.countKeys(slots).values().stream()
                .flatMap(inDb -> inDb.values().stream())
                .reduce(0L, Long::sum);
        long untried = left - twice.size() - large.size();
        String conflict = "After the failover, " + pair.source + " and " + pair.target + " each have a copy of "
                + DbKey.brief("conflict", twice) + ". Clients see that on " + pair.source
                + ", which may lack what was written before. "
                + (untried > 0 ? "Up to " + Units.count(untried) + " more can be told of only after these. " : "");
        run.operator.list(DbKey.lines("conflict", twice));
        if (!run.settings.discardTargetCopies()) {
            throw Failure.refused(conflict
                    + "Merge the two copies of each, as docs/apply.md shows. Until then, every run stops here.");
        }
        run.operator.confirm(conflict + "This discards the only copy of what " + pair.target + " holds in "
                + Units.count(twice.size(), "key") + ".");
        outdated.addAll(twice);
    }

    /** Leaves behind the keys that it adds to {@link #twice} and {@link #large}. */
    private void empty(SourceKeys keys, int db, int slot, long count) {
        // MIGRATE does not wait for the answer to its SELECT, and would put the keys into another database.
        pair.target.select(db);

        Set<KeyName> left = new HashSet<>();

        for (long untried = count; untried > 0 && left.size() < MOST_LEFT_BEHIND; ) {
            List<KeyName> listed = keys.first(db, slot, Math.min(untried, SourceKeys.MOST_AT_ONCE) + left.size());
            List<SourceKeys.Sized> sized = new ArrayList<>(keys.sized(
                    listed.stream().filter(key -> !left.contains(key)).toList()));
            untried = sized.isEmpty() ? 0 : untried - sized.size();
            for (SourceKeys.Sized key : sized) {
                if (key.bytes() > run.settings.maxKeyBytes()) {
                    large.add(key);
                    left.add(key.key());
                }
            }
            sized.removeIf(key -> left.contains(key.key()));
            batches(db, sized).forEach(batch -> move(db, batch, left));
        }
    }

    /** A key that is larger than a batch goes alone. So does one in doubt, since only then the reply tells whether it moved. */
    private List<List<SourceKeys.Sized>> batches(int db, List<SourceKeys.Sized> keys) {
        List<List<SourceKeys.Sized>> batches = new ArrayList<>();
        long bytes = 0;
        for (SourceKeys.Sized key : keys) {
            DbKey id = new DbKey(db, key.key());
            long weight = outdated.contains(id) || journal.late.contains(id) ? BATCH_BYTES + 1 : key.bytes();
            if (batches.isEmpty() || bytes + weight > BATCH_BYTES) {
                batches.add(new ArrayList<>());
                bytes = 0;
            }
            batches.get(batches.size() - 1).add(key);
            bytes += weight;
        }
        return batches;
    }

    /** Adds to {@code left} the keys that stay because the target has a copy that may be the better one. */
    private void move(int db, List<SourceKeys.Sized> batch, Set<KeyName> left) {
        long bytes = batch.stream().mapToLong(SourceKeys.Sized::bytes).sum();
        run.lag.requireCaughtUp(pair.target);
        Headroom room = Headroom.of(pair.target);
        if (!room.holdsAtAll(2 * bytes)) {
            throw room.refusal(batch.get(0).key().slot(), 2 * bytes, true);
        }
        run.evictions.requireNoneOnTarget();
        List<DbKey> onBoth =
                send(batch.stream().map(key -> new DbKey(db, key.key())).toList());
        for (DbKey key : onBoth) {
            if (outdated.contains(key)) {
                send(List.of(key));
            } else {
                twice.add(key);
                left.add(key.name());
            }
        }
        run.progress.carried(batch.size(), bytes);
    }

    /** Returns the keys that the target already has. */
    private List<DbKey> send(List<DbKey> keys) {
        List<String> options = outdated.containsAll(keys) ? List.of("REPLACE") : List.of();
        // While the source has a key, clients use that copy.
        keys.stream().filter(key -> !journal.torn.contains(key.slot())).forEach(outdated::add);
        CommandCounters source = CommandCounters.of(pair.source);
        pair.source.pacer.rest();
        CommandCounters target = migrate.awaitTarget(keys.get(0).name());
        journal.target = journal.late.isEmpty() ? target : CommandCounters.UNKNOWN;
        journal.source = source;
        journal.sent.addAll(keys);
        journal.save();

        MigrateCommand.Result result = migrate.run(keys, options);
        run.evictions.countOnSource(pair.source, result.stats());
        keys.forEach(journal.sent::remove);
        keys.stream().filter(key -> !result.stayed().contains(key)).forEach(outdated::remove);
        if (result.moved()) {
            keys.forEach(journal.late::remove);
        } else if (result.mayHaveCopied()) {
            journal.late.addAll(result.undisturbed() ? result.stayed() : keys);
            journal.target = result.stayed().containsAll(journal.late) ? journal.target : CommandCounters.UNKNOWN;
        }
        journal.save();
        if (result.reply().isError() && !result.wasRefusedAsPresent()) {
            throw migrate.failure(result.reply());
        }
        return result.wasRefusedAsPresent() ? result.stayed() : List.of();
    }
}
