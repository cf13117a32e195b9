package dev.rkshard.heat.cost;

import dev.rkshard.model.cost.CpuPart;
import dev.rkshard.model.cost.NodeCpu;
import dev.rkshard.model.traffic.NodeWork;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One node's CPU in parts that add up to it. Commands, expiry and forks are timed by the server. The others are counted
 * and priced, and the prices are scaled to this machine within bounds; what is left then is unexplained.
 *
 * @param charges together they are the commands and the network
 */
record CpuLedger(NodeWork work, Map<CpuPart.Kind, Double> micros, List<Charge> charges) {
    private static final double CONNECTION_MICROS = 21;
    private static final double HANDSHAKE_MICROS = 600;
    private static final double EVICTION_MICROS = 3;
    private static final double BUS_MESSAGE_MICROS = 4;
    private static final double LINE_MICROS = 2.7;
    /** System calls are that much cheaper on the fastest machines, and dearer through TLS or a virtual network. */
    private static final double LEAST_SCALE = 0.4;

    private static final double MOST_SCALE = 4;

    /** Null where the node's CPU is unknown. */
    static @Nullable CpuLedger of(NodeWork work, KeySizes sizes) {
        Double percent = work.load().cpuPercent();
        if (percent == null) {
            return null;
        }
        double cpu = percent * 1e4 * work.seconds();
        NodeWork.Counters counters = work.counters();
        double perConnection = counters.tls() ? HANDSHAKE_MICROS : CONNECTION_MICROS;
        Map<CpuPart.Kind, Double> timed = new EnumMap<>(Map.of(
                CpuPart.Kind.EXPIRY, counters.expiryMicros(),
                CpuPart.Kind.FORKS, counters.forkMicros(),
                CpuPart.Kind.SAMPLING, counters.ownMicros()));
        Map<CpuPart.Kind, Double> priced = new EnumMap<>(Map.of(
                CpuPart.Kind.CONNECTIONS, perConnection * counters.connections(),
                CpuPart.Kind.EVICTION, EVICTION_MICROS * counters.evictions(),
                CpuPart.Kind.CLUSTER_BUS, BUS_MESSAGE_MICROS * counters.bus().messages(),
                CpuPart.Kind.SAMPLING, LINE_MICROS * counters.ownLines() + perConnection * counters.ownConnections()));
        List<Charge> charges = InnerCalls.countedOnce(
                CommandTime.of(work, sizes),
                counters.reads(),
                cpu - sum(timed) - sum(priced) - NetworkTime.estimate(counters));
        priced.put(CpuPart.Kind.REJECTED, NetworkTime.charge(charges, work, sizes));
        // Passing a message on is part of what publishing it costs.
        double passedOn = BUS_MESSAGE_MICROS * counters.bus().published();
        double unclaimed = Charge.share(
                charges,
                passedOn,
                charge -> charge.publishes() ? charge.calls : 0,
                (charge, time) -> charge.networkMicros += time);
        priced.merge(CpuPart.Kind.CLUSTER_BUS, unclaimed - passedOn, Double::sum);
        priced.put(
                CpuPart.Kind.NETWORK,
                charges.isEmpty()
                        ? NetworkTime.estimate(counters)
                        : Charge.sum(charges, charge -> charge.networkMicros));
        if (!work.node().equals(work.shard())) {
            List<Charge> replicated = charges.stream()
                    .filter(charge -> charge.command.writes() || charge.publishes())
                    .toList();
            charges = charges.stream()
                    .filter(charge -> !charge.command.writes() && !charge.publishes())
                    .toList();
            double network = Charge.sum(replicated, charge -> charge.networkMicros);
            timed.put(CpuPart.Kind.REPLICATION, Charge.sum(replicated, charge -> charge.commandMicros));
            priced.put(CpuPart.Kind.REPLICATION, network);
            priced.merge(CpuPart.Kind.NETWORK, -network, Double::sum);
        }
        timed.put(CpuPart.Kind.COMMANDS, Charge.sum(charges, charge -> charge.commandMicros));

        double scale = Math.max(LEAST_SCALE, Math.min(MOST_SCALE, (cpu - sum(timed)) / Math.max(1, sum(priced))));
        // The server times by the clock on the wall, which runs on while the process waits for a core.
        double fit = Math.min(1, cpu / Math.max(1, sum(timed) + scale * sum(priced)));
        Map<CpuPart.Kind, Double> micros = new EnumMap<>(CpuPart.Kind.class);
        timed.forEach((kind, time) -> micros.put(kind, time * fit));
        priced.forEach((kind, time) -> micros.merge(kind, time * scale * fit, Double::sum));
        micros.put(CpuPart.Kind.UNEXPLAINED, Math.max(0, cpu - sum(micros)));
        for (Charge charge : charges) {
            charge.commandMicros *= fit;
            charge.networkMicros *= scale * fit;
        }
        return new CpuLedger(work, micros, charges);
    }

    private static double sum(Map<CpuPart.Kind, Double> parts) {
        return parts.values().stream().mapToDouble(Double::doubleValue).sum();
    }

    double percent(double time) {
        return time / (1e4 * work.seconds());
    }

    /** The largest part first. The remainder is always among them. */
    NodeCpu cpu() {
        return new NodeCpu(
                work.shard(),
                work.node(),
                work.load(),
                micros.entrySet().stream()
                        .filter(part -> part.getValue() > 0 || part.getKey() == CpuPart.Kind.UNEXPLAINED)
                        .map(part -> new CpuPart(part.getKey(), percent(part.getValue())))
                        .sorted(Comparator.comparingDouble(part -> -part.percent()))
                        .toList());
    }
}
