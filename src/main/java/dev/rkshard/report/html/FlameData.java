package dev.rkshard.report.html;

import dev.rkshard.base.Printable;
import dev.rkshard.model.cost.Cost;
import dev.rkshard.model.cost.CpuPart;
import dev.rkshard.model.cost.NodeCpu;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.Label;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.report.CpuLine;
import dev.rkshard.report.CpuTables;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One node's share of the flame graph. */
record FlameData(String name, double percent, List<CpuPart> parts, List<Calls> calls) {
    /** Null is "various, or not known". */
    record Calls(
            String command,
            boolean keyless,
            boolean channel,
            @Nullable KeyPattern pattern,
            @Nullable String key,
            @Nullable Label client,
            double perSec,
            double percent,
            double inside) {}

    /** The busiest nodes, each with its costliest calls. */
    static List<FlameData> of(Survey survey, int rows) {
        return CpuTables.nodes(survey).stream()
                .limit(rows)
                .map(node -> of(node, survey.costs().on(node.node()), rows))
                .toList();
    }

    private static FlameData of(NodeCpu node, List<Cost> costs, int rows) {
        return new FlameData(
                Printable.of(node.node() + (node.isMaster() ? "" : " (replica of " + node.shard() + ")")),
                node.percent(),
                node.cpuParts(),
                costs.stream()
                        .limit(rows)
                        .map(cost -> new Calls(
                                Printable.of(cost.operation().toString()),
                                cost.keyless(),
                                cost.publishes(),
                                cost.pattern(),
                                cost.key() == null && cost.channel() == null
                                        ? null
                                        : Objects.toString(CpuLine.of(cost).on()),
                                cost.client(),
                                cost.callsPerSec(),
                                cost.cpuPercent(),
                                cost.commandPercent()))
                        .toList());
    }
}
