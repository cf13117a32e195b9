package dev.rkshard.write.slots;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.model.cluster.ClusterNodes;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.plan.slots.SlotPlan;
import dev.rkshard.redis.Cluster;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.NodeFailure;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.write.Operator;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Checks a slot plan, asks, and makes its moves, through failovers. */
public final class SlotMover {
    private static final Duration RETRY_PAUSE = Duration.ofMillis(50);
    private static final Duration LONGEST_SILENCE = Duration.ofMinutes(1);
    private static final double NOTED_SHARE = 0.1;

    private final ApplyRun run;
    private final MoveRound round;
    /** By slot, in the order of the moves. */
    private final Map<Integer, SlotContents> pending = new LinkedHashMap<>();
    /** The pairs whose target was full since the last move. */
    private final Set<List<String>> full = new HashSet<>();

    /** The pair of a round that broke off, and may have left slots open. */
    private @Nullable List<String> unfinished;

    private double notedShare;
    private Duration notedAt = Duration.ZERO;

    private SlotMover(ApplyRun run) {
        this.run = run;
        round = new MoveRound(run);
    }

    /** Returns what was done, in a sentence. */
    public static String run(
            Cluster cluster, SlotPlan plan, MoveSettings settings, MoveProgress progress, Operator operator) {
        ApplyRun run = new ApplyRun(cluster, plan, settings, progress, operator);
        try (run.masters) {
            return new SlotMover(run).run();
        } finally {
            run.evictions.tellOfSources(operator);
            run.masters
                    .failedOver()
                    .forEach(master -> operator.note(master
                            + " failed over during this run. If it crashed, its last writes are lost, and keys that had just moved to it are among them."
                            + " If it was giving slots, a key that was deleted just then may be back."));
        }
    }

    private String run() {
        run.masters.requireThePlannedCluster();
        run.journal.load();
        FitCheck check = retrying(false, () -> {
            FitCheck attempt = new FitCheck(run);
            attempt.run().forEach(contents -> pending.put(contents.move().slot(), contents));
            return attempt;
        });
        if (!run.journal.open && run.journal.unknown.addAll(check.migrating)) {
            run.operator.note(
                    "Slots are open, but " + run.settings.journal()
                            + " is missing. If the run that opened them left a journal elsewhere, stop and resume with that one.");
        }
        run.journal.torn.removeIf(slot -> !check.underWay().contains(slot));
        settleDoubts(check);
        if (pending.isEmpty()) {
            return run.plan.moves().isEmpty()
                    ? "Nothing to do: the plan has no moves."
                    : "Nothing to do: every planned slot is on its new master.";
        }
        String amount = FitCheck.amount(pending.values());
        check.pairs.forEach(run.operator::note);
        run.operator.confirm(action(amount, check));
        run.progress.begin(pending.values());
        try {
            while (!pending.isEmpty()) {
                retrying(true, this::moveSome)
                        .forEach(slot -> run.progress.finished(requireNonNull(pending.remove(slot))));
                settleDoubts(check);
                noteProgress();
            }
            retrying(true, () -> {
                run.evictions.requireNoneOnTarget();
                return true;
            });
        } catch (Failure e) {
            noteTheStop(open(check));
            throw e;
        }
        return "Moved " + amount + " in " + Units.duration(run.progress.elapsed())
                + ". Every planned slot is on its new master." + awaitTheNews();
    }

    private SlotSet open(FitCheck check) {
        return round.open().union(check.underWay().intersection(SlotSet.of(pending.keySet())));
    }

    /** Open slots are finished first, since the user may take long. */
    private void settleDoubts(FitCheck check) {
        if (open(check).isEmpty()) {
            run.journal.setOpen(false);
            LateCopies.requireNoneInDoubt(run);
            LateCopies.requireNoneUnknown(run);
        }
    }

    private void noteTheStop(SlotSet open) {
        List<DbKey> doubtful = run.journal.doubtful(open);
        if (!doubtful.isEmpty()) {
            run.operator.list(DbKey.lines("in-doubt", doubtful));
            run.operator.note("A MIGRATE broke off, and may have left a copy of " + DbKey.brief("in-doubt", doubtful)
                    + " on the target. One that clients delete before its slot closes comes back to life. The next run looks for"
                    + " that if it finds " + run.settings.journal()
                    + "; otherwise check each against the application.");
        }
        run.operator.note("Stopped with " + Units.count(run.plan.moves().size() - pending.size()) + " of "
                + Units.count(run.plan.moves().size(), "slot") + " moved."
                + (open.isEmpty()
                        ? ""
                        : " Still open: " + open.brief()
                                + ". Do not leave slots open: commands on several keys may fail there, and a failover can hide the keys that have moved.")
                + (pending.isEmpty() ? "" : " Once the cause below is dealt with, run the same command again."));
    }

