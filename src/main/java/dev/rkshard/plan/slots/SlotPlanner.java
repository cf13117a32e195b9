package dev.rkshard.plan.slots;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.Slots;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.traffic.Rates;
import dev.rkshard.plan.Outcome;
import dev.rkshard.plan.SlotAssignment;
import dev.rkshard.plan.SlotCpu;
import dev.rkshard.plan.SlotLoads;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans the slot moves that even out bytes, load or both. Load is CPU or requests. */
public final class SlotPlanner {
    /** A key or tag with this part of its slot's load is to blame for it. */
    private static final double CULPRIT_SHARE = 0.5;

    private final Survey survey;
    private final SlotLoads loads;
    private final double[] requests;
    private final double @Nullable [] cpu;
    private final Balance by;
    private final boolean byCpu;
    private final Outcome.@Nullable Change loadNow;
    private final long maxKeyBytes;
    private final double loadTolerance;

    private SlotPlanner(Survey survey, @Nullable Balance asked, long maxKeyBytes) {
        this.survey = survey;
        this.maxKeyBytes = maxKeyBytes;
        loads = new SlotLoads(survey);
        if (!survey.source().cluster() && loads.masters.size() == 1) {
            throw Failure.usage(
                    "A standalone server has no slots to move. To see how it would shard, run plan cluster.");
        }
        if (asked == Balance.CPU && !loads.cpu.isKnown()) {
            throw Failure.usage("CPU per slot is not known, so it cannot be evened out: " + loads.cpu.gap
                    + ". Use --by " + (loads.trafficKnown ? "requests" : "bytes")
                    + ", or scan the running cluster with --heat monitor.");
        }
        byCpu = loads.cpu.isKnown() && asked != Balance.REQUESTS;
        if (asked != null && asked != Balance.BYTES && !byCpu && !loads.trafficKnown) {
            throw Failure.usage("Requests per slot were not measured on every master, so they cannot be evened out. "
                    + "Use --by bytes, or scan with --heat monitor or --monitor-log.");
        }
        requests = SteadyRates.of(loads);
        cpu = loads.cpu.isKnown() ? SteadyRates.ofCpu(loads) : null;
        loadNow = load(outcome(loads.owners));
        boolean anyLoad = SlotLoads.max(load()) > 0 || (byCpu && loads.cpu.mostUnslotted() != null);
        by = asked != null ? asked : anyLoad ? Balance.BOTH : Balance.BYTES;
        double noise = byCpu
                ? Math.max(SlotCpu.NOISE, SteadyRates.noise(loads, SteadyRates.cpuErrors(loads)))
                : SteadyRates.noise(loads, loads.requestErrors);
        loadTolerance = Math.max(Balancer.TOLERANCE, bestLoad() > 0 ? noise / bestLoad() : 0);
    }

    private double[] load() {
        return byCpu ? requireNonNull(cpu) : requests;
    }

    private Outcome.@Nullable Change load(Outcome outcome) {
        return byCpu ? outcome.cpu() : outcome.requests();
    }

    private double bestLoad() {
        return loadNow == null ? 0 : loadNow.before().best();
    }

    private String loadName() {
        return byCpu ? "CPU" : "requests";
    }

    private boolean evensBytes() {
        return by == Balance.BYTES || by == Balance.BOTH;
    }

    private boolean evensCpu() {
        return byCpu && by != Balance.BYTES;
    }

    /**
     * Never makes the heaviest master heavier in a measure that is evened out, except within the tolerance for the sake
     * of the other.
     *
     * @param by null for both where traffic is known, and else bytes
     * @param maxKeyBytes a slot with a larger key stays where it is
     * @param maxMoves null to leave out only the many moves that gain little
     */
    public static SlotPlan plan(Survey survey, @Nullable Balance by, long maxKeyBytes, @Nullable Long maxMoves) {
        return new SlotPlanner(survey, by, maxKeyBytes).plan(maxMoves);
    }

