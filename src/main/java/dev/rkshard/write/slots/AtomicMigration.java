package dev.rkshard.write.slots;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.plan.slots.SlotPlan;
import dev.rkshard.redis.NodeFailure;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerInfo;
import dev.rkshard.write.Operator;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Has the servers move slots by themselves. A job goes on after rkshard is killed, and one that fails changes nothing. */
final class AtomicMigration {
    private static final long LEAST_JOB_BYTES = 16 * Units.MIB;
    /** The source forks for each job, which costs the more the larger it is. */
    private static final double JOB_SHARE_OF_SOURCE = 0.01;

    private static final long SLOWEST_BYTES_PER_SECOND = 256 * Units.KIB;
    private static final int MOST_FAILURES = 3;
    private static final double LOAD_MARGIN = 0.85;

    private final BoundedWait waiting;
    private final Operator operator;
    /** Pairs of node ids. */
    private final Set<List<String>> unable = new HashSet<>();

    private int failures;
    private long restUntil = System.nanoTime();

    AtomicMigration(BoundedWait waiting, Operator operator) {

        this.waiting = waiting;
        this.operator = operator;
    }

    boolean serves(MasterPair pair) {
        return isOffered(pair) && danger(pair) == null;
    }

    /** How the slots of this pair would move now, and why. */
    String method(MasterPair pair) {
        if (!isOffered(pair)) {
            return "by MIGRATE";
        }
        String danger = danger(pair);
        return danger == null ? "by atomic migration" : "by MIGRATE, since " + danger;
    }

    private @Nullable String danger(MasterPair pair) {
        if (pair.source.mayHaveSeveralDatabases()) {
            return "the source can have several databases, and Valkey's atomic migration may put live writes into the wrong one";
        }
        Headroom source = Headroom.of(pair.source);
        if (source.free() < 2 * jobBytes(source)) {
            return "the source is near its maxmemory, and an atomic migration's buffers could make it evict keys";
        }
        // A slot cannot be listed in pages, so all that the source holds is the only sure bound of its size.
        return Headroom.of(pair.target).holds(source.used())
                ? null
                : "the target's maxmemory could be reached, and an atomic migration does not stop short of it";
    }

    private boolean isOffered(MasterPair pair) {
        AtomicJobs dialect = AtomicJobs.of(pair.source);
        return dialect != null && dialect == AtomicJobs.of(pair.target) && !unable.contains(pair.nodeIds());
    }

    static long jobBytes(Headroom source) {
        return Math.max(LEAST_JOB_BYTES, Math.round(JOB_SHARE_OF_SOURCE * source.used()));
    }

    /** Waits out what an earlier run left running there, and refuses a job that is none of the plan's. */
    void awaitIdle(MasterConnection master, SlotPlan plan) {
        AtomicJobs dialect = AtomicJobs.of(master);
        if (dialect == null) {
            return;
        }
        SlotSet planned = SlotSet.of(SlotPlan.slotsOf(plan.moves()));
        for (AtomicJobs.Job job : dialect.list(master)) {
            if (job.running()) {
                SlotSet others = job.slots().minus(planned);
                if (!others.isEmpty()) {
                    throw MasterPair.movedByAnother(others.first());
                }
                long bytes = plan.moves().stream()
                        .filter(move -> job.slots().contains(move.slot()))
                        .mapToLong(SlotPlan.Move::bytes)
                        .sum();
                if (!forBytes(bytes).await(() -> dialect.list(master).stream()
                        .noneMatch(now -> now.id().equals(job.id()) && now.running()))) {
                    throw Failure.access(master + " does not end its migration " + job.id() + " of slots "
                            + job.slots().brief() + ". " + job.error() + " Cancelling it loses nothing: "
                            + dialect.howToCancel(job));
                }
            }
        }
        if (!waiting.await(
                () -> !master.require(ReadCommand.CLUSTER_INFO).asText().contains("active_trim_running:1"))) {
            throw NodeFailure.passing(master + " is still removing the keys of slots that it has given up.");
        }
    }

