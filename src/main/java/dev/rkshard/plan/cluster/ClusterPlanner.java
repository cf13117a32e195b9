package dev.rkshard.plan.cluster;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.model.keys.Slots;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.plan.SlotCpu;
import dev.rkshard.plan.SlotLoads;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out how many masters are needed, by dealing the real slots out to each candidate count. */
public final class ClusterPlanner {
    static final int FEWEST_MASTERS = 3;
    /** The most that Redis Cluster is designed for. */
    static final int MOST_MASTERS = 1000;

    /** Up to this much of the memory that keys do not explain grows with each key: its table buckets and expiry entry. */
    private static final double MOST_OVERHEAD_PER_KEY = 48;

    /** Below this CPU use, idle work and small batches make a master's limit look far lower than it is. */
    private static final double TELLING_CPU = 0.5;

    private static final Double WHOLE_CORE = 100.0;

    private final Survey survey;
    private final MasterCapacity capacity;
    private final double growth;
    private final SlotLoads loads;
    private final @Nullable Long memoryPerMaster;
    private final @Nullable Double opsPerMaster;
    /** What each master uses whatever it holds: buffers, the replication backlog, the cluster's own tables. */
    private final double baseMemory;

    private final double[] memory = new double[Slots.COUNT];
    private final double[] requests = new double[Slots.COUNT];
    private final double[] cpu = new double[Slots.COUNT];
    private final boolean cpuJudged;
    private final double cpuRoom;
    private final double memoryRoom;
    private final double requestRoom;
    private final FreshPacking byMemory;
    private final FreshPacking byRequests;
    private final FreshPacking byCpu;
    private final Map<Integer, ClusterPlan.Candidate> candidates = new HashMap<>();

    private ClusterPlanner(Survey survey, MasterCapacity capacity) {
        this.survey = survey;
        this.capacity = capacity;
        growth = requireNonNullElse(capacity.growth(), survey.limits().get(Limit.GROWTH));
        loads = new SlotLoads(survey);
        memoryPerMaster = capacity.memory() != null ? capacity.memory() : smallestMaxMemory(loads.masters);
        opsPerMaster = !loads.trafficKnown
                ? null
                : capacity.opsPerSec() != null ? Double.valueOf(capacity.opsPerSec()) : saturatingRate(loads.masters);
        double unexplained =
                (double) Math.max(0, requireNonNullElse(survey.totals().unexplainedBytes(), 0L));
        double keys = (double) Math.max(1, Arrays.stream(loads.keys).sum());
        double perKey = Math.min(MOST_OVERHEAD_PER_KEY, unexplained / keys);
        baseMemory = (unexplained - perKey * keys) / loads.masters.size();
        Arrays.setAll(memory, slot -> growth * (loads.bytes[slot] + perKey * loads.keys[slot]));
        Arrays.setAll(requests, slot -> growth * loads.requests[slot]);
        memoryRoom = capacity.usable(memoryPerMaster) - baseMemory;
        requestRoom = capacity.usable(opsPerMaster);
        Arrays.setAll(cpu, slot -> loads.cpu.isKnown() ? growth * loads.cpu.slots[slot] : 0);
        cpuJudged = loads.cpu.isKnown() && showsItsCpu(loads.masters);
        cpuRoom = capacity.usable(cpuJudged ? WHOLE_CORE : null);
        double[] load = new double[Slots.COUNT];
        Arrays.setAll(load, slot -> Math.max(requests[slot] / requestRoom, cpu[slot] / cpuRoom));
        boolean loadJudged = opsPerMaster != null || cpuJudged;
        boolean both = memoryPerMaster != null && loadJudged && memoryRoom > 0;
        byMemory = both ? new FreshPacking(shares(memory, memoryRoom), load) : new FreshPacking(memory);
        byRequests = both ? byMemory : new FreshPacking(loadJudged ? load : requests);
        byCpu = loadJudged ? byRequests : new FreshPacking(cpu);
    }

