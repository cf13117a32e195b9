package dev.rkshard.rules;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.cost.Cost;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.rules.draft.Draft;
import dev.rkshard.rules.draft.Topic;
import java.util.stream.Stream;

/** Commands without a key, such as KEYS or CLUSTER SLOTS, that take a busy node's CPU. */
final class KeylessCommandRule {
    static final FindingCode CODE = new FindingCode("keyless-command");

    private KeylessCommandRule() {}

    static Stream<Draft> findings(Survey survey) {
        return Causes.notable(survey).stream()
                .filter(cause -> cause.kind() == Cause.Kind.KEYLESS)
                .map(cause -> new Draft(
                                cause.topic(CODE),
                                cause.severity(survey.limits()),
                                cause.measure(survey.limits()),
                                cause.message(survey),
                                Text.of(CommandAdvice.of(cause)))
                        .causedBy(
                                comesWithEachConnection(cause)
                                        ? Topic.of(LedgerPartRule.CHURN, survey, cause.node())
                                        : null));
    }

    private static boolean comesWithEachConnection(Cause cause) {
        double calls = cause.sum(Cost::callsPerSec);
        return Math.abs(requireNonNullElse(cause.node().load().connectsPerSec(), 0.0) - calls) <= calls / 2;
    }
}
