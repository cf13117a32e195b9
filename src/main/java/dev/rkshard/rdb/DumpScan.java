package dev.rkshard.rdb;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Cancellation;
import dev.rkshard.base.Failure;
import dev.rkshard.base.Parallel;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.Scope;
import dev.rkshard.model.survey.Survey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Surveys the dumps of one cluster, or of one standalone server, several at a time. */
public final class DumpScan {
    /** A few more than most machines have cores to spare, so that three dumps on two cores end together. */
    private static final int MOST_THREADS = 6;

    /**
     * What the dumps hold.
     *
     * @param wantedKeys what is known of the keys that were asked about
     */
    public record Result(Survey survey, List<KeyStats> wantedKeys) {}

    private final DumpSettings settings;
    private final ShardChoice choice;
    private final ExecutorService tallying;
    private final AtomicLong readBytes = new AtomicLong();
    private final AtomicLong expectedBytes = new AtomicLong();

    public DumpScan(DumpSettings settings) {
        this.settings = settings;
        this.choice = new ShardChoice(settings);
        this.tallying = Parallel.pool(Math.min(MOST_THREADS, settings.files().size()), "rkshard-tally");
    }

    public long readBytes() {
        return readBytes.get();
    }

    /** 0 if a pipe makes it unknown. */
    public long expectedBytes() {
        return settings.files().stream().allMatch(DumpFile::canBeReadAgain) ? expectedBytes.get() : 0;
    }

    /** Returns what it has, marked incomplete, when the cancellation fires. */
    public Result run(Cancellation cancellation) {
        try {
            return survey(cancellation);
        } finally {
            tallying.shutdown();
        }
    }

    private Result survey(Cancellation cancellation) {
        long start = System.nanoTime();
        List<DumpFile> files = choice.filesToRead();
        Boolean likelyCluster = (settings.nodes() != null || settings.files().size() > 1) ? true : null;
        List<ScannedDump> dumps = files.stream()
                .map(file -> unread(file, likelyCluster, SlotSet.ALL))
                .toList();
        readAll(dumps, cancellation);
        DuplicateDumps copies = new DuplicateDumps(dumps);
        Placement placement = settings.nodes() == null
                ? new PlacementByKeys(copies.kept)
                        .place(files.size() < settings.files().size())
                : new PlacementByNodes(settings.nodes()).place(copies.kept);
        Scope scope = choice.scope(placement);
        List<Placement.PlacedDump> placed = placement.placed().stream()
                .filter(one -> isInScope(one, scope))
                .sorted(Comparator.comparing(Placement.PlacedDump::slots, Placement.BY_FIRST_SLOT))
                .toList();
        dumps.stream()
                .filter(dump -> placed.stream().noneMatch(one -> one.dump().equals(dump)))
                .forEach(dump -> settings.listener().discard(dump.file.name()));
        DumpSummary summary = new DumpSummary(settings, scope, corrected(placement.with(placed), cancellation));
        double seconds = Duration.ofNanos(System.nanoTime() - start).toMillis() / 1000.0;
        return new Result(summary.survey(copies.notes, seconds), summary.wantedKeys());
    }

    private boolean isInScope(Placement.PlacedDump one, Scope scope) {
        return scope.slots().equals(SlotSet.ALL)
                || !one.slots().intersection(scope.slots()).isEmpty()
                || (settings.shards().isEmpty() && one.dump().tally.keys() > 0);
    }

    /** Reads those dumps again whose first reading took something for granted that the whole set disproves. */
    private Placement corrected(Placement placement, Cancellation cancellation) {
        List<Placement.PlacedDump> placed = new ArrayList<>(placement.placed());
        List<ScannedDump> again = new ArrayList<>();
        for (int i = 0; i < placed.size() && !cancellation.isCancelled(); i++) {
            Placement.PlacedDump one = placed.get(i);
            ScannedDump first = one.dump();
            boolean right = first.isSizedFor(placement.cluster())
                    && first.countedSlots().minus(one.allowed()).isEmpty();
            if (!right && first.file.canBeReadAgain()) {
                settings.listener().discard(first.file.name());
                ScannedDump second = unread(first.file, placement.cluster(), one.allowed());
                again.add(second);
                placed.set(i, new Placement.PlacedDump(second, one.node(), one.slots(), one.allowed()));
            }
        }
        readAll(again, cancellation);
        return placement.with(placed);
    }

    private ScannedDump unread(DumpFile file, @Nullable Boolean cluster, SlotSet owned) {
        expectedBytes.addAndGet(requireNonNullElse(file.size(), 0L));
        boolean spareCores = choice.filesToRead().size() < Runtime.getRuntime().availableProcessors();
        return new ScannedDump(file, settings, cluster, owned, spareCores ? tallying : Runnable::run);
    }

    /** One damaged file stops the others, since there will be no report. */
    private void readAll(List<ScannedDump> dumps, Cancellation cancellation) {
        Cancellation stop = new Cancellation();
        try (Cancellation.Registration unused = cancellation.onCancel(stop::cancel)) {
            Parallel.map(dumps, MOST_THREADS, dump -> {
                try {
                    return dump.run(stop, readBytes::addAndGet);
                } catch (Failure e) {
                    stop.cancel();
                    throw e;
                }
            });
        }
    }
}
