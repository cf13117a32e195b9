package dev.rkshard.report;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.model.cost.MemoryPart;
import dev.rkshard.model.cost.NodeMemory;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.findings.Subject;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.Survey;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tables of where memory goes. */
public final class MemoryTables {
    /** A smaller part gets no line of its own. */
    private static final double LEAST_SHARE = 0.01;

    private static final int PARTS_IN_A_SENTENCE = 3;
    private static final List<MemoryPart.Kind> COLUMNS = List.of(
            MemoryPart.Kind.KEYS,
            MemoryPart.Kind.TABLES,
            MemoryPart.Kind.CLIENTS,
            MemoryPart.Kind.REPLICATION,
            MemoryPart.Kind.SCRIPTS);

    private MemoryTables() {}

    /** The node of the first problem that is about one's memory, or null. */
    static @Nullable NodeMemory inQuestion(Survey survey, List<Report.Problem> problems) {
        return problems.stream()
                .filter(problem -> problem.severity() != Severity.INFO)
                .flatMap(problem -> Stream.concat(Stream.of(problem.cause()), problem.effects().stream()))
                .filter(finding -> finding.isAbout(Subject.Kind.SHARD)
                        && !finding.measure().isTraffic())
                .flatMap(finding -> survey.memoryLedgers().stream()
                        .filter(node -> node.node().equals(finding.subject().toString())))
                .findFirst()
                .orElse(null);
    }

    /** The node in question, or else the one that uses most. Null if none has a ledger. */
    public static @Nullable NodeMemory foremost(Report report) {
        NodeMemory inQuestion = inQuestion(report.survey(), report.problems());
        return inQuestion != null
                ? inQuestion
                : report.survey().memoryLedgers().stream()
                        .max(Comparator.comparingLong(NodeMemory::used))
                        .orElse(null);
    }

    public static String title(NodeMemory node) {
        return "Where the memory of " + node.node() + (node.isMaster() ? "" : ", a replica of " + node.shard() + ",")
                + " goes";
    }

    /** Its largest parts and the remainder. */
    static String sentence(NodeMemory node) {
        List<MemoryPart> shown = ReportTables.first(notable(node), PARTS_IN_A_SENTENCE);
        Long resident = node.ledger().residentMemory();
        return node.node() + " uses " + Units.bytes(node.used())
                + (resident == null ? "" : " (" + Units.bytes(resident) + " resident)") + ": "
                + shown.stream()
                        .map(part -> part.part().words() + " " + share(node, part.bytes()) + ", ")
                        .collect(Collectors.joining())
                + "unexplained " + share(node, node.bytes(MemoryPart.Kind.UNEXPLAINED)) + ".";
    }

    private static List<MemoryPart> notable(NodeMemory node) {
        return node.parts().stream()
                .filter(part -> part.part() != MemoryPart.Kind.UNEXPLAINED && isNotable(node, part.bytes()))
                .toList();
    }

    private static boolean isNotable(NodeMemory node, long bytes) {
        return bytes >= LEAST_SHARE * node.used();
    }

    /** Each part, with keys by pattern and buffers by client under theirs. */
    public static Table ledger(Survey survey, NodeMemory node) {
        Table table = new Table("Part", "Of which", ">Bytes", ">Share", ">No TTL");
        ShardStats shard = survey.shard(node.shard());
        String about = shard != null && shard.status() == ShardStats.Status.SAMPLED ? "~" : "";
        long other = node.used() - node.bytes(MemoryPart.Kind.UNEXPLAINED);
        for (MemoryPart part : notable(node)) {
            row(table, node, part.part().words(), "", part.part().isData() ? about : "", part.bytes(), "");
            other -= part.bytes();
            if (part.part() == MemoryPart.Kind.KEYS) {
                survey.keyspace().patternsOn(node.shard()).stream()
                        .filter(row -> isNotable(node, row.bytes()))
                        .forEach(row -> row(
                                table,
                                node,
                                "",
                                requireNonNullElse(row.pattern(), "other patterns"),
                                about,
                                row.bytes(),
                                about
                                        + Units.percent(
                                                row.noTtlBytes() == null
                                                        ? null
                                                        : (double) row.noTtlBytes() / row.bytes())));
            } else if (part.part() == MemoryPart.Kind.CLIENTS) {
                node.clients().stream()
                        .filter(group -> isNotable(node, group.bytes()))
                        .forEach(group -> row(
                                table,
                                node,
                                "",
                                requireNonNullElse(group.client().label(), "a client"),
                                "",
                                group.bytes(),
                                ""));
            }
        }
        if (other > 0) {
            row(table, node, "other parts", "", "", other, "");
        }
        row(table, node, MemoryPart.Kind.UNEXPLAINED.words(), "", about, node.bytes(MemoryPart.Kind.UNEXPLAINED), "");
        row(table, node, "used_memory", "", "", node.used(), "");
        return table.row("resident", "", Units.bytes(node.ledger().residentMemory()), "", "")
                .withoutEmpty("Of which", "No TTL");
    }

    private static void row(
            Table table, NodeMemory node, String part, Object detail, String mark, long bytes, String noTtl) {
        table.row(part, detail, mark + Units.bytes(bytes), share(node, bytes), noTtl);
    }

    private static String share(NodeMemory node, long bytes) {
        return Units.percent((double) bytes / node.used());
    }

    /** One line for each node. */
    public static Table nodes(List<NodeMemory> nodes) {
        Table table = new Table(
                "Node",
                ">Used",
                ">Keys",
                ">Tables",
                ">Clients",
                ">Repl.",
                ">Scripts",
                ">Other",
                ">Unexpl.",
                ">Resident");
        for (NodeMemory node : nodes) {
            long unexplained = node.bytes(MemoryPart.Kind.UNEXPLAINED);
            List<Object> cells = new ArrayList<>(List.of(node.node(), Units.bytes(node.used())));
            COLUMNS.forEach(kind -> cells.add(share(node, node.bytes(kind))));
            cells.add(share(node, node.used() - node.bytes(COLUMNS::contains) - unexplained));
            cells.add(share(node, unexplained));
            cells.add(Units.bytes(node.ledger().residentMemory()));
            table.row(cells.toArray());
        }
        return table;
    }
}
