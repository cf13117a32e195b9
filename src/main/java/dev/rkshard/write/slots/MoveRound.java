package dev.rkshard.write.slots;

import dev.rkshard.base.Failure;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.plan.slots.SlotPlan;
import dev.rkshard.write.slots.MasterPair.Stage;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Moves one group of slots between one pair of masters. Each round starts from what the masters say, so any round can be repeated. */
final class MoveRound {
    /** Commands on several keys of an open slot may have to be retried, so few are open at once. */
    private static final int MOST_OPEN = 16;

    private static final int MOST_IN_A_JOB = 256;

    private final ApplyRun run;

    private final Set<DbKey> outdated = new HashSet<>();
    /** The slots that this run has opened and not closed. */
    private final Set<Integer> opened = new TreeSet<>();

    private final Map<List<String>, MigrateCommand> commands = new HashMap<>();

    MoveRound(ApplyRun run) {
        this.run = run;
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

    /** Works on the first of these moves, which share a pair. Returns the slots that are now done, if any. */
    List<Integer> run(List<SlotPlan.Move> moves) throws Full {
        SlotPlan.Move first = moves.get(0);
        run.atomic.rest();
        run.atomic.awaitIdle(run.masters.get(first.from()), run.plan);
        run.atomic.awaitIdle(run.masters.get(first.to()), run.plan);
        MasterPair pair = new MasterPair(run.masters, first);
        Map<Stage, List<Integer>> stages = SlotPlan.slotsOf(moves).stream()
                .collect(Collectors.groupingBy(slot -> pair.stage(slot, opened.contains(slot))));
        List<Integer> done = at(stages, Stage.DONE, Stage.CLAIMED);
        if (!done.isEmpty()) {
            return release(pair, done);
        }
        pair.requireOneFormat();
        run.evictions.watch(first);
        List<Integer> underWay = at(stages, Stage.TORN, Stage.OPEN, Stage.ANNOUNCED);
        if (underWay.isEmpty()) {
            return begin(pair, moves);
        }
        StrayKeys.requireNoneVisible(pair, at(stages, Stage.ANNOUNCED));
        if (run.journal.torn.addAll(at(stages, Stage.TORN))) {
            run.journal.save();
        }
        List<Integer> torn = at(stages, Stage.TORN).stream()
                .filter(slot -> !pair.sourceView.self().migrating().contains(slot))
                .toList();
        if (!torn.isEmpty()) {
            run.operator.note(
                    pair.source + " took over without knowing that slots "
                            + SlotSet.of(torn).brief()
                            + " were open. Until now, its clients missed the keys that had already moved, and could not delete them.");
        }
        return migrate(pair, command(pair, first), underWay, new SourceKeys(pair.source));
    }

    private static List<Integer> at(Map<Stage, List<Integer>> slots, Stage... stages) {
        return Stream.of(stages)
                .flatMap(stage -> slots.getOrDefault(stage, List.of()).stream())
                .toList();
    }

    private List<Integer> begin(MasterPair pair, List<SlotPlan.Move> moves) throws Full {
        pair.requireUp();
        run.libraries.requireOnTarget(pair);
        SourceKeys keys = new SourceKeys(pair.source);
        boolean isAtomic = run.atomic.serves(pair);
        List<SlotPlan.Move> next = moves.subList(0, Math.min(moves.size(), isAtomic ? MOST_IN_A_JOB : MOST_OPEN));
        long mostBytes = isAtomic ? AtomicMigration.jobBytes(Headroom.of(pair.source)) : KeyMigration.BATCH_BYTES;
        List<SlotContents> contents = withinRoom(pair, SlotContents.weigh(keys, next, mostBytes));
        List<Integer> slots = contents.stream().map(one -> one.move().slot()).toList();
        contents.forEach(one -> one.databases().forEach(pair.target::select));
        run.lag.requireCaughtUp(pair.target);
        StrayKeys.requireNoneVisible(pair, slots);
        StrayKeys.requireNoneHidden(pair, slots);
        if (isAtomic) {
            long bytes = contents.stream().mapToLong(SlotContents::bytes).sum();
            return run.atomic.move(pair, slots, bytes) ? release(pair, slots) : List.of();
        }
        contents.forEach(one -> one.requireNoKeyOver(run.settings.maxKeyBytes()));
        run.journal.requireWritable();
        MigrateCommand migrate = command(pair, moves.get(0));
        contents.forEach(one -> migrate.prove(one, keys));
        return migrate(pair, migrate, slots, keys);
    }

    private List<SlotContents> withinRoom(MasterPair pair, List<SlotContents> contents) throws Full {
        Headroom room = Headroom.of(pair.target);
        int count = 0;
        while (count < contents.size() && room.holds(contents.get(count))) {
            room = room.plus(contents.get(count++).bytes());
        }
        if (count == 0) {
            throw new Full(
                    room.refusal(contents.get(0).move().slot(), contents.get(0).bytes(), false));
        }
        return contents.subList(0, count);
    }

    private MigrateCommand command(MasterPair pair, SlotPlan.Move move) {
        return commands.compute(
                MasterPair.of(move),
                (unused, known) -> known != null && known.joins(pair) ? known : new MigrateCommand(pair, run));
    }

    private List<Integer> migrate(MasterPair pair, MigrateCommand migrate, List<Integer> slots, SourceKeys keys) {
        Handover handover = new Handover(pair, slots, run.waiting);
        run.journal.setOpen(true);
        handover.open();
        opened.addAll(slots);
        new KeyMigration(run, pair, migrate, outdated).empty(slots, keys);
        handover.claim();
        return release(pair, slots);
    }

    private List<Integer> release(MasterPair pair, List<Integer> slots) {
        new Handover(pair, slots, run.waiting).release();
        slots.forEach(opened::remove);
        run.evictions.countOnSource(pair.source, pair.source.info("stats"));
        if (run.journal.torn.removeAll(Set.copyOf(slots))) {
            run.journal.save();
        }
        return slots;
    }
}
