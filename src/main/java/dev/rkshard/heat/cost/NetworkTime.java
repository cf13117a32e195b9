package dev.rkshard.heat.cost;

import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.traffic.NodeWork;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjDoubleConsumer;
import java.util.function.ToDoubleFunction;

/** What reading requests and writing replies costs, which no counter times. The prices are those of one machine on loopback. */
final class NetworkTime {
    private static final double READ_OR_WRITE_MICROS = 3;
    private static final double PARSE_MICROS = 0.3;
    private static final double MICROS_PER_BYTE = 140e-6;

    private NetworkTime() {}

    /** About all of it, before it is known how many of the calls were inside scripts. */
    static double estimate(NodeWork.Counters counters) {
        return READ_OR_WRITE_MICROS * (counters.reads() + counters.writes())
                + MICROS_PER_BYTE * (counters.inputBytes() + counters.outputBytes());
    }

    /** Charges each its part. Returns that of the calls that were rejected. */
    static double charge(List<Charge> charges, NodeWork work, Map<KeyId, KeySize> sizes) {
        NodeWork.Counters counters = work.counters();
        double calls = Charge.sum(charges, charge -> charge.calls) + counters.rejected();
        double readsPerCall = calls == 0 ? 0 : Math.min(1, counters.reads() / calls);
        ToDoubleFunction<Charge> reads = charge ->
                charge.calls * (charge.heard == null ? readsPerCall : charge.heard.reads() / charge.heard.count());
        double rejectedReads = counters.rejected() * readsPerCall;
        double rejectedPart = rejectedReads == 0 ? 0 : rejectedReads / (rejectedReads + Charge.sum(charges, reads));
        double exchanges = READ_OR_WRITE_MICROS * (counters.reads() + Math.min(counters.reads(), counters.writes()));
        ObjDoubleConsumer<Charge> time = (charge, micros) -> charge.networkMicros += micros;
        ObjDoubleConsumer<Charge> bytes = (charge, amount) -> charge.bytes += amount;
        Charge.share(
                charges,
                exchanges * (1 - rejectedPart),
                charge -> reads.applyAsDouble(charge) + 1e-6 * charge.calls,
                time);

        double bytesPerCall = calls == 0 ? 0 : counters.inputBytes() / calls;
        Charge.share(
                charges,
                counters.inputBytes() * (1 - rejectedPart),
                charge -> charge.calls
                        * (charge.heard == null ? bytesPerCall : charge.heard.inputBytes() / charge.heard.count()),
                bytes);
        double output = counters.outputBytes() * (1 - rejectedPart);
        Map<Charge, Double> known = knownOutput(charges, work, sizes);
        double sure = Math.min(
                output, known.values().stream().mapToDouble(Double::doubleValue).sum());
        Charge.share(charges, sure, charge -> known.getOrDefault(charge, 0.0), bytes);
        // A reply of unknown size is taken to be as long as it took to make.
        double left = Charge.share(
                charges,
                output - sure,
                charge -> known.containsKey(charge) || charge.command.writes() ? 0 : charge.commandMicros,
                bytes);
        Charge.share(charges, left, charge -> charge.commandMicros, bytes);

        // Writes beyond one for each read carry messages to subscribers, or long replies in pieces.
        double further = READ_OR_WRITE_MICROS * Math.max(0, counters.writes() - counters.reads());
        Charge.share(charges, further, charge -> charge.bytes, time);
        charges.forEach(charge -> charge.networkMicros += PARSE_MICROS * charge.calls + MICROS_PER_BYTE * charge.bytes);
        return exchanges * rejectedPart + PARSE_MICROS * counters.rejected();
    }

    private static Map<Charge, Double> knownOutput(List<Charge> charges, NodeWork work, Map<KeyId, KeySize> sizes) {
        Map<Charge, Double> output = new HashMap<>();
        Map<KeyName, List<Charge>> byKey = new HashMap<>();
        for (Charge charge : charges) {
            KeyId key = charge.kind.key();
            if (key != null && !charge.publishes()) {
                byKey.computeIfAbsent(key.key(), unused -> new ArrayList<>()).add(charge);
                KeySize size = charge.kind.whole() ? sizes.get(key) : null;
                if (size != null && size.bytes() != null) {
                    output.put(charge, charge.calls * (double) size.weight());
                }
            }
        }
        for (NodeWork.Exact exact : work.exact()) {
            List<Charge> own = exact.key() == null
                    ? List.of()
                    : byKey.getOrDefault(exact.key().key(), List.of());
            if (exact.outputBytes()
                    > Charge.sum(own, charge -> exact.complete() ? 0 : output.getOrDefault(charge, 0.0))) {
                Charge.share(own, exact.outputBytes(), charge -> charge.commandMicros + 1e-9, output::put);
            }
        }
        return output;
    }
}
