package dev.rkshard.write.slots;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Empties open slots of a source with MIGRATE, in batches that block it only briefly. */
final class Drain {
    static final long BATCH_BYTES = 512 * Units.KIB;

    private static final int MOST_LEFT_BEHIND = 1000;

    private final MoveSettings settings;
    private final MoveProgress progress;
    private final ReplicaLag lag;
    private final Evictions evictions;
    private final Journal journal;
    private final MoveOperator operator;
    /** Those of a MIGRATE that was not confirmed. No client has been sent to the target for them. */
    private final Set<DbKey> unconfirmed = new HashSet<>();
    /** Those whose copy on the target the user has given up. */
    private final Set<DbKey> discarded = new HashSet<>();

    Drain(
            MoveSettings settings,
            MoveProgress progress,
            ReplicaLag lag,
            Evictions evictions,
            Journal journal,
            MoveOperator operator) {
        this.settings = settings;
        this.progress = progress;
        this.lag = lag;
        this.evictions = evictions;
        this.journal = journal;
        this.operator = operator;
    }

    /** Returns when every database of the source is empty of these slots. Being open, they get no new keys there. */
    void empty(Route route, Link link, List<Integer> slots) {
        LateCopies.requireNoneRevived(route, slots, journal, operator);
        Map<Integer, Map<Integer, Long>> counts = route.source.countKeys(slots);
        while (!counts.isEmpty()) {
            List<DbKey> twice = new ArrayList<>();
            List<SlotKeys.Sized> large = new ArrayList<>();
            counts.forEach((db, inDb) -> inDb.keySet().forEach(slot -> empty(route, link, db, slot, twice, large)));
            if (!twice.isEmpty()) {
                settle(route, slots, twice, large.size());
            } else if (!large.isEmpty()) {
                throw SlotKeys.tooLarge(
                        Collections.max(large, Comparator.comparingLong(SlotKeys.Sized::bytes)),
                        settings.maxKeyBytes());
            }
            counts = route.source.countKeys(slots);
        }
        LateCopies.requireNoneRevived(route, slots, journal, operator);
        unconfirmed.clear();
        discarded.clear();
    }

    /** Returns only if the target's copies of these keys may be replaced. */
    private void settle(Route route, List<Integer> slots, List<DbKey> twice, int large) {
        long untried = route.source.countKeys(slots).values().stream()
                        .flatMap(inDb -> inDb.values().stream())
                        .mapToLong(count -> count)
                        .sum()
                - twice.size()
                - large;
        String conflict = "After the failover, " + route.source + " and " + route.target + " each have a copy of "
                + DbKey.brief("conflict", twice) + ". Clients see that on " + route.source
                + ", which may lack what was written before. "
                + (untried > 0 ? "Up to " + Units.count(untried) + " more can be told of only after these. " : "");
        operator.list(DbKey.lines("conflict", twice));
        if (!settings.discardTargetCopies()) {
            throw Failure.refused(conflict
                    + "Merge the two copies of each, as docs/apply.md shows. Until then, every run stops here.");
        }
        operator.confirm(conflict + "This discards the only copy of what " + route.target + " holds in "
                + Units.count(twice.size(), "key") + ".");
        discarded.addAll(twice);
    }

    /** Leaves behind the keys that it adds to {@code twice} and {@code large}. */
    private void empty(Route route, Link link, int db, int slot, List<DbKey> twice, List<SlotKeys.Sized> large) {
        // MIGRATE does not wait for the answer to its SELECT, and would put the keys into another database.
        route.target.select(db);
        route.source.select(db);
        SlotKeys keys = new SlotKeys(route.source, slot, settings.maxKeyBytes());
        Set<KeyName> left = new HashSet<>();
        List<KeyName> listed = keys.first(SlotKeys.MOST_AT_ONCE);
        while (!left.containsAll(listed) && left.size() < MOST_LEFT_BEHIND) {
            List<SlotKeys.Sized> sized = keys.sized(
                    listed.stream().filter(key -> !left.contains(key)).toList());
            sized.stream().filter(key -> key.bytes() > settings.maxKeyBytes()).forEach(key -> {
                large.add(key);
                left.add(key.key());
            });
            for (List<SlotKeys.Sized> batch : batches(
                    sized.stream().filter(key -> !left.contains(key.key())).toList())) {
                List<KeyName> refused = migrate(route, link, db, slot, batch);
                twice.addAll(DbKey.of(db, refused));
                left.addAll(refused);
            }
            keys.ask(left.size());
            listed = keys.heard(route.source.pacer().exchange(1).get(0), SlotKeys.MOST_AT_ONCE);
        }
    }

