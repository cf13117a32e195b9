package dev.rkshard.rules.memory;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.model.cost.NodeMemory;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.rules.draft.Draft;
import dev.rkshard.rules.draft.Topic;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Nodes whose allocator holds far more than they use. It is one problem on however many nodes. */
public final class FragmentationRule {
    public static final FindingCode CODE = new FindingCode("fragmentation");

    /** Every allocator wastes some, so it takes more to be notable than other parts do. */
    private static final double TOLERANCE = 1.5;

    /** The default of active-defrag-ignore-bytes. Any node that was once fuller keeps a few dozen MiB. */
    private static final long WORTH_MENDING = 100 * Units.MIB;

    private static final long NEARLY_EMPTY = 6 * Units.MIB;

    private FragmentationRule() {}

    public static Stream<Draft> findings(Survey survey) {
        List<NodeMemory> nodes = survey.memoryLedgers().stream()
                .filter(node -> MemoryPartRule.isNotable(survey.limits(), wasted(node), share(node) / TOLERANCE))
                .filter(node -> wasted(node) >= WORTH_MENDING || node.used() >= NEARLY_EMPTY)
                .sorted(Comparator.comparingLong(node -> -wasted(node)))
                .toList();
        return nodes.stream().map(node -> new Draft(
                        Topic.of(CODE, survey, node),
                        wasted(node) < WORTH_MENDING ? Severity.INFO : Severity.WARNING,
                        MemoryPartRule.measure(survey.limits(), wasted(node), share(node) / TOLERANCE),
                        Text.of(
                                MemoryPartRule.name(node) + " uses " + Units.bytes(node.used()) + " but is resident in "
                                        + Units.bytes(node.ledger().residentMemory()) + ": " + Units.bytes(wasted(node))
                                        + " is fragmentation, the gaps that freed values left. maxmemory does not count it, but the host does."),
                        Text.of(
                                "New values of the same sizes fill the gaps. Otherwise activedefrag yes returns them once they pass active-defrag-ignore-bytes (100 MiB), for some CPU, on a server that was built with it. A restart does too, but only a replica can restart without loss: fail over first."))
                .causedBy(
                        node.isMaster() ? Topic.of(ExpiredKeysRule.CODE, survey, node) : null,
                        node.equals(nodes.get(0)) ? null : Topic.of(CODE, survey, nodes.get(0))));
    }

    /** Room that was reserved but never written takes no pages. */
    private static long wasted(NodeMemory node) {
        return Math.min(
                requireNonNullElse(node.details().fragmentedBytes(), 0L),
                requireNonNullElse(node.ledger().residentMemory(), 0L) - node.used());
    }

    private static double share(NodeMemory node) {
        return (double) wasted(node) / (double) (node.used() + wasted(node));
    }
}
