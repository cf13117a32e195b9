package dev.rkshard.plan;

import static java.util.Objects.requireNonNull;

import dev.rkshard.model.keys.Slots;
import dev.rkshard.model.survey.ShardStats;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Loads per slot and the masters that carry them, at one time: before a plan or after it. */
public final class SlotAssignment {
    private final SlotLoads loads;
    private final int[] owners;
    private final double[] bytes;
    private final double[] requests;
    private final double @Nullable [] cpu;

    /** {@code cpu} is null where it is unknown. */
    public SlotAssignment(SlotLoads loads, int[] owners, double[] bytes, double[] requests, double @Nullable [] cpu) {
        this.loads = loads;
        this.owners = owners;
        this.bytes = bytes;
        this.requests = requests;
        this.cpu = cpu;
    }

    public Outcome changedTo(SlotAssignment after) {
        return changedTo(after, equalSizes());
    }

    private double[] equalSizes() {
        return loads.masters.stream().mapToDouble(master -> 1).toArray();
    }

    /** The skew of bytes is that for masters of these relative sizes. */
    public Outcome changedTo(SlotAssignment after, double[] sizes) {
        double[] ones = new double[Slots.COUNT];
        Arrays.fill(ones, 1);
        double[] slotsBefore = loads.byMaster(ones, owners);
        double[] slotsAfter = loads.byMaster(ones, after.owners);
        double[] bytesBefore = loads.byMaster(bytes, owners);
        double[] bytesAfter = loads.byMaster(after.bytes, after.owners);
        double[] requestsBefore = loads.byMaster(requests, owners);
        double[] requestsAfter = loads.byMaster(after.requests, after.owners);
        double[] cpuBefore = cpuByMaster();
        double[] cpuAfter = after.cpuByMaster();
        List<Outcome.Master> masters = new ArrayList<>();
        for (int i = 0; i < loads.masters.size(); i++) {
            ShardStats master = loads.masters.get(i);
            masters.add(new Outcome.Master(
                    master.shard(),
                    master.server().nodeId(),
                    (int) slotsBefore[i],
                    (int) slotsAfter[i],
                    Math.round(bytesBefore[i]),
                    Math.round(bytesAfter[i]),
                    loads.trafficKnown ? requestsBefore[i] : null,
                    loads.trafficKnown ? requestsAfter[i] : null,
                    cpuBefore == null ? null : cpuBefore[i],
                    cpuAfter == null ? null : cpuAfter[i],
                    cpu == null ? null : loads.cpu.unslotted.get(i).cpuPercent(),
                    master.server().usedMemory(),
                    master.server().maxMemory()));
        }
        return new Outcome(
                masters,
                new Outcome.Change(skew(bytes, sizes), after.skew(after.bytes, sizes)),
                loads.trafficKnown
                        ? new Outcome.Change(skew(requests, equalSizes()), after.skew(after.requests, equalSizes()))
                        : null,
                cpu == null ? null : new Outcome.Change(cpuSkew(cpu), after.cpuSkew(requireNonNull(after.cpu))));
    }

    private double @Nullable [] cpuByMaster() {
        if (cpu == null) {
            return null;
        }
        double[] sums = loads.byMaster(cpu, owners);
        double[] staying = loads.cpu.staying();
        Arrays.setAll(sums, master -> sums[master] + staying[master]);
        return sums;
    }

    private Outcome.Skew cpuSkew(double[] perSlot) {
        return new Outcome.Skew(
                SlotLoads.max(requireNonNull(cpuByMaster())),
                loads.cpu.mean(perSlot),
                SlotLoads.heaviest(perSlot),
                SlotLoads.max(perSlot),
                loads.cpu.floor(perSlot, loads.owners, loads.byMaster(perSlot, loads.owners)));
    }

    private Outcome.Skew skew(double[] perSlot, double[] sizes) {
        return new Outcome.Skew(
                SlotLoads.fullest(loads.byMaster(perSlot, owners), sizes),
                SlotLoads.sum(perSlot) / loads.masters.size(),
                SlotLoads.heaviest(perSlot),
                SlotLoads.max(perSlot) / SlotLoads.max(sizes),
                null);
    }
}
