package dev.rkshard.rules;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.model.cost.Cost;
import dev.rkshard.model.cost.NodeCpu;
import dev.rkshard.model.findings.Measure;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.rules.draft.Draft;
import dev.rkshard.rules.draft.Load;
import dev.rkshard.rules.draft.Topic;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The findings of {@link SkewedShardRule} that rest on a node's ledger rather than on its keys. */
final class SkewByCost {
    private SkewByCost() {}

    private static Topic trafficTopic(Survey survey, NodeCpu node) {
        return Topic.of(SkewedShardRule.CODE, Load.REQUESTS, requireNonNull(survey.shard(node.shard())));
    }

    private static Severity severity(Survey survey, NodeCpu node) {
        return node.percent() > survey.limits().get(Limit.CRITICAL_CPU) ? Severity.CRITICAL : Severity.WARNING;
    }

    static Draft byCpu(Survey survey, NodeCpu node) {
        double others = requireNonNull(Causes.othersPercent(survey, node));
        return NodeDiagnosis.of(survey, node)
                .draft(
                        trafficTopic(survey, node),
                        severity(survey, node),
                        new Measure(
                                node.percent(),
                                others + survey.limits().get(Limit.MAX_CPU_GAP),
                                Measure.Unit.CPU_PERCENT,
                                null),
                        BusyShardRule.standing(node, others));
    }

    /** Null unless the node's network is out of line. */
    static @Nullable Draft byNetwork(Survey survey, NodeCpu node) {
        List<NodeCpu> others = node.isMaster() ? Causes.otherMasters(survey, node) : List.of();
        // Of its clients, without what it sends to replicas.
        Map<String, Double> bandwidth = requireNonNullElse(survey.costs().calls(), List.<Cost>of()).stream()
                .collect(Collectors.groupingBy(Cost::node, Collectors.summingDouble(Cost::bytesPerSec)));
        double own = bandwidth.getOrDefault(node.node(), 0.0);
        double usual = others.stream()
                .mapToDouble(other -> bandwidth.getOrDefault(other.node(), 0.0))
                .average()
                .orElse(own);
        double even = (own + usual * others.size()) / (others.size() + 1);
        double limit = Math.max(
                even * survey.limits().get(Limit.MAX_SHARD_RATIO),
                even + survey.limits().get(Limit.MIN_SKEW_BANDWIDTH));
        if (own <= even || own < limit) {
            return null;
        }
        Cause cause = Collections.max(
                Causes.of(survey, node), Comparator.comparingDouble(each -> each.sum(Cost::bytesPerSec)));
        return new NodeDiagnosis(survey, cause, cause.sum(Cost::bytesPerSec) / (own - usual))
                .draft(
                        trafficTopic(survey, node),
                        severity(survey, node),
                        new Measure(own, limit, Measure.Unit.BYTES_PER_SEC, null),
                        node.node() + " moves " + Units.bytes(own) + " a second over the network, the others "
                                + Units.bytes(usual) + ".");
    }
}