    private SlotPlan plan(@Nullable Long maxMoves) {
        RebalanceProblem problem = new RebalanceProblem(
                loads, load(), byCpu ? loads.cpu.staying() : new double[loads.masters.size()], bestLoad(), maxKeyBytes);
        Balancer balancer = new Balancer(problem, by, loadTolerance);
        int[] thorough = balancer.solve();
        int[] places =
                maxMoves == null ? balancer.withoutSmallGains(thorough) : balancer.withinMoves(thorough, maxMoves);
        Outcome outcome = outcome(places);
        List<SlotPlan.Move> moves = inSafeOrder(places);
        boolean reached = (!evensBytes() || isWithin(outcome.bytes(), Balancer.TOLERANCE))
                && (by == Balance.BYTES || isWithin(requireNonNull(load(outcome)), loadTolerance));
        int saved = problem.moves(thorough) - moves.size();
        List<String> notes = notes(outcome, reached || saved > 0);
        if (!reached && saved > 0) {
            notes.add(0, thoroughNote(outcome(thorough), problem.moves(thorough)));
        }
        return new SlotPlan(
                SlotPlan.VERSION,
                SlotPlan.KIND,
                SlotPlan.idOf(maxKeyBytes, outcome.shards(), moves),
                survey.startedAt(),
                by,
                by == Balance.BYTES ? null : byCpu ? Balance.CPU : Balance.REQUESTS,
                reached,
                moves.stream().mapToLong(SlotPlan.Move::bytes).sum(),
                moves.stream().mapToLong(SlotPlan.Move::keys).sum(),
                maxKeyBytes,
                loads.meanMaxMemory,
                notes,
                outcome.shards(),
                outcome.bytes(),
                outcome.requests(),
                outcome.cpu(),
                unfixable(),
                evensCpu()
                        ? loads.cpu.unslotted.stream()
                                .filter(loads.cpu::isBeyondMoves)
                                .toList()
                        : null,
                moves);
    }

    private Outcome outcome(int[] places) {
        return new SlotAssignment(loads, loads.owners, loads.bytes, requests, cpu)
                .changedTo(new SlotAssignment(loads, places, loads.bytes, requests, cpu), loads.sizes);
    }

    private String thoroughNote(Outcome thorough, int moves) {
        List<String> gains = new ArrayList<>();
        if (evensBytes()) {
            gains.add(Units.percent(overBest(thorough.bytes())) + " in bytes");
        }
        if (by != Balance.BYTES) {
            gains.add(Units.percent(overBest(requireNonNull(load(thorough)))) + " in " + loadName());
        }
        return "Going on until the heaviest master is above the best possible by " + String.join(" and ", gains)
                + " would take " + Units.count(moves, "move") + " in all. For that plan, give --max-moves "
                + Slots.COUNT + ".";
    }

    private static double overBest(Outcome.Change change) {
        return change.after().best() > 0
                ? Math.max(0, change.after().heaviestMaster() / change.after().best() - 1)
                : 0;
    }

    private static boolean isWithin(Outcome.Change change, double tolerance) {
        return change.after().heaviestMaster() <= change.after().best() * (1 + tolerance + 1e-9);
    }

    /** Always serves the master that is furthest below its peak, so that one which trades slots gives before it takes. */
    private List<SlotPlan.Move> inSafeOrder(int[] places) {
        double[] held = loads.byMaster(loads.bytes, loads.owners);
        double[] peaks = loads.byMaster(loads.bytes, places);
        Arrays.setAll(peaks, master -> Math.max(peaks[master], held[master]));
        List<Deque<Integer>> incoming = Stream.<Deque<Integer>>generate(ArrayDeque::new)
                .limit(held.length)
                .toList();
        int[] moved = IntStream.range(0, Slots.COUNT)
                .filter(slot -> places[slot] != loads.owners[slot])
                .toArray();
        Arrays.stream(moved).forEach(slot -> incoming.get(places[slot]).add(slot));
        List<SlotPlan.Move> moves = new ArrayList<>();
        double[] spare = new double[held.length];
        while (moves.size() < moved.length) {
            for (int master = 0; master < spare.length; master++) {
                Integer next = incoming.get(master).peek();
                spare[master] =
                        next == null ? Double.NEGATIVE_INFINITY : peaks[master] - held[master] - loads.bytes[next];
            }
            int to = SlotLoads.heaviest(spare);
            int slot = incoming.get(to).remove();
            held[to] += loads.bytes[slot];
            held[loads.owners[slot]] -= loads.bytes[slot];
            moves.add(new SlotPlan.Move(
                    slot,
                    loads.ownerName(slot),
                    loads.masters.get(to).shard(),
                    (long) loads.bytes[slot],
                    loads.keys[slot],
                    loads.largestKeys[slot],
                    loads.trafficKnown ? requests[slot] : null,
                    cpu == null ? null : cpu[slot]));
        }
        return moves;
    }

