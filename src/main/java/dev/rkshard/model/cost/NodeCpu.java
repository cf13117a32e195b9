package dev.rkshard.model.cost;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Nameless;
import dev.rkshard.model.traffic.NodeLoad;
import java.util.List;

/** The ledger of one master or replica. */
public record NodeCpu(@Nameless String shard, @Nameless String node, NodeLoad load, List<CpuPart> cpuParts) {
    public boolean isMaster() {
        return shard.equals(node);
    }

    public double percent() {
        return requireNonNullElse(load.cpuPercent(), 0.0);
    }

    public double percent(CpuPart.Kind kind) {
        return cpuParts.stream()
                .filter(part -> part.part() == kind)
                .mapToDouble(CpuPart::percent)
                .sum();
    }
}
