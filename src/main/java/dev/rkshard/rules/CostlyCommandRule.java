package dev.rkshard.rules;

import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.rules.advice.NextCommand;
import dev.rkshard.rules.draft.Draft;
import java.util.stream.Stream;

/** Commands and scripts whose work takes a busy node's CPU, on keys of any size. */
final class CostlyCommandRule {
    static final FindingCode CODE = new FindingCode("costly-command");

    private CostlyCommandRule() {}

    static Stream<Draft> findings(Survey survey) {
        return Causes.notable(survey).stream()
                .filter(cause -> cause.kind() == Cause.Kind.KEY
                        || cause.kind() == Cause.Kind.TAG
                        || cause.kind() == Cause.Kind.FAMILY)
                // A big key that is read whole has findings of its own.
                .filter(cause ->
                        cause.isCostly() && (cause.key() == null || !HotKeyRule.takesBandwidth(survey, cause.key())))
                .map(cause -> finding(survey, cause));
    }

    private static Draft finding(Survey survey, Cause cause) {
        KeyStats key = cause.key();
        // The key's own finding follows from this one, so its remedy belongs here.
        Text split = key != null
                        && survey.limits().excess(key.size()) > 1
                        && key.size().type() != null
                        && key.size().type().isSplittable()
                        && (key.usage() == null || !key.usage().coordinated())
                ? NextCommand.planSplit(survey, key)
                : null;
        return new Draft(
                        cause.topic(CODE),
                        cause.severity(survey.limits()),
                        cause.measure(survey.limits()),
                        cause.message(survey),
                        Text.of(CommandAdvice.of(cause))
                                .plusIf(
                                        cause.target() == null && cause.first().script() == null,
                                        " Its keys were not sampled; the report's traffic sources say why.")
                                .plusIf(split != null, " It is a big key too, which a split would mend:"))
                .command(split);
    }
}
