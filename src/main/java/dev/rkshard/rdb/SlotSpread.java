package dev.rkshard.rdb;

import dev.rkshard.model.SlotSet;
import dev.rkshard.model.Slots;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Tells slots that are empty by chance from slots whose keys are elsewhere. Names hash evenly, so among many occupied
 * slots a long run of empty ones belongs to a shard that is not there.
 */
final class SlotSpread {
    /** How often a whole cluster may be taken for one that lacks a shard. */
    private static final double FALSE_ALARMS = 1e-6;

    /** Empty slots from {@code first} up to but not including {@code end}. */
    record Run(int first, int end) {
        int length() {
            return end - first;
        }
    }

    private final SlotSet occupied;
    private final int count;

    SlotSpread(SlotSet occupied) {
        this.occupied = occupied;
        this.count = occupied.size();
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
        return (count + 1) * Math.pow(1 - (double) emptySlots / Slots.COUNT, count) < FALSE_ALARMS;
    }

    boolean lacksAShard() {
        return emptyRuns().stream().anyMatch(run -> isTelling(run.length()));
    }

    /** How far a shard's range is likely to reach beyond its outermost key. */
    int reach() {
        return 5 * Slots.COUNT / Math.max(1, count);
    }
}