    public static ClusterPlan plan(Survey survey, MasterCapacity capacity) {
        ClusterPlanner planner = new ClusterPlanner(survey, capacity);
        if (planner.memoryRoom <= 0) {
            throw Failure.usage("Masters of " + Units.bytes(planner.memoryPerMaster)
                    + " have no room for keys: each uses "
                    + Units.bytes(planner.baseMemory) + " besides them, and "
                    + Units.decimal(capacity.headroomPercent())
                    + "% is headroom. Give a larger --memory, with its unit, such as 8GiB.");
        }
        return planner.plan(true);
    }

    /** The one line for a report; null if the survey has no keys, or does not show them all. */
    public static @Nullable String suggestion(Survey survey) {
        if (SlotLoads.refusal(survey) != null
                || requireNonNullElse(survey.totals().keys(), 0L) == 0) {
            return null;
        }
        if (smallestMaxMemory(survey.shards()) != null
                || saturatingRate(survey.shards()) != null
                || showsItsCpu(survey.shards())) {
            ClusterPlanner planner =
                    new ClusterPlanner(survey, new MasterCapacity(null, null, MasterCapacity.DEFAULT_HEADROOM, null));
            if (planner.memoryRoom > 0 && planner.knowsCapacity()) {
                return planner.plan(false).summary();
            }
        }
        SlotLoads loads = new SlotLoads(survey);
        return "How many are needed depends on their size: see plan cluster --memory SIZE."
                + ceiling(loads, survey.limits()) + ClusterPlan.beyondMasters(loads.cpu.mostUnslotted());
    }

    /** Where one slot soon puts an end to scaling, whatever the masters' size. */
    private static String ceiling(SlotLoads loads, Limits limits) {
        boolean costly = loads.cpu.isKnown() && SlotLoads.max(loads.cpu.slots) >= limits.get(Limit.MIN_CAUSE_CPU);
        boolean heavy = SlotLoads.max(loads.bytes) >= limits.get(Limit.MIN_SKEW_BYTES);
        boolean busy = SlotLoads.max(loads.requests) >= limits.get(Limit.MIN_SKEW_OPS);
        return Stream.of(heavy ? loads.bytes : null, costly ? loads.cpu.slots : busy ? loads.requests : null)
                .map(weights -> weights == null ? null : plateau(weights, Double.POSITIVE_INFINITY, 0))
                .filter(Objects::nonNull)
                .min(Comparator.comparingInt(ClusterPlan.Plateau::masters))
                .map(plateau -> " More than " + plateau.masters() + " cannot help, since slot " + plateau.slot()
                        + " alone would then be the heaviest load.")
                .orElse("");
    }

    private static @Nullable Long smallestMaxMemory(List<ShardStats> masters) {
        return masters.stream()
                .map(master -> master.server().maxMemory())
                .filter(Objects::nonNull)
                .min(Comparator.naturalOrder())
                .orElse(null);
    }

    private static boolean showsItsCpu(List<ShardStats> masters) {
        return SlotCpu.busiest(masters) >= TELLING_CPU * WHOLE_CORE;
    }

    /** The rate at which the busiest master would use a whole core, for a survey that does not say where CPU goes. */
    private static @Nullable Double saturatingRate(List<ShardStats> masters) {
        return masters.stream()
                .filter(master -> requireNonNullElse(master.cpuShare(), 0.0) >= TELLING_CPU
                        && master.rates().weight() > 0
                        && SlotCpu.of(master) == null)
                .max(Comparator.comparingDouble(master -> requireNonNull(master.cpuShare())))
                .map(master -> master.rates().weight() / requireNonNull(master.cpuShare()))
                .orElse(null);
    }

    private static double[] shares(double[] weights, double room) {
        return Arrays.stream(weights).map(weight -> weight / room).toArray();
    }

    private boolean knowsCapacity() {
        return memoryPerMaster != null || opsPerMaster != null || cpuJudged;
    }

