package dev.rkshard.plan.slots;

import dev.rkshard.model.keys.Slots;
import dev.rkshard.plan.SlotCpu;
import dev.rkshard.plan.SlotLoads;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Takes the luck out of thinly sampled slots. Of thousands of equally busy slots some are sampled thrice as often as
 * others; moving those would shift a third of what was promised. So each such rate is drawn towards its master's mean, by
 * the part of their spread that sampling explains. A master's total stays the same.
 */
final class SteadyRates {
    /** A rate whose error is more than this part of it rests on under 16 requests. */
    private static final double THIN = 0.5;

    private SteadyRates() {}

    static double[] of(SlotLoads loads) {
        return steadied(loads, loads.requests, loads.requestErrors, Double.POSITIVE_INFINITY);
    }

    /** A few costly calls are no luck, so a slot that takes a point keeps it. */
    static double[] ofCpu(SlotLoads loads) {
        return steadied(loads, loads.cpu.slots, cpuErrors(loads), SlotCpu.LEAST_POINTS);
    }

    /** A slot's CPU is as uncertain as its requests. */
    static double[] cpuErrors(SlotLoads loads) {
        return IntStream.range(0, Slots.COUNT)
                .mapToDouble(slot -> loads.requests[slot] == 0
                        ? 0
                        : loads.cpu.slots[slot] * loads.requestErrors[slot] / loads.requests[slot])
                .toArray();
    }

    private static double[] steadied(SlotLoads loads, double[] sampled, double[] errors, double below) {
        double[] rates = sampled.clone();
        IntStream.range(0, Slots.COUNT)
                .filter(slot -> rates[slot] == 0
                        ? loads.keys[slot] > 0
                        : rates[slot] < below && errors[slot] > THIN * rates[slot])
                .boxed()
                .collect(Collectors.groupingBy(slot -> loads.owners[slot]))
                .values()
                .forEach(thin -> shrink(thin, rates, errors));
        return rates;
    }

    private static void shrink(List<Integer> slots, double[] rates, double[] errors) {
        double mean = sum(slots, slot -> rates[slot]) / slots.size();
        double spread = sum(slots, slot -> Math.pow(rates[slot] - mean, 2));
        double luck = sum(slots, slot -> Math.pow(errors[slot] / 1.96, 2));
        double real = spread <= luck ? 0 : 1 - luck / spread;
        slots.forEach(slot -> rates[slot] = mean + real * (rates[slot] - mean));
    }

    private static double sum(List<Integer> slots, ToDoubleFunction<Integer> figure) {
        return slots.stream().mapToDouble(figure).sum();
    }

    /** How far apart equally busy masters can look: three standard errors of the least certain one. */
    static double noise(SlotLoads loads, double[] errors) {
        double[] squares = Arrays.stream(errors).map(error -> error * error).toArray();
        return 1.5 * Math.sqrt(SlotLoads.max(loads.byMaster(squares, loads.owners)));
    }
}
