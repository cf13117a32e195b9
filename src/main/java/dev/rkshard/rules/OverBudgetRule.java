package dev.rkshard.rules;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Units;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.findings.Measure;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.limits.Budget;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.rules.draft.Draft;
import dev.rkshard.rules.draft.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Patterns that break the budget which the configuration gives them. */
final class OverBudgetRule {
    static final FindingCode CODE = new FindingCode("over-budget");
    private static final Text TRIM = Text.of("Trim or split them, or raise the budget.");

    private OverBudgetRule() {}

    static Stream<Draft> findings(Survey survey) {
        return survey.keyspace().budgets().stream().flatMap(usage -> breaches(usage).stream());
    }

    private static List<Draft> breaches(Budget.Usage usage) {
        Budget budget = usage.budget();
        List<Draft> findings = new ArrayList<>();
        if (budget.maxBytes() != null && usage.bytes() != null && usage.bytes() > budget.maxBytes()) {
            findings.add(new Draft(
                    Topic.of(CODE, "total", budget),
                    Severity.WARNING,
                    measure(usage.bytes(), budget.maxBytes(), Measure.Unit.BYTES, usage.keys()),
                    Text.of(
                            "The ",
                            keysLike(usage.keys(), budget),
                            " take " + Units.bytes(usage.bytes()) + ", over their budget of "
                                    + Units.bytes(budget.maxBytes()) + "."),
                    Text.of("Shorten their TTL, store less in each, or raise the budget.")));
        }
        if (usage.keysOverBytes() > 0) {
            findings.add(new Draft(
                    Topic.of(CODE, "BYTES", budget),
                    Severity.WARNING,
                    measure(usage.largestKeyBytes(), budget.maxKeyBytes(), Measure.Unit.BYTES, usage.keysOverBytes()),
                    Text.of(
                                    "Over the budget of " + Units.bytes(budget.maxKeyBytes()) + " a key: ",
                                    keysLike(usage.keysOverBytes(), budget))
                            .plus(". The largest, ", requireNonNull(usage.largestKey()))
                            .plus(", takes " + Units.bytes(usage.largestKeyBytes()) + "."),
                    TRIM));
        }
        if (usage.keysOverElements() > 0) {
            findings.add(new Draft(
                    Topic.of(CODE, "ELEMENTS", budget),
                    Severity.WARNING,
                    measure(
                            usage.longestKeyElements(),
                            budget.maxElements(),
                            Measure.Unit.ELEMENTS,
                            usage.keysOverElements()),
                    Text.of("Over the budget of " + Units.count(budget.maxElements()) + " elements a key: ")
                            .plus(keysLike(usage.keysOverElements(), budget))
                            .plus(". The longest, ", requireNonNull(usage.longestKey()))
                            .plus(", has " + Units.count(usage.longestKeyElements()) + "."),
                    TRIM));
        }
        return findings;
    }

    static Text keysLike(long keys, Budget budget) {
        return Text.of(Units.count(keys, "key") + " like ", budget.pattern());
    }

    private static Measure measure(@Nullable Long value, @Nullable Long limit, Measure.Unit unit, long keys) {
        return new Measure(
                requireNonNull(value).doubleValue(), requireNonNull(limit).doubleValue(), unit, keys);
    }
}
