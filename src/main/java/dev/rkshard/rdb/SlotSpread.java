package dev.rkshard.rdb;

import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.keys.Slots;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Tells slots that are empty by chance from slots whose keys are elsewhere. Names hash evenly, so among many occupied
 * slots a long run of empty ones belongs to a shard that is not there.
 */
final class SlotSpread {
    /** How often a whole cluster may be taken for one that lacks a shard. */
    private static final double FALSE_ALARMS = 1e-6;
    /** CRC16 is linear, so numbered names fall in clumps: it takes about this many to tell as much as one random slot. */
    private static final double CLUMPING = 4;

    /** Empty slots from {@code first} up to but not including {@code end}. */
    record Run(int first, int end) {
        int length() {
            return end - first;
        }
    }

    private final SlotSet occupied;
    private final int count;
    private final double independentCount;

    /** From the slots in which each dump has keys. */
    SlotSpread(List<SlotSet> dumps) {
        occupied = dumps.stream().reduce(SlotSet.NONE, SlotSet::union);
        count = occupied.size();
        independentCount = fitsALargerCluster(dumps) ? count : count / CLUMPING;
    }

    /** Whether each dump stays within one master's range of a cluster with more masters and even ranges. */
    private static boolean fitsALargerCluster(List<SlotSet> dumps) {
        List<IntSummaryStatistics> spans = dumps.stream()
                .filter(slots -> !slots.isEmpty())
                .map(slots -> slots.stream().summaryStatistics())
                .toList();
        return IntStream.rangeClosed(Math.max(3, dumps.size() + 1), 2 * dumps.size() + 1)
                .anyMatch(masters -> spans.stream()
                        .allMatch(span -> evenOwner(span.getMin(), masters) == evenOwner(span.getMax(), masters)));
    }

    private static int evenOwner(int slot, int masters) {
        return (2 * slot + 1) * masters / (2 * Slots.COUNT);
    }

    List<Run> emptyRuns() {
        List<Run> runs = new ArrayList<>();
        int first = 0;
        for (int slot :
                IntStream.concat(occupied.stream(), IntStream.of(Slots.COUNT)).toArray()) {
            if (slot > first) {
                runs.add(new Run(first, slot));
            }
            first = slot + 1;
        }
        return runs;
    }

    /** Whether chance would not leave this many slots in a row empty. */
    boolean isTelling(int emptySlots) {
        return (independentCount + 1) * Math.pow(1 - (double) emptySlots / Slots.COUNT, independentCount)
                < FALSE_ALARMS;
    }

    boolean lacksAShard() {
        return emptyRuns().stream().anyMatch(run -> isTelling(run.length()));
    }

    /** How far a shard's range is likely to reach beyond its outermost key. */
    int reach() {
        return 5 * Slots.COUNT / Math.max(1, count);
    }
}
