package dev.rkshard.rules;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.model.findings.Finding;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.limits.Budget;
import dev.rkshard.model.survey.Survey;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Patterns that break the budget which the configuration gives them. */
final class BudgetRule implements Rule {
    @Override
    public Stream<Finding> apply(Survey survey) {
        return survey.keyspace().budgets().stream().flatMap(usage -> findings(usage).stream());
    }

    private static List<Finding> findings(Budget.Usage usage) {
        Budget budget = usage.budget();
        String keysLike = " like " + budget.pattern();
        List<Finding> findings = new ArrayList<>();
        if (budget.maxBytes() != null && usage.bytes() != null && usage.bytes() > budget.maxBytes()) {
            findings.add(draft(
                            FindingCode.OVER_BUDGET,
                            "total",
                            budget,
                            usage.bytes(),
                            budget.maxBytes(),
                            Finding.Unit.BYTES,
                            usage.keys())
                    .finish(
                            Severity.WARNING,
                            "The " + Units.count(usage.keys(), "key") + keysLike + " take " + Units.bytes(usage.bytes())
                                    + ", over their budget of " + Units.bytes(budget.maxBytes()) + ".",
                            "Shorten their TTL, store less in each, or raise the budget."));
        }
        if (usage.keysOverBytes() > 0) {
            findings.add(draft(
                            FindingCode.OVER_BUDGET,
                            "key bytes",
                            budget,
                            usage.largestKeyBytes(),
                            budget.maxKeyBytes(),
                            Finding.Unit.BYTES,
                            usage.keysOverBytes())
                    .finish(
                            Severity.WARNING,
                            "Over the budget of " + Units.bytes(budget.maxKeyBytes()) + " a key: "
                                    + Units.count(usage.keysOverBytes(), "key") + keysLike + ". The largest, "
                                    + usage.largestKey() + ", takes " + Units.bytes(usage.largestKeyBytes()) + ".",
                            "Trim or split them, or raise the budget."));
        }
        if (usage.keysOverElements() > 0) {
            findings.add(draft(
                            FindingCode.OVER_BUDGET,
                            "elements",
                            budget,
                            usage.longestKeyElements(),
                            budget.maxElements(),
                            Finding.Unit.ELEMENTS,
                            usage.keysOverElements())
                    .finish(
                            Severity.WARNING,
                            "Over the budget of " + Units.count(budget.maxElements()) + " elements a key: "
                                    + Units.count(usage.keysOverElements(), "key") + keysLike + ". The longest, "
                                    + usage.longestKey() + ", has " + Units.count(usage.longestKeyElements()) + ".",
                            "Trim or split them, or raise the budget."));
        }
        long withoutTtl = requireNonNullElse(usage.keysWithoutTtl(), 0L);
        if (withoutTtl > 0) {
            findings.add(draft(FindingCode.MISSING_TTL, "ttl", budget, withoutTtl, 0L, Finding.Unit.KEYS, withoutTtl)
                    .finish(
                            Severity.WARNING,
                            "No TTL on " + Units.count(withoutTtl) + " of the " + Units.count(usage.keys(), "key")
                                    + keysLike + ", such as " + usage.keyWithoutTtl() + ".",
                            "Set the TTL in the command or transaction that writes the key; a plain SET removes it."));
        }
        return findings;
    }

    private static Draft draft(
            FindingCode code,
            String aspect,
            Budget budget,
            @Nullable Long value,
            @Nullable Long limit,
            Finding.Unit unit,
            long keys) {
        return new Draft(
                code,
                aspect + " " + budget.pattern(),
                new Finding.Subject(budget.pattern(), Finding.SubjectKind.PATTERN, null, null),
                new Finding.Measure(
                        requireNonNull(value).doubleValue(),
                        requireNonNull(limit).doubleValue(),
                        unit,
                        keys));
    }
}