    private ClusterPlan plan(boolean withCandidates) {
        double forMemory = SlotLoads.sum(memory) / memoryRoom;
        double forLoad = Math.max(SlotLoads.sum(requests) / requestRoom, SlotLoads.sum(cpu) / cpuRoom);
        int ifEven = (int) Math.max(FEWEST_MASTERS, Math.ceil(Math.max(forMemory, forLoad)));
        boolean slotsFit = SlotLoads.max(memory) <= memoryRoom
                && SlotLoads.max(requests) <= requestRoom
                && SlotLoads.max(cpu) <= cpuRoom;
        Integer needed = knowsCapacity() && slotsFit ? fewestThatFit(ifEven) : null;
        ClusterPlan.Plateau memoryPlateau = plateau(memory, memoryRoom, baseMemory);
        ClusterPlan.Plateau requestsPlateau = plateau(requests, requestRoom, 0);
        ClusterPlan.Plateau cpuPlateau = plateau(cpu, cpuRoom, 0);
        IntStream counts =
                withCandidates ? counts(needed, memoryPlateau, requestsPlateau, cpuPlateau) : IntStream.empty();
        return new ClusterPlan(
                1,
                "cluster",
                survey.startedAt(),
                loads.masters.size(),
                needed,
                knowsCapacity() ? ifEven : null,
                decider(needed, slotsFit),
                memoryPerMaster,
                opsPerMaster,
                opsPerMaster != null && capacity.opsPerSec() == null,
                cpuJudged,
                capacity.headroomPercent(),
                growth,
                Math.round(SlotLoads.sum(loads.bytes)),
                loads.trafficKnown ? SlotLoads.sum(loads.requests) : null,
                loads.cpu.isKnown() ? SlotCpu.busiest(loads.masters) : null,
                loads.cpu.mostUnslotted(),
                memoryPlateau,
                requestsPlateau,
                cpuPlateau,
                notes(),
                counts.mapToObj(this::candidate).toList());
    }

    private ClusterPlan.Decider decider(@Nullable Integer needed, boolean slotsFit) {
        if (needed == null) {
            return !knowsCapacity()
                    ? ClusterPlan.Decider.NO_CAPACITY_KNOWN
                    : slotsFit ? ClusterPlan.Decider.MAXIMUM : ClusterPlan.Decider.ONE_SLOT;
        }
        if (needed == FEWEST_MASTERS && fits(needed - 1)) {
            return ClusterPlan.Decider.MINIMUM;
        }
        ClusterPlan.Candidate tooFew = candidate(needed - 1);
        double ofRequests = requireNonNullElse(tooFew.opsPerSec(), 0.0) / requestRoom;
        double ofCpu = requireNonNullElse(tooFew.slotCpuPercent(), 0.0) / cpuRoom;
        return (tooFew.memory() - baseMemory) / memoryRoom >= Math.max(ofRequests, ofCpu)
                ? ClusterPlan.Decider.MEMORY
                : ofCpu > ofRequests ? ClusterPlan.Decider.CPU : ClusterPlan.Decider.REQUESTS;
    }

    /** Steps up in growing strides from a count that nothing can beat, then bisects. */
    private @Nullable Integer fewestThatFit(int least) {
        int tooFew = least - 1;
        int enough = least;
        for (int stride = 1; enough > MOST_MASTERS || !fits(enough); stride *= 2) {
            if (enough >= MOST_MASTERS) {
                return null;
            }
            tooFew = enough;
            enough = Math.min(MOST_MASTERS, enough + stride);
        }
        while (enough - tooFew > 1) {
            int middle = (enough + tooFew) / 2;
            if (fits(middle)) {
                enough = middle;
            } else {
                tooFew = middle;
            }
        }
        return enough;
    }

    private boolean fits(int masters) {
        return Boolean.TRUE.equals(candidate(masters).fits());
    }

