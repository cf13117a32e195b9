package dev.rkshard.rules;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.findings.Finding;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.limits.PieceCount;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.Keyspace;
import dev.rkshard.model.survey.Survey;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Applies every rule to a survey. */
public final class Rules {
    private static final List<Rule> ALL = List.of(
            new HotKeyRule(),
            new BigKeyRule(),
            new WideTagRule(Load.BYTES),
            new WideTagRule(Load.REQUESTS),
            new SkewedShardRule(Load.REQUESTS),
            new SkewedShardRule(Load.BYTES),
            new BusyShardRule(),
            new SkewedSlotRule(Load.REQUESTS),
            new SkewedSlotRule(Load.BYTES),
            new IgnoredTagRule(),
            new StrandedKeysRule(),
            new BudgetRule());

    private Rules() {}

    /** The findings come worst first, in an order that does not depend on any name. */
    public static Report judge(Survey measured, @Nullable String sizing) {
        Keyspace keyspace = measured.keyspace();
        Survey survey = measured.with(
                measured.shards(),
                measured.heat(),
                keyspace.withKeys(
                        withSuggestions(measured, keyspace.bigKeys()), withSuggestions(measured, keyspace.hotKeys())));
        List<Finding> findings = linkedToRoots(ALL.stream()
                .flatMap(rule -> rule.apply(survey))
                .sorted(Comparator.comparing(Finding::severity).reversed())
                .toList());
        return new Report(Verdict.of(survey, findings), sizing, false, findings, survey);
    }

    private static List<KeyStats> withSuggestions(Survey survey, List<KeyStats> keys) {
        return keys.stream()
                .map(key -> {
                    boolean hotWrites = HotKeyRule.isHot(survey, key)
                            && requireNonNullElse(key.rates().writesPerSec(), 0.0)
                                    > key.rates().weight() / 2;
                    return key.withSuggestedShards(
                            hotWrites || survey.limits().excess(key.size()) > 1
                                    ? PieceCount.of(key.size(), key.rates().opsPerSec(), survey.limits())
                                            .pieces()
                                    : null);
                })
                .toList();
    }

    /** A rule names the finding that its own would follow from. That one may not have fired, or may itself follow from another. */
    private static List<Finding> linkedToRoots(List<Finding> findings) {
        Map<String, Finding> byId = new LinkedHashMap<>();
        findings.forEach(finding -> byId.putIfAbsent(finding.id(), finding));
        return byId.values().stream()
                .map(finding -> {
                    String root = null;
                    for (Finding cause = byId.get(finding.causedBy());
                            cause != null;
                            cause = byId.get(cause.causedBy())) {
                        root = cause.id();
                    }
                    return new Finding(
                            finding.id(),
                            finding.code(),
                            finding.severity(),
                            finding.about(),
                            finding.measure(),
                            finding.message(),
                            finding.advice(),
                            finding.command(),
                            root,
                            finding.diagnosis(),
                            null);
                })
                .toList();
    }
}
