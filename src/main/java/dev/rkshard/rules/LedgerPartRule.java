package dev.rkshard.rules;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.cost.CpuPart;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.traffic.NodeLoad;
import dev.rkshard.rules.draft.Draft;
import dev.rkshard.rules.draft.Topic;
import dev.rkshard.rules.memory.PressureRule;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Work outside commands that takes a busy node's CPU, or comes in bulk on any node. It is one problem on however many nodes.
 *
 * @param inBulk whether a node has enough of it to matter whatever its CPU
 */
record LedgerPartRule(FindingCode code, CpuPart.Kind part, Predicate<NodeLoad> inBulk) {
    private static final double BULK_PER_SEC = 1000;
    /** Of all calls. */
    private static final double BULK_SHARE = 0.1;

    private static final int MOST_GREETINGS = 4;

    static final FindingCode CHURN = new FindingCode("connection-churn");
    static final List<LedgerPartRule> ALL = List.of(
            new LedgerPartRule(CHURN, CpuPart.Kind.CONNECTIONS, load -> isBulk(load.connectsPerSec(), 0.0)),
            new LedgerPartRule(
                    new FindingCode("rejected-calls"),
                    CpuPart.Kind.REJECTED,
                    load -> isBulk(load.rejectedPerSec(), load.commandsPerSec())),
            new LedgerPartRule(new FindingCode("mass-expiry"), CpuPart.Kind.EXPIRY, load -> false),
            new LedgerPartRule(new FindingCode("mass-eviction"), CpuPart.Kind.EVICTION, load -> false));

    private static boolean isBulk(@Nullable Double perSec, @Nullable Double among) {
        return perSec != null && perSec >= Math.max(BULK_PER_SEC, BULK_SHARE * requireNonNullElse(among, 0.0));
    }

    Stream<Draft> findings(Survey survey) {
        Stream<Cause> bulk = Causes.nodes(survey).stream()
                .filter(node -> inBulk.test(node.load())
                        || node.percent(part) >= survey.limits().get(Limit.MIN_CAUSE_CPU))
                .flatMap(node -> Causes.of(survey, node).stream());
        List<Cause> causes = Stream.concat(Causes.notable(survey).stream(), bulk)
                .filter(cause -> cause.part() == part)
                .distinct()
                .toList();
        return causes.stream().map(cause -> new Draft(
                        Topic.of(code, survey, cause.node()),
                        cause.severity(survey.limits()),
                        cause.measure(survey.limits()),
                        cause.message(survey),
                        Text.of(LedgerParts.advice(cause.node(), part)))
                .causedBy(
                        part == CpuPart.Kind.REJECTED
                                        && "OOM".equals(cause.node().load().commonestError())
                                ? Topic.of(PressureRule.CODE, survey, cause.node())
                                : null,
                        areGreetings(cause.node().load()) ? Topic.of(CHURN, survey, cause.node()) : null,
                        cause.equals(causes.get(0))
                                ? null
                                : Topic.of(code, survey, causes.get(0).node())));
    }

    /** A client greets each new connection with a few commands, which an older server may not know. */
    private boolean areGreetings(NodeLoad load) {
        return part == CpuPart.Kind.REJECTED
                && "ERR".equals(load.commonestError())
                && requireNonNullElse(load.rejectedPerSec(), 0.0)
                        <= MOST_GREETINGS * requireNonNullElse(load.connectsPerSec(), 0.0);
    }
}