    private ClusterPlan.Candidate candidate(int count) {
        return candidates.computeIfAbsent(count, masters -> {
            int[] places = byMemory.deal(masters);
            double mostMemory = FreshPacking.heaviest(memory, places, masters);
            int[] forRequests = byRequests.equals(byMemory) ? places : byRequests.deal(masters);
            double mostRequests = FreshPacking.heaviest(requests, forRequests, masters);
            double mostCpu =
                    FreshPacking.heaviest(cpu, byCpu.equals(byRequests) ? forRequests : byCpu.deal(masters), masters);
            boolean fits = mostMemory <= memoryRoom && mostRequests <= requestRoom && mostCpu <= cpuRoom;
            return new ClusterPlan.Candidate(
                    masters,
                    Math.round(FreshPacking.heaviest(loads.bytes, places, masters)),
                    Math.round(FreshPacking.heaviest(loads.bytes, FreshPacking.equalRanges(masters), masters)),
                    Math.round(mostMemory + baseMemory),
                    loads.trafficKnown ? mostRequests : null,
                    loads.cpu.isKnown() ? mostCpu : null,
                    loads.cpu.isKnown() ? mostCpu + SlotLoads.max(loads.cpu.staying()) : null,
                    knowsCapacity() ? fits : null);
        });
    }

    private static ClusterPlan.@Nullable Plateau plateau(double[] weights, double room, double base) {
        double heaviest = SlotLoads.max(weights);
        return heaviest == 0
                ? null
                : new ClusterPlan.Plateau(
                        (int) Math.ceil(SlotLoads.sum(weights) / heaviest - 1e-9),
                        SlotLoads.heaviest(weights),
                        heaviest + base,
                        Double.isInfinite(room) ? null : heaviest <= room);
    }

    /** The small counts, those around the answer, and those where more stop helping. */
    private IntStream counts(@Nullable Integer needed, ClusterPlan.@Nullable Plateau... plateaus) {
        int now = loads.masters.size();
        int answer = requireNonNullElse(needed, now);
        int furthest = Math.min(MOST_MASTERS, Math.max(24, 2 * Math.max(now, answer)));
        IntStream usual =
                IntStream.of(3, 4, 5, 6, 8, 12, now, answer - 1, answer, answer + 1, answer * 3 / 2, 2 * answer);
        IntStream last = Arrays.stream(plateaus).filter(Objects::nonNull).mapToInt(ClusterPlan.Plateau::masters);
        return IntStream.concat(usual, last)
                .filter(count -> count == now || (count >= FEWEST_MASTERS && count <= furthest))
                .distinct()
                .sorted();
    }

    private List<String> notes() {
        List<String> notes = new ArrayList<>();
        if (memoryPerMaster == null) {
            notes.add("Memory is not judged: no maxmemory is known. Give a master's memory with --memory.");
        }
        notes.addAll(loads.trafficNotes);
        if (!loads.cpu.isKnown() && showsItsCpu(loads.masters)) {
            notes.add("CPU is not judged: " + loads.cpu.gap + ".");
        }
        if (!loads.trafficKnown) {
            notes.add("Requests are not judged: they were not measured per slot on every master.");
        } else if (opsPerMaster == null && !showsItsCpu(loads.masters)) {
            notes.add((loads.cpu.isKnown() ? "CPU and requests" : "Requests")
                    + " are not judged: no master is busy enough to show its limit. Give it with --ops.");
        }
        if (survey.totals().unexplainedBytes() == null) {
            notes.add("Memory counts keys alone: what a server uses besides them is unknown here.");
        }
        if (loads.masters.stream()
                .anyMatch(master -> requireNonNullElse(master.memoryShare(), 0.0) > SlotLoads.FULL
                        && requireNonNullElse(master.server().evictionPolicy(), "")
                                .startsWith("allkeys-"))) {
            notes.add(
                    "A master is full and evicts. A cache fills whatever it gets, so size it by its hit rate as well.");
        }
        return notes;
    }
}
