package dev.rkshard.report;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.model.cost.ClientStats;
import dev.rkshard.model.cost.Cost;
import dev.rkshard.model.cost.CpuPart;
import dev.rkshard.model.cost.NodeCpu;
import dev.rkshard.model.keys.Name;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.traffic.Client;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tables of where CPU goes. */
public final class CpuTables {
    public static final String LEGEND =
            "Estimates. A point is 1% of a core, network time included; us/call is the time inside a command.";

    /** Calls that take less get no line of their own in a ledger. */
    private static final double LEAST_POINTS = 0.5;

    /** What costs can be ranked by. */
    public enum CostOrder {
        CPU,
        CALLS,
        BYTES,
        TIME;

        public List<Cost> sort(List<Cost> costs) {
            return Ranking.by(costs, cost -> switch (this) {
                case CPU -> cost.cpuPercent();
                case CALLS -> cost.callsPerSec();
                case BYTES -> cost.bytesPerSec();
                case TIME -> requireNonNullElse(CpuLine.of(cost).microsPerCall(), 0.0);
            });
        }
    }

    /** What clients can be ranked by. The unknown come last. */
    public enum ClientOrder {
        CPU,
        CALLS,
        BUFFERS,
        CONNECTIONS;

        public List<ClientStats> sort(List<ClientStats> clients) {
            return Ranking.by(clients, client -> switch (this) {
                case CPU -> requireNonNullElse(client.cpuPercent(), -1.0);
                case CALLS -> requireNonNullElse(client.opsPerSec(), -1.0);
                case BUFFERS -> requireNonNullElse(client.bufferBytes(), -1L).doubleValue();
                case CONNECTIONS ->
                    requireNonNullElse(client.connections(), -1L).doubleValue();
            });
        }
    }

    private CpuTables() {}

    /** The masters and replicas that have a ledger, the busiest first. */
    public static List<NodeCpu> nodes(Survey survey) {
        Stream<NodeCpu> nodes = survey.shards().stream().flatMap(shard -> shard.ledgers().stream());
        return Ranking.by(nodes.toList(), NodeCpu::percent);
    }

    /** Null if no node has enough CPU for it to matter. */
    static @Nullable NodeCpu busiest(List<NodeCpu> nodes, Limits limits) {
        double least = Stream.of(Limit.MIN_CAUSE_CPU, Limit.MAX_CPU_GAP, Limit.BUSY_CPU)
                .mapToDouble(limits::get)
                .min()
                .orElseThrow();
        return nodes.stream()
                .filter(node -> node.percent() >= least)
                .max(Comparator.comparingDouble(NodeCpu::percent))
                .orElse(null);
    }

    public static String title(NodeCpu node) {
        return "Where the CPU of " + node.node() + (node.isMaster() ? "" : ", a replica of " + node.shard() + ",")
                + " goes";
    }

    /** The costliest calls, the other parts and the remainder. The points add up to the last row as they are shown. */
    public static Table ledger(NodeCpu node, List<Cost> costs, int mostCalls, UnaryOperator<Name> present) {
        List<CpuLine> lines = new ArrayList<>(CpuLine.calls(node, costs).stream()
                .filter(line -> line.points() >= LEAST_POINTS)
                .limit(mostCalls)
                .toList());
        boolean charged = !lines.isEmpty();
        double otherCalls = node.percent(CpuPart.Kind.COMMANDS)
                + node.percent(CpuPart.Kind.NETWORK)
                - lines.stream().mapToDouble(CpuLine::points).sum();
        node.cpuParts().stream()
                .filter(part -> part.part() != CpuPart.Kind.UNEXPLAINED && !(charged && CpuLine.isOfCalls(part)))
                .forEach(part -> lines.add(CpuLine.part(part.part(), part.percent())));
        lines.sort(Comparator.comparingDouble(line -> -line.points()));
        if (charged) {
            lines.add(CpuLine.part("other calls", Math.max(0, otherCalls)));
        }
        lines.add(CpuLine.part(CpuPart.Kind.UNEXPLAINED, node.percent(CpuPart.Kind.UNEXPLAINED)));
        long[] tenths = tenths(lines);
        Table table = new Table("Cause", "On", "Client", ">Calls/s", ">us/call", ">Points");
        for (int i = 0; i < tenths.length; i++) {
            if (tenths[i] > 0 || i == tenths.length - 1) {
                table.row(cells(lines.get(i), (double) tenths[i] / 10, present).toArray());
            }
        }
        double total = (double) Arrays.stream(tenths).sum() / 10;
        return table.row("total", "", "", "", "", points(total)).withoutEmpty("On", "Client", "Calls/s", "us/call");
    }