    private String action(String amount, FitCheck check) {
        SlotSet underWay = check.underWay();
        long evicted = check.keysToBeEvicted();
        int done = run.plan.moves().size() - pending.size();
        return "This moves " + amount + ", as planned from the scan of " + run.plan.scannedAt() + "."
                + (done == 0 ? "" : " The plan's other " + Units.count(done, "slot") + " moved earlier.")
                + (underWay.isEmpty() ? "" : " It first finishes what is open: " + underWay.brief() + ".")
                + (evicted > 0
                        ? " To make room, full caches evict an estimated " + Units.count(evicted, "key")
                                + ", which lose their only copy."
                        : run.settings.allowEviction()
                                ? " At today's sizes no key is evicted, but a cache that fills up evicts as much as it takes."
                                : "");
    }

    private List<Integer> moveSome() {
        List<String> pair = unfinished != null ? unfinished : requireNonNull(nextPair());
        unfinished = pair;
        List<Integer> done = List.of();
        try {
            done = round.run(pending.values().stream()
                    .map(SlotContents::move)
                    .filter(move -> MasterPair.of(move).equals(pair))
                    .toList());
            full.clear();
        } catch (MoveRound.Full e) {
            full.add(pair);
            if (nextPair() == null) {
                full.clear();
                throw e.refusal;
            }
        }
        unfinished = round.open().isEmpty() ? null : pair;
        return done;
    }

    private @Nullable List<String> nextPair() {
        return pending.values().stream()
                .map(contents -> MasterPair.of(contents.move()))
                .filter(pair -> !full.contains(pair))
                .findFirst()
                .orElse(null);
    }

    /** Tries again for as long as the trouble may pass, counted from the last key that moved. */
    private <T> T retrying(boolean begun, Supplier<T> work) {
        long steps = -1;
        long since = 0;
        while (true) {
            try {
                return work.get();
            } catch (NodeFailure | PlanMismatch e) {
                boolean first = run.progress.steps() != steps;
                if (!(e instanceof NodeFailure failure ? failure.mayPass() : begun || !first)) {
                    throw e;
                }
                if (first) {
                    steps = run.progress.steps();
                    since = System.nanoTime();
                    run.operator.note(e.getMessage() + " Trying again for up to "
                            + Units.duration(run.settings.retryFor()) + ".");
                } else if (Duration.ofNanos(System.nanoTime() - since).compareTo(run.settings.retryFor()) > 0) {
                    throw e;
                }
            }
            run.waiting.pause(RETRY_PAUSE);
            run.masters.forget();
        }
    }

    /** For a log, which has no progress line. */
    private void noteProgress() {
        if (!pending.isEmpty()
                && (run.progress.share() >= notedShare + NOTED_SHARE
                        || run.progress.elapsed().minus(notedAt).compareTo(LONGEST_SILENCE) > 0)) {
            notedShare = run.progress.share();
            notedAt = run.progress.elapsed();
            run.operator.note(run.progress.describe());
        }
    }

    /** So that a scan or plan that follows sees the new layout, whichever master it asks. */
    private String awaitTheNews() {
        for (Topology.Shard shard : run.cluster.refresh(null).shards()) {
            try (NodeConnection node = run.cluster.open(shard.master().address())) {
                if (!run.waiting.await(() -> knowsOfTheMoves(node))) {
                    return " " + shard.name() + " has yet to hear of it.";
                }
            } catch (NodeFailure | PlanMismatch e) {
                return " Whether " + shard.name() + " has heard of it is not known.";
            }
        }
        return "";
    }

    private boolean knowsOfTheMoves(NodeConnection node) {
        Map<String, SlotSet> owned =
                ClusterNodes.parse(node.require(ReadCommand.CLUSTER_NODES).asText(), "", false).lines().stream()
                        .collect(Collectors.toMap(line -> line.node().id(), ClusterNodes.Line::slots));
        return run.plan.moves().stream()
                .allMatch(move -> owned.getOrDefault(run.masters.get(move.to()).id, SlotSet.NONE)
                        .contains(move.slot()));
    }
}
