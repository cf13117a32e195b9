package dev.rkshard.heat.monitor;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.traffic.NodeWork;
import dev.rkshard.tally.HeavyHitters;
import java.util.Arrays;
import java.util.List;

/**
 * Heard calls of one kind. MONITOR stamps a line when its command has ended, so the gap since the line before is the
 * command's cost plus idle time, and the smallest of many gaps are its cost.
 */
final class CallTimes extends HeavyHitters.Entry {
    /** The gap that counts is the 2nd percentile, or of very many the fourth smallest. */
    private static final int KEPT_GAPS = 4;

    private static final int GAPS_PER_RANK = 50;

    long count;
    long reads;
    long inTransactions;
    long inputBytes;
    long gaps;
    double gapMicros;
    private final double[] smallest = new double[KEPT_GAPS];

    CallTimes() {
        Arrays.fill(smallest, Double.POSITIVE_INFINITY);
    }

    void add(HeardCall call) {
        count++;
        reads += call.firstOfRead() ? 1 : 0;
        inTransactions += call.inTransaction() ? 1 : 0;
        inputBytes += call.inputBytes();
        if (call.micros() >= 0) {
            gaps++;
            gapMicros += call.micros();
            if (call.micros() < smallest[KEPT_GAPS - 1]) {
                smallest[KEPT_GAPS - 1] = call.micros();
                Arrays.sort(smallest);
            }
        }
    }

    /** Infinite without a gap. */
    double leastMicros() {
        return smallest[(int) Math.min(KEPT_GAPS - 1, gaps / GAPS_PER_RANK)];
    }

    /** Leaves the least gap as it is. */
    CallTimes without(List<CallTimes> parts) {
        CallTimes rest = new CallTimes();
        System.arraycopy(smallest, 0, rest.smallest, 0, KEPT_GAPS);
        rest.count = count - parts.stream().mapToLong(part -> part.count).sum();
        rest.reads = reads - parts.stream().mapToLong(part -> part.reads).sum();
        rest.inTransactions = inTransactions
                - parts.stream().mapToLong(part -> part.inTransactions).sum();
        rest.inputBytes =
                inputBytes - parts.stream().mapToLong(part -> part.inputBytes).sum();
        rest.gaps = gaps - parts.stream().mapToLong(part -> part.gaps).sum();
        rest.gapMicros =
                gapMicros - parts.stream().mapToDouble(part -> part.gapMicros).sum();
        return rest;
    }

    NodeWork.Calls calls(NodeWork.Kind kind, List<KeyName> examples, double least) {
        double known = Double.isFinite(least) ? least : 0;
        return new NodeWork.Calls(
                kind,
                examples,
                (double) count,
                (double) reads,
                (double) inTransactions,
                (double) inputBytes,
                known,
                gaps == 0 ? known : Math.max(known, gapMicros / (double) gaps));
    }

    @Override
    public long weight() {
        return count;
    }
}
