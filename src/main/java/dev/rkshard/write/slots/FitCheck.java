package dev.rkshard.write.slots;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Units;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.plan.slots.SlotPlan;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Holds a whole plan against the cluster before anything is written, and says what is left to do. */
final class FitCheck {
    private static final int SLOTS_AT_ONCE = 256;

    private final SlotPlan plan;
    private final Masters masters;
    private final MoveSettings settings;
    private final AtomicMigration atomic;
    private final Libraries libraries;
    private final MoveProgress progress;
    private final Map<Integer, Cargo> cargo = new HashMap<>();
    private final Set<Integer> underWay = new TreeSet<>();
    private final List<String> routes = new ArrayList<>();
    /** By the plan's name, the most bytes that a cache has to evict. */
    private final Map<String, Long> overflows = new LinkedHashMap<>();

    private int checked;
    private boolean anyOpen;

    FitCheck(
            SlotPlan plan,
            Masters masters,
            MoveSettings settings,
            AtomicMigration atomic,
            Libraries libraries,
            MoveProgress progress) {
        this.libraries = libraries;
        this.plan = plan;
        this.masters = masters;
        this.settings = settings;
        this.atomic = atomic;
        this.progress = progress;
    }

    /** The moves that are not done, those under way first. */
    List<Cargo> run() {
        for (String name : masters.names()) {
            Master master = masters.get(name);
            atomic.awaitIdle(master, plan);
            for (int slot : master.view().self().partners().keySet()) {
                anyOpen = true;
                if (plan.moves().stream()
                        .noneMatch(move -> move.slot() == slot && Route.of(move).contains(name))) {
                    throw Route.movedByAnother(slot);
                }
            }
        }
        plan.moves().stream()
                .collect(Collectors.groupingBy(Route::of, LinkedHashMap::new, Collectors.toList()))
                .values()
                .forEach(this::check);
        List<Cargo> left = plan.moves().stream()
                .flatMap(move -> Stream.ofNullable(cargo.get(move.slot())))
                .sorted(Comparator.comparing(
                        one -> !underWay.contains(one.move().slot())))
                .toList();
        requireRoom(left);
        return left;
    }

    private void check(List<SlotPlan.Move> moves) {
        Route route = new Route(masters, moves.get(0));
        if (!anyOpen) {
            route.requireUp();
        }
        boolean sizable = route.source.isUp();
        List<Cargo> carried = new ArrayList<>();
        for (int from = 0; from < moves.size(); from += SLOTS_AT_ONCE) {
            List<SlotPlan.Move> some = moves.subList(from, Math.min(moves.size(), from + SLOTS_AT_ONCE));
            Strays.requireNoneVisible(
                    route, SlotPlan.slotsOf(at(route, some, Set.of(Route.Stage.WAITING, Route.Stage.ANNOUNCED))));
            List<SlotPlan.Move> onSource = at(
                    route,
                    some,
                    Set.of(Route.Stage.WAITING, Route.Stage.ANNOUNCED, Route.Stage.OPEN, Route.Stage.TORN));
            carried.addAll(
                    sizable
                            ? Cargo.weigh(route.source, onSource, Long.MAX_VALUE, settings.maxKeyBytes())
                            : onSource.stream().map(Cargo::asPlanned).toList());
            at(route, some, Set.of(Route.Stage.CLAIMED)).forEach(move -> carried.add(Cargo.asPlanned(move)));
            checked += some.size();
            progress.checked(checked);
        }
        if (carried.isEmpty()) {
            return;
        }
        route.requireOneFormat();
        // Open slots are finished first, and the round that opens the next asks again.
        if (!anyOpen) {
            libraries.requireOnTarget(route);
        }
        boolean isAtomic = atomic.serves(route);
        for (Cargo one : carried) {
            cargo.put(one.move().slot(), one);
            one.databases().forEach(route.target::select);
            if (route.stage(one.move().slot(), false).isUnderWay()) {
                underWay.add(one.move().slot());
            } else if (!isAtomic) {
                one.requireNoKeyOver(settings.maxKeyBytes());
            }
        }
        routes.add(route.source + " -> " + route.target + ": " + amount(carried) + ", " + atomic.method(route));
    }

    private static List<SlotPlan.Move> at(Route route, List<SlotPlan.Move> moves, Set<Route.Stage> stages) {
        return moves.stream()
                .filter(move -> stages.contains(route.stage(move.slot(), false)))
                .toList();
    }

    /** Plays the moves through in their order. */
    private void requireRoom(List<Cargo> left) {
        Map<String, Room> rooms = new HashMap<>();
        masters.names().forEach(name -> rooms.put(name, Room.of(masters.get(name), settings)));
        for (Cargo one : left) {
            Room room = requireNonNull(rooms.get(one.move().to()));
            if (!room.holds(one) && !underWay.contains(one.move().slot())) {
                throw room.refusal(one.move().slot(), one.bytes(), false);
            }
            overflows.merge(one.move().to(), room.plus(one.bytes()).overflow(), Math::max);
            rooms.put(one.move().to(), room.plus(one.bytes()));
            rooms.computeIfPresent(one.move().from(), (name, source) -> source.plus(-one.bytes()));
        }
    }

    /** An estimate, for keys of the mean size of those that each cache has and takes. */
    long keysToBeEvicted() {
        long evicted = 0;
        for (Map.Entry<String, Long> overflow : overflows.entrySet()) {
            if (overflow.getValue() > 0) {
                Master target = masters.get(overflow.getKey());
                Room room = Room.of(target, settings);
                List<Cargo> taken = cargo.values().stream()
                        .filter(one -> one.move().to().equals(overflow.getKey()))
                        .toList();
                double keys = (double) target.keys()
                        + taken.stream().mapToLong(Cargo::keys).sum();
                long bytes =
                        room.used() + taken.stream().mapToLong(Cargo::bytes).sum();
                evicted += (long) Math.ceil(keys * overflow.getValue() / bytes);
            }
        }
        return evicted;
    }

    /** A line for each source and target. */
    List<String> routes() {
        return routes;
    }

    SlotSet underWay() {
        return SlotSet.of(underWay);
    }

    static String amount(Collection<Cargo> cargo) {
        return Units.count(cargo.size(), "slot") + " ("
                + Units.count(cargo.stream().mapToLong(Cargo::keys).sum(), "key") + ", about "
                + Units.bytes(cargo.stream().mapToLong(Cargo::bytes).sum()) + ")";
    }
}