    /** Rounds so that the sum stays right: the lines that lose most by rounding down go up. */
    private static long[] tenths(List<CpuLine> lines) {
        double[] exact = lines.stream().mapToDouble(line -> 10 * line.points()).toArray();
        long[] tenths = Arrays.stream(exact).mapToLong(value -> (long) value).toArray();
        long missing =
                Math.round(Arrays.stream(exact).sum()) - Arrays.stream(tenths).sum();
        IntStream.range(0, exact.length)
                .boxed()
                .sorted(Comparator.comparingDouble(i -> -(exact[i] % 1)))
                .limit(Math.max(0, missing))
                .forEach(i -> tenths[i]++);
        return tenths;
    }

    /** One line for each node. */
    public static Table largest(Map<String, CpuLine> byNode) {
        Table table = new Table("Largest cause", "On", "Client", ">Calls/s", ">us/call", ">Points", "Node");
        byNode.forEach((node, line) -> table.row(cells(line, node)));
        return table.withoutEmpty("On", "Client", "Calls/s", "us/call");
    }

    public static Table costs(List<Cost> costs) {
        Table table = new Table("Command", "On", "Client", ">Calls/s", ">us/call", ">Points", ">Bytes/s", "Node");
        costs.forEach(cost -> table.row(cells(CpuLine.of(cost), Units.bytes(cost.bytesPerSec()), cost.node())));
        return table;
    }

    private static Object[] cells(CpuLine line, String... more) {
        return Stream.concat(cells(line, line.points(), UnaryOperator.identity()), Stream.of(more))
                .toArray();
    }

    private static Stream<String> cells(CpuLine line, double points, UnaryOperator<Name> present) {
        boolean part = line.callsPerSec() == null;
        return Stream.of(
                words(line.what(), present),
                words(line.on(), present),
                words(line.client(), present),
                part ? "" : Units.rate(line.callsPerSec()),
                part ? "" : Units.rate(line.microsPerCall()),
                points(points));
    }

    private static String words(@Nullable Text text, UnaryOperator<Name> present) {
        return text == null ? Units.UNKNOWN : text.withNames(present).toString();
    }

    public static Table clients(List<ClientStats> clients) {
        Table table = new Table(
                "Client", "User", "Library", "Host", ">Connections", ">New/s", ">Calls/s", ">Points", ">Buffers");
        for (ClientStats stats : clients) {
            Client client = stats.client();
            table.row(
                    client.name(),
                    client.user(),
                    client.library(),
                    client.host(),
                    Units.count(stats.connections()),
                    Units.rate(stats.connectsPerSec()),
                    Units.rate(stats.opsPerSec()),
                    points(stats.cpuPercent()),
                    Units.bytes(stats.bufferBytes()));
        }
        return table.withoutEmpty("User", "Library", "New/s");
    }

    private static String points(@Nullable Double percent) {
        return percent == null
                ? Units.UNKNOWN
                : percent > 0 && percent < 0.05 ? "<0.1" : String.format(Locale.ROOT, "%.1f", percent);
    }

    /** The CPU that a key, tag, pattern or slot is charged. */
    public static String charged(@Nullable Double percent) {
        return percent == null ? Units.UNKNOWN : (percent < 0.5 ? "" : "~") + Units.percent(percent / 100);
    }
}
