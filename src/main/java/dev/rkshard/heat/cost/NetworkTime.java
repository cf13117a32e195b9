package dev.rkshard.heat.cost;

import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.traffic.NodeWork;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjDoubleConsumer;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;

/** What reading requests and writing replies costs, which no counter times. The prices are those of one machine on loopback. */
final class NetworkTime {
    private static final double READ_OR_WRITE_MICROS = 3;
    private static final double PARSE_MICROS = 0.3;
    private static final double MICROS_PER_BYTE = 140e-6;

    private static final double SHORT_CALL_BYTES = 60;
    private static final double MOST_BYTES_PER_MICRO = 5000;
    private static final Pattern CARRIES_VALUE =
            Pattern.compile(".*(set|push|add|append|restore|insert|publish|eval|fcall|load).*");

    private NetworkTime() {}

    /** About all of it, before it is known how many of the calls were inside scripts. */
    static double estimate(NodeWork.Counters counters) {
        return READ_OR_WRITE_MICROS * (counters.reads() + counters.writes())
                + MICROS_PER_BYTE * (counters.inputBytes() + counters.outputBytes());
    }

    /** Charges each its part. Returns that of the calls that were rejected. */
    static double charge(List<Charge> charges, NodeWork work, KeySizes sizes) {
        NodeWork.Counters counters = work.counters();
        double calls = Charge.sum(charges, charge -> charge.calls) + counters.rejected();
        double readsPerCall = calls == 0 ? 0 : Math.min(1, counters.reads() / calls);
        ToDoubleFunction<Charge> reads = charge ->
                charge.calls * (charge.heard == null ? readsPerCall : charge.heard.reads() / charge.heard.count());
        double rejectedReads = counters.rejected() * readsPerCall;
        double rejectedPart = rejectedReads == 0 ? 0 : rejectedReads / (rejectedReads + Charge.sum(charges, reads));
        double exchanges = READ_OR_WRITE_MICROS * (counters.reads() + Math.min(counters.reads(), counters.writes()));
        ObjDoubleConsumer<Charge> time = (charge, micros) -> charge.networkMicros += micros;
        Charge.share(
                charges,
                exchanges * (1 - rejectedPart),
                charge -> reads.applyAsDouble(charge) + 1e-6 * charge.calls,
                time);

        chargeInput(charges, counters.inputBytes() * (1 - rejectedPart));
        chargeOutput(charges, counters.outputBytes() * (1 - rejectedPart), knownOutput(charges, work, sizes));

        // Writes beyond one for each read carry messages to subscribers, or long replies in pieces.
        double further = READ_OR_WRITE_MICROS * Math.max(0, counters.writes() - counters.reads());
        Charge.share(charges, further, charge -> charge.bytes, time);
        charges.forEach(charge -> charge.networkMicros += PARSE_MICROS * charge.calls + MICROS_PER_BYTE * charge.bytes);
        return exchanges * rejectedPart + PARSE_MICROS * counters.rejected();
    }

    /** A call that was not heard is taken to be short, unless it can carry a value and the input is more than the others explain. */
    private static void chargeInput(List<Charge> charges, double input) {
        ToDoubleFunction<Charge> known = charge -> charge.calls
                * (charge.heard == null ? SHORT_CALL_BYTES : charge.heard.inputBytes() / charge.heard.count());
        double sure = Math.min(input, Charge.sum(charges, known));
        Charge.share(charges, sure, known, Charge::addBytes);
        double left = Charge.share(
                charges,
                input - sure,
                charge -> charge.heard == null
                                && CARRIES_VALUE.matcher(charge.command.name()).matches()
                        ? charge.commandMicros
                        : 0,
                Charge::addBytes);
        Charge.share(charges, left, known, Charge::addBytes);
    }

    /** A reply of unknown size is taken to be as long as it took to make. Only a string is sent in no time at all. */
    private static void chargeOutput(List<Charge> charges, double output, Map<Charge, Double> known) {
        ToDoubleFunction<Charge> bySize = charge -> known.getOrDefault(charge, 0.0);
        double sure = Math.min(output, Charge.sum(charges, bySize));
        Charge.share(charges, sure, bySize, Charge::addBytes);
        List<Charge> readers = charges.stream()
                .filter(charge -> !known.containsKey(charge) && !charge.command.writes())
                .toList();
        double built =
                Math.min(output - sure, MOST_BYTES_PER_MICRO * Charge.sum(readers, charge -> charge.commandMicros));
        Charge.share(readers, built, charge -> charge.commandMicros, Charge::addBytes);
        double left = Charge.share(
                readers,
                output - sure - built,
                charge ->
                        charge.publishes() || charge.command.name().matches("m?get(range)?") ? charge.commandMicros : 0,
                Charge::addBytes);
        Charge.share(
                charges,
                Charge.share(charges, left, bySize, Charge::addBytes),
                charge -> charge.commandMicros,
                Charge::addBytes);
    }

    private static Map<Charge, Double> knownOutput(List<Charge> charges, NodeWork work, KeySizes sizes) {
        Map<Charge, Double> output = new HashMap<>();
        Map<KeyName, List<Charge>> byKey = new HashMap<>();
        for (Charge charge : charges) {
            KeyId key = charge.kind.key();
            if (key != null && !charge.publishes()) {
                byKey.computeIfAbsent(key.key(), unused -> new ArrayList<>()).add(charge);
            }
            Long size = charge.kind.whole() ? sizes.usualFor(charge) : null;
            if (size != null) {
                output.put(charge, charge.calls * size.doubleValue());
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
