package dev.rkshard.bench;

import dev.rkshard.model.keys.Slots;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.plan.MadeUpCluster;
import dev.rkshard.plan.slots.Balance;
import dev.rkshard.plan.slots.SlotPlan;
import dev.rkshard.plan.slots.SlotPlanner;
import java.util.Arrays;
import java.util.Random;

/** Prints the median seconds for planning 16,384 skewed slots over 200 masters, by bytes and requests. */
public final class PlanSlotsBenchmark {
    private static final int RUNS = 5;

    private PlanSlotsBenchmark() {}

    /** Each run plans another cluster, and none is a warm-up. */
    static void run() {
        double[] seconds = new double[RUNS];
        for (int run = 0; run < RUNS; run++) {
            Survey survey = new MadeUpCluster(190, 10)
                    .skewed(new Random(run), Slots.COUNT, 0.5, true)
                    .survey();
            long start = System.nanoTime();
            SlotPlan plan = SlotPlanner.plan(survey, Balance.BOTH, Long.MAX_VALUE, null);
            seconds[run] = (System.nanoTime() - start) / 1e9;
            if (plan.moves().isEmpty()) {
                throw new AssertionError("A skewed cluster got no moves.");
            }
        }
        Arrays.sort(seconds);
        Bench.say("Planning 16,384 slots over 200 masters: %.2f s", seconds[RUNS / 2]);
    }
}
