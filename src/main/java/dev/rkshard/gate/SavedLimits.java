package dev.rkshard.gate;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.keys.KeyFilter;
import dev.rkshard.model.limits.Budget;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.survey.Survey;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Holds a saved report to the limits and budgets of a config, which it may not have been made with. */
public final class SavedLimits {
    /** These decide which keys a scan measures closely and keeps, so they cannot be applied afterwards. */
    private static final Set<Limit> APPLIED_WHILE_SCANNING = Set.of(
            Limit.MAX_HASH_FIELDS,
            Limit.MAX_SET_MEMBERS,
            Limit.MAX_ZSET_MEMBERS,
            Limit.MAX_LIST_ITEMS,
            Limit.MAX_STREAM_ENTRIES,
            Limit.MAX_STRING_BYTES,
            Limit.MAX_KEY_BYTES,
            Limit.MAX_PENDING_ENTRIES,
            Limit.MAX_GROUP_LAG,
            Limit.MAX_IDLE_CONSUMERS,
            Limit.MAX_KEY_BANDWIDTH);

    /** A report keeps six digits. */
    private static final double PRECISION = 1e-5;

    private static final String REMEDY = " Scan again with this config.";

    private SavedLimits() {}

    /** The survey to judge again, or null if the report stands. Refuses what only a new scan could answer. */
    public static @Nullable Survey toJudgeAgain(Report report, Config config) {
        Survey saved = report.survey();
        checkBudgets(report, config.budgets());
        boolean changed = false;
        for (Map.Entry<Limit, Double> wanted : config.limits().entrySet()) {
            Limit limit = wanted.getKey();
            double was = saved.limits().get(limit);
            boolean differs = Math.abs(wanted.getValue() - was) > PRECISION * wanted.getValue();
            if (differs && (report.redacted() || APPLIED_WHILE_SCANNING.contains(limit))) {
                String why = report.redacted()
                        ? "a redacted report cannot be judged again."
                        : "that limit applies during a scan.";
                throw Failure.usage("The config sets " + limit + " to " + Units.decimal(wanted.getValue())
                        + ", but the report was made with " + Units.decimal(was) + ", and " + why + REMEDY);
            }
            changed |= differs;
        }
        return changed ? saved.with(saved.limits().with(config.limits())) : null;
    }

    private static void checkBudgets(Report report, List<Budget> wanted) {
        List<Budget> tallied = report.survey().keyspace().budgets().stream()
                .map(Budget.Usage::budget)
                .toList();
        if (!wanted.isEmpty()
                && !comparable(wanted, report.redacted()).equals(comparable(tallied, report.redacted()))) {
            throw Failure.usage(
                    "The config's budgets are not those that the report was made with, and budgets are counted during a scan."
                            + REMEDY);
        }
    }

    /** Redaction may have replaced the ids in a pattern, but not its separators and wildcards. */
    private static Set<Budget> comparable(List<Budget> budgets, boolean redacted) {
        Set<Budget> comparable = new HashSet<>();
        for (Budget one : budgets) {
            KeyFilter pattern =
                    redacted ? new KeyFilter(one.pattern().text().replaceAll("[^:{}*]", "")) : one.pattern();
            comparable.add(new Budget(pattern, one.maxBytes(), one.maxKeyBytes(), one.maxElements(), one.requireTtl()));
        }
        return comparable;
    }
}
