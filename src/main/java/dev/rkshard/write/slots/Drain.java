package dev.rkshard.write.slots;

import static java.util.Objects.requireNonNull;

import dev.rkshard.model.Failure;
import dev.rkshard.model.KeyName;
import dev.rkshard.model.Units;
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
import org.jspecify.annotations.Nullable;

/** Empties open slots of a source with MIGRATE, in batches that block it only briefly. */
final class Drain {
    static final long BATCH_BYTES = 512 * Units.KIB;

    private static final int MOST_LEFT_BEHIND = 1000;
    private static final int MOST_NAMED = 10;

    /** Keys that stayed on the source when a MIGRATE broke off, and may have reached the target too. */
    private record InDoubt(int db, List<KeyName> keys) {}

    private final MoveSettings settings;
    private final MoveProgress progress;
    private final ReplicaLag lag;
    /** The slots in which a key on both masters may be two different keys. */
    private final Set<Integer> torn = new HashSet<>();
    /** Those of a MIGRATE that was not confirmed. No client has been sent to the target for them. */
    private final Set<KeyName> unconfirmed = new HashSet<>();

    private @Nullable InDoubt inDoubt;

    Drain(MoveSettings settings, MoveProgress progress, ReplicaLag lag) {
        this.settings = settings;
        this.progress = progress;
        this.lag = lag;
    }

    /** Returns whether that is news. */
    boolean markTorn(int slot) {
        return torn.add(slot);
    }

    /** Returns when every database of the source is empty of these slots. Being open, they get no new keys there. */
    void empty(Route route, Link link, List<Integer> slots) {
        settleDoubts(route);
        Map<Integer, Map<Integer, Long>> counts = route.source.countKeys(slots);
        while (!counts.isEmpty()) {
            List<KeyName> twice = new ArrayList<>();
            List<SlotKeys.Sized> large = new ArrayList<>();
            counts.forEach((db, inDb) -> inDb.keySet().forEach(slot -> empty(route, link, db, slot, twice, large)));
            if (!twice.isEmpty()) {
                throw Failure.refused(
                        "After the failover, " + route.source + " and " + route.target + " each have a copy of "
                                + named(twice) + ". Clients see that on " + route.source
                                + ", which may lack what was written before. Merge what you need of the other: going on discards it.");
            }
            if (!large.isEmpty()) {
                throw SlotKeys.tooLarge(
                        Collections.max(large, Comparator.comparingLong(SlotKeys.Sized::bytes)),
                        settings.maxKeyBytes());
            }
            counts = route.source.countKeys(slots);
        }
        unconfirmed.clear();
    }

    /** Leaves behind the keys that it adds to {@code twice} and {@code large}. */
    private void empty(Route route, Link link, int db, int slot, List<KeyName> twice, List<SlotKeys.Sized> large) {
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
                twice.addAll(refused);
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
            throw room.refusal(slot, 2 * bytes);
        }
        List<KeyName> onBoth =
                send(route, link, db, batch.stream().map(SlotKeys.Sized::key).toList(), List.of());
        // While the source has a key, clients use that copy.
        Map<Boolean, List<KeyName>> outdated = onBoth.stream()
                .collect(Collectors.partitioningBy(key -> !torn.contains(slot) || unconfirmed.contains(key)));
        if (!requireNonNull(outdated.get(true)).isEmpty()) {
            send(route, link, db, requireNonNull(outdated.get(true)), List.of("REPLACE"));
        }
        progress.carried(batch.size(), bytes);
        return requireNonNull(outdated.get(false));
    }

    /** Returns the keys that the target already has. */
    private List<KeyName> send(Route route, Link link, int db, List<KeyName> keys, List<String> options) {
        List<KeyName> fresh = keys.stream().filter(unconfirmed::add).toList();
        link.send(db, keys, options);
        // In the same write, so that they are answered before a client can change anything.
        keys.forEach(key -> route.source.send(ReadCommand.EXISTS, key));
        List<Reply> replies = route.source.pacer().exchange(1 + keys.size());
        Reply outcome = replies.get(0);
        List<KeyName> stayed = IntStream.range(0, keys.size())
                .filter(i -> exists(route.source, replies.get(i + 1)))
                .mapToObj(keys::get)
                .toList();
        if (outcome.isError("IOERR")) {
            inDoubt = new InDoubt(db, stayed);
            throw link.failure(outcome);
        }
        fresh.forEach(unconfirmed::remove);
        if (outcome.isError() && !String.valueOf(outcome.error()).contains("BUSYKEY")) {
            throw link.failure(outcome);
        }
        return outcome.isError() ? stayed : List.of();
    }

    /** A doubtful key that is still on the source will replace its copy. One that was deleted since would live on in it. */
    private void settleDoubts(Route route) {
        InDoubt doubt = inDoubt;
        if (doubt == null) {
            return;
        }
        route.source.select(doubt.db());
        route.target.select(doubt.db());
        List<KeyName> revived = doubt.keys().stream()
                .filter(key -> !exists(route.source, route.source.call(ReadCommand.EXISTS, key)))
                .filter(key -> {
                    route.target.send(ReadCommand.ASKING);
                    route.target.send(ReadCommand.EXISTS, key);
                    List<Reply> replies = route.target.pacer().exchange(2);
                    route.target.checked(ReadCommand.ASKING, replies.get(0));
                    return exists(route.target, replies.get(1));
                })
                .toList();
        inDoubt = null;
        if (!revived.isEmpty()) {
            throw Failure.refused("A MIGRATE timed out, and reached " + route.target + " late with " + named(revived)
                    + " that clients had deleted by then. Delete them again, unless they have been written anew.");
        }
    }

    private static boolean exists(Master master, Reply reply) {
        return !reply.isRedirect() && master.checked(ReadCommand.EXISTS, reply).asLong() > 0;
    }

    private static String named(List<KeyName> keys) {
        return Units.count(keys.size(), "key") + " ("
                + keys.stream()
                        .limit(MOST_NAMED)
                        .map(key -> key.abbreviated().toString())
                        .collect(Collectors.joining(", "))
                + (keys.size() > MOST_NAMED ? ", ..." : "") + ")";
    }
}