    /** A key that is larger than a batch goes alone. */
    private static List<List<SlotKeys.Sized>> batches(List<SlotKeys.Sized> keys) {
        List<List<SlotKeys.Sized>> batches = new ArrayList<>();
        long bytes = 0;
        for (SlotKeys.Sized key : keys) {
            if (batches.isEmpty() || bytes + key.bytes() > BATCH_BYTES) {
                batches.add(new ArrayList<>());
                bytes = 0;
            }
            batches.get(batches.size() - 1).add(key);
            bytes += key.bytes();
        }
        return batches;
    }

    /** Returns the keys that stay because the target has a copy that may be the better one. */
    private List<KeyName> migrate(Route route, Link link, int db, int slot, List<SlotKeys.Sized> batch) {
        long bytes = batch.stream().mapToLong(SlotKeys.Sized::bytes).sum();
        lag.requireCaughtUp(route.target);
        // This also shows that the target answers, before the source blocks on it.
        Room room = Room.of(route.target, settings);
        if (!room.holdsAtAll(2 * bytes)) {
            throw room.refusal(slot, 2 * bytes, true);
        }
        evictions.requireNone();
        List<KeyName> onBoth =
                send(route, link, db, batch.stream().map(SlotKeys.Sized::key).toList(), List.of());
        // While the source has a key, clients use that copy.
        Map<Boolean, List<KeyName>> outdated = onBoth.stream()
                .collect(Collectors.partitioningBy(key -> !journal.torn.contains(slot)
                        || unconfirmed.contains(new DbKey(db, key))
                        || discarded.contains(new DbKey(db, key))));
        if (!requireNonNull(outdated.get(true)).isEmpty()) {
            send(route, link, db, requireNonNull(outdated.get(true)), List.of("REPLACE"));
        }
        progress.carried(batch.size(), bytes);
        return requireNonNull(outdated.get(false));
    }

    /** Returns the keys that the target already has. */
    private List<KeyName> send(Route route, Link link, int db, List<KeyName> keys, List<String> options) {
        List<DbKey> sent = DbKey.of(db, keys);
        List<DbKey> fresh = sent.stream().filter(unconfirmed::add).toList();
        journal.sender = route.source.id();
        journal.sent.addAll(sent);
        journal.save();
        link.send(db, keys, options);
        // In the same write, so that they are answered before a client can change anything.
        keys.forEach(key -> route.source.send(ReadCommand.EXISTS, key));
        List<Reply> replies = route.source.pacer().exchange(1 + keys.size());
        Reply outcome = replies.get(0);
        List<KeyName> stayed = IntStream.range(0, keys.size())
                .filter(i -> route.source.exists(replies.get(i + 1)))
                .mapToObj(keys::get)
                .toList();
        Set<DbKey> staying = Set.copyOf(DbKey.of(db, stayed));
        sent.forEach(journal.sent::remove);
        sent.stream().filter(key -> !staying.contains(key)).forEach(journal.late::remove);
        if (outcome.isError("IOERR")) {
            journal.late.addAll(DbKey.of(db, stayed));
        }
        journal.save();
        if (outcome.isError("IOERR")) {
            throw link.failure(outcome);
        }
        fresh.forEach(unconfirmed::remove);
        if (outcome.isError() && !String.valueOf(outcome.error()).contains("BUSYKEY")) {
            throw link.failure(outcome);
        }
        return outcome.isError() ? stayed : List.of();
    }
}
