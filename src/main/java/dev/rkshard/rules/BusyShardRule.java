package dev.rkshard.rules;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Units;
import dev.rkshard.model.cost.CpuPart;
import dev.rkshard.model.cost.NodeCpu;
import dev.rkshard.model.findings.Diagnosis;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.findings.Measure;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.keys.ShellWords;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.rules.advice.NextCommand;
import dev.rkshard.rules.draft.Draft;
import dev.rkshard.rules.draft.Load;
import dev.rkshard.rules.draft.Topic;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Nodes that have CPU to explain although they are not out of line with the others. */
final class BusyShardRule {
    static final FindingCode CODE = new FindingCode("busy-shard");

    private BusyShardRule() {}

    static Stream<Draft> findings(Survey survey) {
        List<NodeCpu> nodes = Causes.nodes(survey);
        return Stream.concat(
                nodes.stream()
                        .filter(node -> Causes.isBusy(survey, node) && !Causes.isSkewed(survey, node))
                        .map(node -> explained(survey, node)),
                survey.shards().stream()
                        .filter(shard -> Load.REQUESTS.isCritical(shard, survey.limits())
                                && nodes.stream().noneMatch(node -> node.node().equals(shard.shard()))
                                && !SkewedShardRule.isSkewed(survey, Load.REQUESTS, shard))
                        .map(shard -> unexplained(survey, shard)));
    }

    private static Draft explained(Survey survey, NodeCpu node) {
        NodeDiagnosis diagnosis = NodeDiagnosis.of(survey, node);
        boolean atLimit = node.percent() > survey.limits().get(Limit.CRITICAL_CPU);
        Severity severity = diagnosis.isOrdinary()
                ? atLimit ? Severity.WARNING : Severity.INFO
                : atLimit && diagnosis.cause().part() != CpuPart.Kind.UNEXPLAINED
                        ? Severity.CRITICAL
                        : Severity.WARNING;
        Double others = Causes.othersPercent(survey, node);
        return diagnosis.draft(
                Topic.of(CODE, survey, node),
                severity,
                new Measure(
                        node.percent(),
                        survey.limits().get(atLimit ? Limit.CRITICAL_CPU : Limit.BUSY_CPU),
                        Measure.Unit.CPU_PERCENT,
                        null),
                standing(node, others));
    }

    /** For example "10.0.0.2:7002 is at 92% CPU, the others at 11%." */
    static String standing(NodeCpu node, @Nullable Double others) {
        return node.node() + (node.isMaster() ? "" : ", a replica of " + node.shard() + ",") + " is at "
                + Units.percent(node.percent() / 100) + " CPU"
                + (others == null ? "." : ", the others at " + Units.percent(others / 100) + ".");
    }

    /** Of a scan that left out some of the shard's keys, or a report without ledgers. */
    private static Draft unexplained(Survey survey, ShardStats shard) {
        double cpu = requireNonNull(shard.cpuShare());
        return new Draft(
                        Topic.of(CODE, null, shard),
                        Severity.WARNING,
                        new Measure(100 * cpu, survey.limits().get(Limit.CRITICAL_CPU), Measure.Unit.CPU_PERCENT, null),
                        Text.of(shard.shard() + " is at " + Units.percent(cpu)
                                + " CPU, which this report does not explain."),
                        Text.of("Scan all of its keys while the load lasts:"))
                .diagnosis(Diagnosis.UNKNOWN)
                .command(NextCommand.of(
                        survey,
                        survey.source().cluster() ? "scan --shard " + ShellWords.quote(shard.shard()) : "scan"));
    }
}
