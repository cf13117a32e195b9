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

    private final Cluster cluster;
    private final SlotPlan plan;
    private final MoveSettings settings;
    private final MoveProgress progress;
    private final MoveOperator operator;
    private final Masters masters;
    private final Patience patience;
    private final AtomicMigration atomic;
    private final Libraries libraries;
    private final Journal journal;
    private final MoveRound round;
    /** By slot, in the order of the moves. */
    private final Map<Integer, Cargo> pending = new LinkedHashMap<>();
    /** The routes whose target was full since the last move. */
    private final Set<List<String>> full = new HashSet<>();

    /** The route of a round that broke off, and may have left slots open. */
    private @Nullable List<String> unfinished;

    private double notedShare;
    private Duration notedAt = Duration.ZERO;

    private SlotMover(
            Cluster cluster,
            SlotPlan plan,
            MoveSettings settings,
            MoveProgress progress,
            MoveOperator operator,
            Masters masters) {
        this.cluster = cluster;
        this.plan = plan;
        this.settings = settings;
        this.progress = progress;
        this.operator = operator;
        this.masters = masters;
        patience = new Patience(settings.retryFor(), cluster.cancellation());
        atomic = new AtomicMigration(settings, patience, operator);
        libraries = new Libraries(operator);
        journal = new Journal(settings.journal(), operator);
        round = new MoveRound(plan, masters, settings, cluster, operator, atomic, libraries, journal, progress);
    }

    /** Returns what was done, in a sentence. */
    public static String run(
            Cluster cluster, SlotPlan plan, MoveSettings settings, MoveProgress progress, MoveOperator operator) {
        try (Masters masters = new Masters(cluster, plan, settings.maxLoadPercent())) {
            return new SlotMover(cluster, plan, settings, progress, operator, masters).run();
        }
    }

    private String run() {
        masters.requireThePlannedCluster();
        FitCheck check = retrying(false, () -> {
            FitCheck attempt = new FitCheck(plan, masters, settings, atomic, libraries, progress);
            attempt.run().forEach(cargo -> pending.put(cargo.move().slot(), cargo));
            return attempt;
        });
        if (pending.isEmpty()) {
            return plan.moves().isEmpty()
                    ? "Nothing to do: the plan has no moves."
                    : "Nothing to do: every planned slot is on its new master.";
        }
        String amount = FitCheck.amount(pending.values());
        check.routes().forEach(operator::note);
        journal.load(check.underWay());
        operator.confirm(action(amount, check));
        progress.begin(pending.values());
        try {
            while (!pending.isEmpty()) {
                retrying(true, this::moveSome).forEach(slot -> progress.finished(requireNonNull(pending.remove(slot))));
                noteProgress();
            }
            retrying(true, () -> {
                round.requireNoEvictions();
                return true;
            });
        } catch (Failure e) {
            noteTheStop(round.open().union(check.underWay().intersection(SlotSet.of(pending.keySet()))));
            throw e;
        }
        return "Moved " + amount + " in " + Units.duration(progress.elapsed())
                + ". Every planned slot is on its new master." + awaitTheNews();
    }

    private void noteTheStop(SlotSet open) {
        List<DbKey> doubtful = journal.doubtful();
        if (!doubtful.isEmpty()) {
            operator.list(DbKey.lines("in-doubt", doubtful));
            operator.note("A MIGRATE broke off, and may have left a copy of " + DbKey.brief("in-doubt", doubtful)
                    + " on the target. One that clients delete before its slot closes comes back to life. The next run looks for"
                    + " that if it finds " + settings.journal() + "; otherwise check each against the application.");
        }
        operator.note("Stopped with " + Units.count(plan.moves().size() - pending.size()) + " of "
                + Units.count(plan.moves().size(), "slot") + " moved."
                + (open.isEmpty()
                        ? ""
                        : " Still open: " + open.brief()
                                + ". Do not leave slots open: commands on several keys may fail there, and a failover can hide the keys that have moved.")
                + (pending.isEmpty() ? "" : " Once the cause below is dealt with, run the same command again."));
    }

    private String action(String amount, FitCheck check) {
        SlotSet underWay = check.underWay();
        long evicted = check.keysToBeEvicted();
        int done = plan.moves().size() - pending.size();
        return "This moves " + amount + ", as planned from the scan of " + plan.scannedAt() + "."
                + (done == 0 ? "" : " The plan's other " + Units.count(done, "slot") + " moved earlier.")
                + (underWay.isEmpty() ? "" : " It first finishes what is open: " + underWay.brief() + ".")
                + (evicted > 0
                        ? " To make room, full caches evict an estimated " + Units.count(evicted, "key")
                                + ", which lose their only copy."
                        : settings.allowEviction()
                                ? " At today's sizes no key is evicted, but a cache that fills up evicts as much as it takes."
                                : "");
    }

    private List<Integer> moveSome() {
        List<String> route = unfinished != null ? unfinished : requireNonNull(nextRoute());
        unfinished = route;
        List<Integer> done = List.of();
        try {
            done = round.run(pending.values().stream()
                    .map(Cargo::move)
                    .filter(move -> Route.of(move).equals(route))
                    .toList());
            full.clear();
        } catch (MoveRound.Full e) {
            full.add(route);
            if (nextRoute() == null) {
                full.clear();
                throw e.refusal;
            }
        }
        unfinished = round.open().isEmpty() ? null : route;
        return done;
    }

    private @Nullable List<String> nextRoute() {
        return pending.values().stream()
                .map(cargo -> Route.of(cargo.move()))
                .filter(route -> !full.contains(route))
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
            } catch (NodeFailure | Misfit e) {
                boolean first = progress.steps() != steps;
                if (!(e instanceof NodeFailure failure ? failure.mayPass() : begun || !first)) {
                    throw e;
                }
                if (first) {
                    steps = progress.steps();
                    since = System.nanoTime();
                    operator.note(
                            e.getMessage() + " Trying again for up to " + Units.duration(settings.retryFor()) + ".");
                } else if (Duration.ofNanos(System.nanoTime() - since).compareTo(settings.retryFor()) > 0) {
                    throw e;
                }
            }
            patience.pause(RETRY_PAUSE);
            masters.forget();
        }
    }

    /** For a log, which has no progress line. */
    private void noteProgress() {
        if (!pending.isEmpty()
                && (progress.share() >= notedShare + NOTED_SHARE
                        || progress.elapsed().minus(notedAt).compareTo(LONGEST_SILENCE) > 0)) {
            notedShare = progress.share();
            notedAt = progress.elapsed();
            operator.note(progress.describe());
        }
    }

    /** So that a scan or plan that follows sees the new layout, whichever master it asks. */
    private String awaitTheNews() {
        for (Topology.Shard shard : cluster.refresh(null).shards()) {
            try (NodeConnection node = cluster.open(shard.master().address())) {
                if (!patience.await(() -> knowsOfTheMoves(node))) {
                    return " " + shard.name() + " has yet to hear of it.";
                }
            } catch (NodeFailure | Misfit e) {
                return " Whether " + shard.name() + " has heard of it is not known.";
            }
        }
        return "";
    }

    private boolean knowsOfTheMoves(NodeConnection node) {
        Map<String, SlotSet> owned =
                ClusterNodes.parse(
                                node.require(ReadCommand.CLUSTER_NODES).asText(),
                                node.address().host(),
                                false)
                        .lines()
                        .stream()
                        .collect(Collectors.toMap(line -> line.node().id(), ClusterNodes.Line::slots));
        return plan.moves().stream()
                .allMatch(move -> owned.getOrDefault(masters.get(move.to()).id(), SlotSet.NONE)
                        .contains(move.slot()));
    }
}
