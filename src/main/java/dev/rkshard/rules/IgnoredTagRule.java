package dev.rkshard.rules;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.findings.Measure;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.survey.TagFamily;
import dev.rkshard.rules.advice.TagAdvice;
import dev.rkshard.rules.draft.Draft;
import dev.rkshard.rules.draft.Topic;
import java.util.stream.Stream;

/** Families that vary only in a second pair of braces, which Redis does not hash. */
final class IgnoredTagRule {
    static final FindingCode CODE = new FindingCode("ignored-tag");

    private IgnoredTagRule() {}

    static Stream<Draft> findings(Survey survey) {
        return survey.keyspace().tagFamilies().stream().map(family -> finding(survey, family));
    }

    private static Draft finding(Survey survey, TagFamily family) {
        long keys = survey.keyspace().patterns().stream()
                .filter(pattern -> pattern.pattern().equals(family.pattern()))
                .mapToLong(pattern -> requireNonNullElse(pattern.keys(), 0L))
                .findFirst()
                .orElse(family.keys());
        TagAdvice advice = TagAdvice.of(
                survey, family.pattern(), "If they are meant to spread, put what varies into the first tag.");
        return new Draft(
                        Topic.of(CODE, family.pattern()),
                        survey.source().cluster() ? Severity.WARNING : Severity.INFO,
                        new Measure((double) keys, null, Measure.Unit.KEYS, keys),
                        Text.of(
                                        "Only the first {tag} of ",
                                        family.pattern(),
                                        " is hashed, so its second spreads nothing: ")
                                .plus(family.example(), " and " + Units.count(family.keys() - 1))
                                .plus(" more like it all land in slot ", family.slot(), "."),
                        advice.text())
                .command(advice.command());
    }
}