    private List<SlotPlan.Unfixable> unfixable() {
        double evenBytes = (1 + Balancer.TOLERANCE)
                * SlotLoads.sum(loads.bytes)
                / loads.masters.size()
                * SlotLoads.max(loads.sizes);
        double meanLoad = loadNow == null ? 0 : loadNow.before().mean();
        double evenLoad =
                meanLoad + (byCpu ? Math.max(SlotCpu.NOISE, Balancer.TOLERANCE * meanLoad) : loadTolerance * meanLoad);
        List<SlotPlan.Unfixable> slots = new ArrayList<>();
        for (int slot = 0; slot < Slots.COUNT; slot++) {
            if (evensBytes() && loads.bytes[slot] > evenBytes) {
                slots.add(blame(slot, SlotPlan.Reason.TOO_HEAVY));
            }
            if (by != Balance.BYTES && load()[slot] > evenLoad) {
                slots.add(blame(slot, byCpu ? SlotPlan.Reason.TOO_COSTLY : SlotPlan.Reason.TOO_BUSY));
            }
            if (loads.largestKeys[slot] > maxKeyBytes) {
                slots.add(blame(slot, SlotPlan.Reason.KEY_TOO_LARGE));
            }
        }
        slots.sort(Comparator.comparing(SlotPlan.Unfixable::reason).thenComparingLong(slot -> -slot.bytes()));
        return slots;
    }

    private SlotPlan.Unfixable blame(int slot, SlotPlan.Reason reason) {
        boolean busy = reason == SlotPlan.Reason.TOO_BUSY || reason == SlotPlan.Reason.TOO_COSTLY;
        ToDoubleFunction<Rates> load = rates -> byCpu ? requireNonNullElse(rates.cpuPercent(), 0.0) : rates.weight();
        double least = reason == SlotPlan.Reason.KEY_TOO_LARGE
                ? (double) maxKeyBytes
                : CULPRIT_SHARE * (busy ? load()[slot] : loads.bytes[slot]);
        BiPredicate<Rates, Long> toBlame =
                (rates, bytes) -> (busy ? load.applyAsDouble(rates) : bytes.doubleValue()) >= least;
        List<KeyStats> keys =
                busy ? survey.keyspace().hotKeys() : survey.keyspace().bigKeys();
        KeyName key = keys.stream()
                .filter(stats -> stats.slot() == slot
                        && toBlame.test(stats.rates(), stats.size().weight()))
                .map(KeyStats::key)
                .findFirst()
                .orElse(null);
        KeyName tag = survey.keyspace().tags().stream()
                .filter(stats -> stats.slot() == slot && toBlame.test(stats.rates(), stats.weight()))
                .map(stats -> stats.tag().name())
                .findFirst()
                .orElse(null);
        return new SlotPlan.Unfixable(
                slot,
                loads.ownerName(slot),
                reason,
                (long) loads.bytes[slot],
                loads.largestKeys[slot],
                loads.trafficKnown ? requests[slot] : null,
                cpu == null ? null : cpu[slot],
                key,
                key == null && reason != SlotPlan.Reason.KEY_TOO_LARGE ? tag : null);
    }

