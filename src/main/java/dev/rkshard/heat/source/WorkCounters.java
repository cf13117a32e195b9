package dev.rkshard.heat.source;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.traffic.NodeLoad;
import dev.rkshard.model.traffic.NodeWork;
import java.util.List;

/** Gathers what the sources have said of a node's work, with the counters of INFO that a ledger needs. */
final class WorkCounters {
    private WorkCounters() {}

    static NodeWork of(NodeWindow window, NodeTraffic node, NodeLoad load) {
        InfoDelta info = window.soFar();
        double own = (double) info.own().commands();
        double reads = Math.max(0, info.growth("total_reads_processed") - own);
        double writes = Math.max(0, info.growth("total_writes_processed") - own);
        List<NodeWork.Command> commands = info.clientCommands().stream()
                .filter(name -> info.calls(name) > 0)
                .map(name -> {
                    CommandTable.Entry entry = window.setup.commands().named(name);
                    return new NodeWork.Command(
                            name, info.calls(name), info.micros(name), entry != null, entry != null && entry.writes());
                })
                .toList();
        if (info.after().number("total_reads_processed") == null) {
            reads = info.clientCalls();
            writes = reads;
        }
        return new NodeWork(
                window.shard.name(),
                window.node.toString(),
                info.seconds(),
                load,
                new NodeWork.Counters(
                        reads,
                        // MONITOR's lines take writes of their own.
                        writes - Math.min(node.monitorLines, Math.max(0, writes - reads)),
                        requireNonNullElse(info.inputBytes(), 0.0),
                        Math.max(
                                0,
                                requireNonNullElse(info.outputBytes(), 0.0)
                                        - info.growth("total_net_repl_output_bytes")),
                        requireNonNullElse(load.connectsPerSec(), 0.0) * info.seconds(),
                        window.setup.cluster().settings().tls() != null,
                        requireNonNullElse(load.rejectedPerSec(), 0.0) * info.seconds(),
                        1000 * info.growth("expire_cycle_cpu_milliseconds"),
                        info.growth("evicted_keys"),
                        info.growth("total_forks")
                                * requireNonNullElse(info.after().number("latest_fork_usec"), 0.0),
                        node.bus,
                        info.ownMicros(),
                        node.monitorLines,
                        (double) info.own().connections()),
                commands,
                node.calls,
                node.callsPerHeard,
                node.exact,
                window.clients.connections());
    }
}
