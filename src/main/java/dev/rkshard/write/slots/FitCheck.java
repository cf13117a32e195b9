package dev.rkshard.write.slots;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Units;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.plan.slots.SlotPlan;
import dev.rkshard.write.slots.MasterPair.Stage;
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

    /** A line for each source and target. */
    final List<String> pairs = new ArrayList<>();

    /** The slots that MIGRATE may have been at. */
    final Set<Integer> migrating = new TreeSet<>();

    private final ApplyRun run;
    private final Map<Integer, SlotContents> contents = new HashMap<>();
    private final Set<Integer> underWay = new TreeSet<>();

    /** By the plan's name, the most bytes that a cache has to evict. */
    private final Map<String, Long> overflows = new LinkedHashMap<>();

    private int checked;
    private boolean anyOpen;

    FitCheck(ApplyRun run) {
        this.run = run;
    }

    /** The moves that are not done, those under way first. */
    List<SlotContents> run() {
        for (String name : run.masters.names()) {
            MasterConnection master = run.masters.get(name);
            run.atomic.awaitIdle(master, run.plan);
            for (int slot : master.view().self().partners().keySet()) {
                anyOpen = true;
                if (run.plan.moves().stream()
                        .noneMatch(move ->
                                move.slot() == slot && MasterPair.of(move).contains(name))) {
                    throw MasterPair.movedByAnother(slot);
                }
            }
        }
        run.plan.moves().stream()
                .collect(Collectors.groupingBy(MasterPair::of, LinkedHashMap::new, Collectors.toList()))
                .values()
                .forEach(this::check);
        List<SlotContents> left = run.plan.moves().stream()
                .flatMap(move -> Stream.ofNullable(contents.get(move.slot())))
                .sorted(Comparator.comparing(
                        one -> !underWay.contains(one.move().slot())))
                .toList();
        requireRoom(left);
        return left;
    }

    private void check(List<SlotPlan.Move> moves) {
        MasterPair pair = new MasterPair(run.masters, moves.get(0));
        if (!anyOpen) {
            pair.requireUp();
        }
        boolean sizable = pair.source.isUp();
        List<SlotContents> carried = new ArrayList<>();
        for (int from = 0; from < moves.size(); from += SLOTS_AT_ONCE) {
            List<SlotPlan.Move> some = moves.subList(from, Math.min(moves.size(), from + SLOTS_AT_ONCE));
            StrayKeys.requireNoneVisible(pair, SlotPlan.slotsOf(at(pair, some, Stage.WAITING, Stage.ANNOUNCED)));
            List<SlotPlan.Move> onSource = at(pair, some, Stage.WAITING, Stage.ANNOUNCED, Stage.OPEN, Stage.TORN);
            carried.addAll(
                    sizable
                            ? SlotContents.weigh(new SourceKeys(pair.source), onSource, Long.MAX_VALUE)
                            : onSource.stream().map(SlotContents::asPlanned).toList());
            at(pair, some, Stage.CLAIMED).forEach(move -> carried.add(SlotContents.asPlanned(move)));
            checked += some.size();
            run.progress.checked(checked);
        }
        run.evictions.countOnSource(pair.source, pair.source.info("stats"));
        if (carried.isEmpty()) {
            return;
        }
        pair.requireOneFormat();
        // Open slots are finished first, and the round that opens the next asks again.
        if (!anyOpen) {
            run.libraries.requireOnTarget(pair);
        }
        boolean isAtomic = run.atomic.serves(pair);
        if (!isAtomic && !anyOpen) {
            run.journal.requireWritable();
        }
        for (SlotContents one : carried) {
            contents.put(one.move().slot(), one);
            one.databases().forEach(pair.target::select);
            if (pair.stage(one.move().slot(), false).isUnderWay()) {
                underWay.add(one.move().slot());
                if (pair.sourceView.self().migrating().contains(one.move().slot())
                        || pair.importsFromFormerSource(one.move().slot())) {
                    migrating.add(one.move().slot());
                }
            } else if (!isAtomic) {
                one.requireNoKeyOver(run.settings.maxKeyBytes());
            }
        }
        pairs.add(pair.source + " -> " + pair.target + ": " + amount(carried) + ", " + run.atomic.method(pair));
    }

    private static List<SlotPlan.Move> at(MasterPair pair, List<SlotPlan.Move> moves, Stage... stages) {
        return moves.stream()
                .filter(move -> List.of(stages).contains(pair.stage(move.slot(), false)))
                .toList();
    }

    /** Plays the moves through in their order. */
    private void requireRoom(List<SlotContents> left) {
        Map<String, Headroom> rooms = new HashMap<>();
        run.masters.names().forEach(name -> rooms.put(name, Headroom.of(run.masters.get(name))));
        for (SlotContents one : left) {
            Headroom room = requireNonNull(rooms.get(one.move().to()));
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
                MasterConnection target = run.masters.get(overflow.getKey());
                Headroom room = Headroom.of(target);
                List<SlotContents> taken = contents.values().stream()
                        .filter(one -> one.move().to().equals(overflow.getKey()))
                        .toList();
                double keys = (double) target.info("keyspace").keys()
                        + taken.stream().mapToLong(SlotContents::keys).sum();
                long bytes = room.used()
                        + taken.stream().mapToLong(SlotContents::bytes).sum();
                evicted += (long) Math.ceil(keys * overflow.getValue() / bytes);
            }
        }
        return evicted;
    }

    SlotSet underWay() {
        return SlotSet.of(underWay);
    }

    static String amount(Collection<SlotContents> contents) {
        return Units.count(contents.size(), "slot") + " ("
                + Units.count(contents.stream().mapToLong(SlotContents::keys).sum(), "key") + ", about "
                + Units.bytes(contents.stream().mapToLong(SlotContents::bytes).sum()) + ")";
    }
}