    private BoundedWait forBytes(long bytes) {
        return waiting.plus(Duration.ofSeconds(bytes / SLOWEST_BYTES_PER_SECOND));
    }

    /** A job cannot be slowed down, so the load is kept by resting between jobs. */
    void rest() {
        waiting.pause(Duration.ofNanos(Math.max(0, restUntil - System.nanoTime())));
    }

    /** Returns false if these two masters turn out to need MIGRATE. */
    boolean move(MasterPair pair, List<Integer> slots, long bytes) {
        AtomicJobs dialect = requireNonNull(AtomicJobs.of(pair.source));
        MasterConnection driver = dialect.driver(pair);
        Reply allowed = dialect.status(driver);
        if (allowed.isCommandDenied()) {
            return giveUp(pair, String.valueOf(allowed.error()));
        }
        Set<String> earlier =
                dialect.list(driver).stream().map(AtomicJobs.Job::id).collect(Collectors.toSet());
        Supplier<AtomicJobs.Job> ours = () -> dialect.list(driver).stream()
                .filter(job -> !earlier.contains(job.id()) && job.slots().contains(slots.get(0)))
                .findFirst()
                .orElseThrow(() ->
                        NodeFailure.passing(driver + " has forgotten the migration of slot " + slots.get(0) + "."));
        ServerInfo sourceBefore = pair.source.info("default");
        ServerInfo targetBefore = pair.target.info("default");
        long start = System.nanoTime();
        Reply started = dialect.start(pair, ranges(slots));
        if (started.isCommandDenied()) {
            return giveUp(pair, String.valueOf(started.error()));
        }
        if (started.isError()) {
            throw NodeFailure.passing(driver + " would not start a migration: " + started.error());
        }
        forBytes(bytes).await(() -> {
            AtomicJobs.Job job = ours.get();
            return !job.running() || !job.error().isEmpty();
        });
        AtomicJobs.Job job = ours.get();
        if (job.succeeded()) {
            failures = 0;
            double seconds = (System.nanoTime() - start) / 1e9;
            double due = Math.max(due(pair.source, sourceBefore, seconds), due(pair.target, targetBefore, seconds));
            restUntil = start + Math.round(1e9 * due);
            return true;
        }
        if (job.running()) {
            dialect.cancel(pair, job);
        }
        String reason = job.error().isEmpty()
                ? "It was cancelled, or took too long."
                : job.error().replaceFirst("\\.?$", ".");
        // Valkey's source logs in with its replication password, which a master need not have.
        if (job.error().matches("(?i).*(auth|noperm|wrongpass).*") || ++failures == MOST_FAILURES) {
            failures = 0;
            return giveUp(pair, reason);
        }
        throw NodeFailure.passing("The migration of slots " + job.slots().brief() + " from " + pair.source + " to "
                + pair.target + " failed: " + reason);
    }

    private boolean giveUp(MasterPair pair, String reason) {
        unable.add(pair.nodeIds());
        operator.note("Using MIGRATE from " + pair.source + " to " + pair.target
                + ", since atomic migration does not work there: " + reason);
        return false;
    }

    /** The seconds over which a job's work is within the master's share. All of its CPU time in the job counts as ours. */
    private static double due(MasterConnection master, ServerInfo before, double seconds) {
        Double worked = master.info("default").cpuSecondsSince(before);
        double busy = worked == null ? seconds : Math.min(seconds, worked);
        return master.pacer.isLimited() ? busy / (LOAD_MARGIN * master.pacer.share()) : 0;
    }

    private static List<Object> ranges(List<Integer> slots) {
        SlotSet all = SlotSet.of(slots);
        List<Object> ends = new ArrayList<>();
        all.stream().forEach(slot -> {
            if (slot == 0 || !all.contains(slot - 1)) {
                ends.add(slot);
            }
            if (!all.contains(slot + 1)) {
                ends.add(slot);
            }
        });
        return ends;
    }
}
