package dev.rkshard.write.slots;

import dev.rkshard.base.Failure;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.plan.slots.SlotPlan;
import dev.rkshard.redis.Cluster;
import dev.rkshard.redis.Credentials;
import dev.rkshard.redis.ReadCommand;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Moves one group of slots along one route. Each round starts from what the masters say, so any round can be repeated. */
final class MoveRound {
    /** Commands on several keys of an open slot may have to be retried, so few are open at once. */
    private static final int MOST_OPEN = 16;

    private static final int MOST_IN_A_JOB = 256;

    private final SlotPlan plan;
    private final Masters masters;
    private final MoveSettings settings;
    private final Credentials credentials;
    private final MoveOperator operator;
    private final AtomicMigration atomic;
    private final Handover handover;
    private final ReplicaLag lag = new ReplicaLag();
    private final Drain drain;
    private final Libraries libraries;
    private final Journal journal;
    private final Evictions evictions;
    /** The slots that this run has opened and not closed. */
    private final Set<Integer> opened = new TreeSet<>();

    private final Map<List<String>, Link> links = new HashMap<>();
    private final Set<Link> proven = new HashSet<>();

    MoveRound(
            SlotPlan plan,
            Masters masters,
            MoveSettings settings,
            Cluster cluster,
            MoveOperator operator,
            AtomicMigration atomic,
            Libraries libraries,
            Journal journal,
            MoveProgress progress) {
        this.plan = plan;
        this.masters = masters;
        this.settings = settings;
        this.operator = operator;
        this.atomic = atomic;
        credentials = cluster.settings().credentials();
        handover = new Handover(new Patience(settings.retryFor(), cluster.cancellation()));
        this.libraries = libraries;
        this.journal = journal;
        evictions = new Evictions(masters, settings);
        drain = new Drain(settings, progress, lag, evictions, journal, operator);
    }

    /** A target has no room for its next slot. It may have, once it has given some of its own. */
    static final class Full extends Exception {
        private static final long serialVersionUID = 1L;
        final Failure refusal;

        Full(Failure refusal) {
            this.refusal = refusal;
        }
    }

    SlotSet open() {
        return SlotSet.of(opened);
    }

    /** For after the last round. The others are checked by the round that follows. */
    void requireNoEvictions() {
        evictions.requireNone();
    }

    /** Works on the first of these moves, which share a route. Returns the slots that are now done, if any. */
    List<Integer> run(List<SlotPlan.Move> moves) throws Full {
        SlotPlan.Move first = moves.get(0);
        atomic.rest();
        atomic.awaitIdle(masters.get(first.from()), plan);
        atomic.awaitIdle(masters.get(first.to()), plan);
        Route route = new Route(masters, first);
        Map<Route.Stage, List<Integer>> stages = SlotPlan.slotsOf(moves).stream()
                .collect(Collectors.groupingBy(slot -> route.stage(slot, opened.contains(slot))));
        Function<Route.Stage, List<Integer>> at = stage -> stages.getOrDefault(stage, List.of());
        List<Integer> done = Stream.of(Route.Stage.DONE, Route.Stage.CLAIMED)
                .flatMap(stage -> at.apply(stage).stream())
                .toList();
        if (!done.isEmpty()) {
            return release(route, done);
        }
        route.requireOneFormat();
        evictions.watch(first);
        List<Integer> underWay = Stream.of(Route.Stage.TORN, Route.Stage.OPEN, Route.Stage.ANNOUNCED)
                .flatMap(stage -> at.apply(stage).stream())
                .toList();
        if (underWay.isEmpty()) {
            return begin(route, moves);
        }
        Strays.requireNoneVisible(route, at.apply(Route.Stage.ANNOUNCED));
        if (journal.torn.addAll(at.apply(Route.Stage.TORN))) {
            journal.save();
        }
        List<Integer> torn = at.apply(Route.Stage.TORN).stream()
                .filter(slot -> !route.sourceView.self().migrating().contains(slot))
                .toList();
        if (!torn.isEmpty()) {
            operator.note(
                    route.source + " took over without knowing that slots "
                            + SlotSet.of(torn).brief()
                            + " were open. Until now, its clients missed the keys that had already moved, and could not delete them.");
        }
        return migrate(route, link(route, first), underWay);
    }

    private List<Integer> begin(Route route, List<SlotPlan.Move> moves) throws Full {
        route.requireUp();
        libraries.requireOnTarget(route);
        boolean isAtomic = atomic.serves(route);
        List<Cargo> cargo = withinRoom(
                route,
                Cargo.weigh(
                        route.source,
                        moves.subList(0, Math.min(moves.size(), isAtomic ? MOST_IN_A_JOB : MOST_OPEN)),
                        isAtomic ? AtomicMigration.jobBytes(Room.of(route.source, settings)) : Drain.BATCH_BYTES,
                        settings.maxKeyBytes()));
        List<Integer> slots = cargo.stream().map(one -> one.move().slot()).toList();
        cargo.forEach(one -> one.databases().forEach(route.target::select));
        lag.requireCaughtUp(route.target);
        Strays.requireNoneVisible(route, slots);
        Strays.requireNoneHidden(route, slots);
        if (isAtomic) {
            return atomic.move(
                            route, slots, cargo.stream().mapToLong(Cargo::bytes).sum())
                    ? release(route, slots)
                    : List.of();
        }
        cargo.forEach(one -> one.requireNoKeyOver(settings.maxKeyBytes()));
        Link link = link(route, moves.get(0));
        cargo.stream()
                .filter(one -> one.keys() > 0 && !proven.contains(link))
                .findFirst()
                .ifPresent(one -> prove(route, link, one));
        return migrate(route, link, slots);
    }

    private List<Cargo> withinRoom(Route route, List<Cargo> cargo) throws Full {
        Room room = Room.of(route.target, settings);
        int count = 0;
        while (count < cargo.size() && room.holds(cargo.get(count))) {
            room = room.plus(cargo.get(count++).bytes());
        }
        if (count == 0) {
            throw new Full(room.refusal(cargo.get(0).move().slot(), cargo.get(0).bytes(), false));
        }
        return cargo.subList(0, count);
    }

    private Link link(Route route, SlotPlan.Move move) {
        return links.compute(
                Route.of(move),
                (unused, known) -> known != null && known.joins(route)
                        ? known
                        : new Link(route, credentials, masters.migrateTimeout()));
    }

    private void prove(Route route, Link link, Cargo cargo) {
        int db = cargo.databases().iterator().next();
        route.source.select(db);
        SlotKeys keys = new SlotKeys(route.source, cargo.move().slot(), settings.maxKeyBytes());
        keys.sized(keys.first(SlotKeys.MOST_AT_ONCE)).stream()
                .min(Comparator.comparingLong(SlotKeys.Sized::bytes))
                .ifPresent(smallest -> {
                    route.source.require(ReadCommand.EXISTS, smallest.key());
                    link.prove(db, smallest.key());
                    proven.add(link);
                });
    }

    private List<Integer> migrate(Route route, Link link, List<Integer> slots) {
        handover.open(route, slots);
        opened.addAll(slots);
        drain.empty(route, link, slots);
        handover.claim(route, slots);
        return release(route, slots);
    }

    private List<Integer> release(Route route, List<Integer> slots) {
        handover.release(route, slots);
        slots.forEach(opened::remove);
        if (journal.torn.removeAll(Set.copyOf(slots))) {
            journal.save();
        }
        return slots;
    }
}
