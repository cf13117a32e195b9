package dev.rkshard.report;

import static java.util.Objects.requireNonNull;

import dev.rkshard.model.cost.Cost;
import dev.rkshard.model.cost.CpuPart;
import dev.rkshard.model.cost.NodeCpu;
import dev.rkshard.model.keys.Label;
import dev.rkshard.model.keys.Name;
import dev.rkshard.model.keys.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Some of a node's CPU: calls of one kind, or another part of its ledger. Null is "various, or not known".
 *
 * @param what a command, or the name of a part
 * @param on a key, channel or pattern; empty where there is none
 * @param client the one that sends over half of it; empty for a part
 * @param callsPerSec null for a part
 * @param microsPerCall inside the command
 */
public record CpuLine(
        Text what,
        @Nullable Text on,
        @Nullable Text client,
        @Nullable Double callsPerSec,
        @Nullable Double microsPerCall,
        double points) {
    /** A key with neither this share of its family's cost, nor so many points, is only one of the family. */
    private static final double OWN_SHARE = 0.25;

    private static final double OWN_POINTS = 10;

    static CpuLine part(Object name, double points) {
        return new CpuLine(Text.of(name), Text.EMPTY, Text.EMPTY, null, null, points);
    }

    public static CpuLine of(Cost cost) {
        return of(List.of(cost), target(cost));
    }

    private static CpuLine of(List<Cost> rows, @Nullable Text on) {
        double points = sum(rows, Cost::cpuPercent);
        double calls = sum(rows, Cost::callsPerSec);
        Map<Label, Double> clients = rows.stream()
                .filter(row -> row.client() != null)
                .collect(Collectors.groupingBy(
                        row -> requireNonNull(row.client()), Collectors.summingDouble(Cost::cpuPercent)));
        Text client = clients.entrySet().stream()
                .filter(sender -> sender.getValue() > points / 2)
                .map(sender -> Text.of(sender.getKey()))
                .findFirst()
                .orElse(null);
        Double microsPerCall = calls > 0 ? 1e4 * sum(rows, Cost::commandPercent) / calls : null;
        return new CpuLine(rows.get(0).operation(), on, client, calls, microsPerCall, points);
    }

    /** The node's calls by command and target, whoever sent them, the costliest first. */
    static List<CpuLine> calls(NodeCpu node, List<Cost> costs) {
        record Family(Text operation, @Nullable Name pattern) {}
        List<Cost> own = costs.stream()
                .filter(cost -> cost.node().equals(node.node()) && cost.command() != null)
                .toList();
        List<CpuLine> lines = new ArrayList<>();
        for (List<Cost> family : groups(own, cost -> new Family(cost.operation(), cost.pattern()))) {
            double least = Math.min(OWN_POINTS, OWN_SHARE * sum(family, Cost::cpuPercent));
            List<Cost> rest = new ArrayList<>();
            for (List<Cost> rows : groups(family, CpuLine::target)) {
                Cost first = rows.get(0);
                if ((first.key() != null || first.channel() != null) && sum(rows, Cost::cpuPercent) >= least) {
                    lines.add(of(rows, target(first)));
                } else {
                    rest.addAll(rows);
                }
            }
            if (!rest.isEmpty()) {
                lines.add(of(rest, orNone(rest.get(0), rest.get(0).pattern())));
            }
        }
        return Ranking.by(lines, CpuLine::points);
    }

    /** The node's calls and the other parts of its ledger, the largest first. Sampling is no cause. */
    public static List<CpuLine> causes(NodeCpu node, List<Cost> costs) {
        List<CpuLine> lines = new ArrayList<>(calls(node, costs));
        boolean charged = !lines.isEmpty();
        node.cpuParts().stream()
                .filter(part -> part.part() != CpuPart.Kind.SAMPLING && !(charged && isOfCalls(part)))
                .forEach(part -> lines.add(part(part.part(), part.percent())));
        return Ranking.by(lines, CpuLine::points);
    }

    /** Whether the node's costs divide this part. */
    static boolean isOfCalls(CpuPart part) {
        return part.part() == CpuPart.Kind.COMMANDS || part.part() == CpuPart.Kind.NETWORK;
    }

    private static @Nullable Text target(Cost cost) {
        Text name = orNone(cost, cost.target());
        return name == null ? null : name.plusIf(cost.key() != null && cost.db() != 0, " (db " + cost.db() + ")");
    }

    private static @Nullable Text orNone(Cost cost, @Nullable Name name) {
        return name != null ? Text.of(name) : cost.keyless() ? Text.EMPTY : null;
    }

    private static List<List<Cost>> groups(List<Cost> rows, Function<Cost, @Nullable Object> by) {
        Map<@Nullable Object, List<Cost>> groups = new LinkedHashMap<>();
        rows.forEach(row -> groups.computeIfAbsent(by.apply(row), unused -> new ArrayList<>())
                .add(row));
        return List.copyOf(groups.values());
    }

    private static double sum(List<Cost> rows, ToDoubleFunction<Cost> figure) {
        return rows.stream().mapToDouble(figure).sum();
    }
}