    private List<String> notes(Outcome outcome, boolean asFarAsWanted) {
        List<String> notes = new ArrayList<>(loads.trafficNotes);
        if (evensCpu()) {
            notes.addAll(cpuNotes(outcome));
        } else if (!loads.trafficKnown && !byCpu) {
            notes.add("Requests per slot were not measured, and even memory is not even load.");
        } else if (by != Balance.BYTES && loadTolerance > Balancer.TOLERANCE) {
            notes.add("So few requests were sampled that masters within " + Units.percent(loadTolerance)
                    + " of the best count as even. A longer --heat-window narrows that.");
        }
        if (by == Balance.BOTH && !byCpu && loads.masters.stream().anyMatch(master -> SlotCpu.of(master) != null)) {
            notes.add("Requests stand in for CPU, since " + loads.cpu.gap + ".");
        }
        Outcome.Change cpuChange = outcome.cpu();
        if (by == Balance.REQUESTS
                && cpuChange != null
                && cpuChange.after().heaviestMaster() > cpuChange.before().heaviestMaster() + SlotCpu.NOISE) {
            notes.add("These moves make CPU less even than it is now. --by cpu does not.");
        }
        Outcome.Change other = by == Balance.BYTES ? load(outcome) : evensBytes() ? null : outcome.bytes();
        if (other != null
                && !isWithin(other, by == Balance.BYTES ? loadTolerance : Balancer.TOLERANCE)
                && other.after().heaviestMaster() > other.before().heaviestMaster() * (1 + 1e-9)) {
            notes.add("These moves make " + (by == Balance.BYTES ? loadName() : "bytes") + " less even than "
                    + (by == Balance.BYTES && byCpu ? "it is" : "they are") + " now. --by both does not.");
        }
        List<String> full = new ArrayList<>();
        boolean evicts = false;
        for (int i = 0; i < loads.masters.size(); i++) {
            ShardStats master = loads.masters.get(i);
            double wanted = outcome.bytes().after().best() * loads.sizes[i] * (1 + Balancer.TOLERANCE);
            if (RebalanceProblem.room(master, (double) master.weight()) < wanted) {
                full.add(master.shard());
            }
            evicts |= overfills(master.server(), outcome.shards().get(i));
        }
        if (!asFarAsWanted && !full.isEmpty()) {
            notes.add(
                    "No master is filled past " + Units.percent(SlotLoads.FULL) + " of its maxmemory, which holds back "
                            + full.get(0) + (full.size() > 1 ? " and " + (full.size() - 1) + " more." : "."));
        }
        if (!asFarAsWanted && by == Balance.BOTH) {
            notes.add("Bytes and " + loadName() + " can pull different ways: --by bytes or --by "
                    + (byCpu ? "cpu" : "requests") + " may get one of them closer.");
        }
        if (!loads.stranded.isEmpty()) {
            notes.add("Slots " + loads.stranded.brief()
                    + " stay, since a master that does not own them has keys of them. See the finding stranded-keys.");
        }
        if (evicts) {
            notes.add(
                    "These moves add keys to a cache that is full, and would evict as much. apply refuses that, so make room there first.");
        }
        return notes;
    }

    private List<String> cpuNotes(Outcome outcome) {
        List<String> notes = new ArrayList<>();
        double margin = loadTolerance * bestLoad();
        if (loadTolerance > Balancer.TOLERANCE) {
            notes.add("Masters within " + Units.count(Math.round(margin), "point")
                    + " of the best possible CPU count as even, since two scans can differ by that."
                    + (Math.round(margin) > SlotCpu.NOISE ? " A longer --heat-window narrows it." : ""));
        }
        Outcome.Change counted = outcome.requests();
        if (counted != null
                && counted.after().heaviestMaster()
                        > (1 + Balancer.MOST_LEFT) * counted.after().best()
                                + SteadyRates.noise(loads, loads.requestErrors)) {
            notes.add(
                    "Requests are left uneven, since their cost is what counts. --by requests evens out their number.");
        }
        return notes;
    }

    private static boolean overfills(ShardStats.Server server, Outcome.Master master) {
        long growth = master.bytesAfter() - master.bytesBefore();
        return growth > 0
                && server.maxMemory() != null
                && requireNonNullElse(server.usedMemory(), master.bytesBefore()) + growth
                        > SlotPlan.FULLEST * server.maxMemory();
    }
}
