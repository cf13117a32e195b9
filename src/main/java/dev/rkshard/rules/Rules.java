package dev.rkshard.rules;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.findings.Finding;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.findings.Measure;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.keys.Figure;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.limits.PieceCount;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.Keyspace;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.plan.cluster.ClusterPlanner;
import dev.rkshard.rules.draft.Draft;
import dev.rkshard.rules.draft.Topic;
import dev.rkshard.rules.memory.ExpiredKeysRule;
import dev.rkshard.rules.memory.FragmentationRule;
import dev.rkshard.rules.memory.MemoryPartRule;
import dev.rkshard.rules.memory.PermanentFamilyRule;
import dev.rkshard.rules.memory.PressureRule;
import dev.rkshard.rules.streams.StreamGroupRule;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Applies every rule to a survey. */
public final class Rules {
    /** Findings of one severity come in this order. */
    private static final List<Rule> ALL = Stream.of(
                    LedgerPartRule.ALL.stream().map(part -> new Rule(part.code(), part::findings)),
                    StreamGroupRule.ALL.stream().map(rule -> new Rule(rule.code(), rule::findings)),
                    MemoryPartRule.ALL.stream().map(part -> new Rule(part.code(), part::findings)),
                    Stream.of(
                            new Rule(CostlyCommandRule.CODE, CostlyCommandRule::findings),
                            new Rule(KeylessCommandRule.CODE, KeylessCommandRule::findings),
                            new Rule(HotChannelRule.CODE, HotChannelRule::findings),
                            new Rule(HotKeyRule.CODE, HotKeyRule::findings, true),
                            new Rule(BigKeyRule.CODE, BigKeyRule::findings),
                            new Rule(UnseenBigKeyRule.CODE, UnseenBigKeyRule::findings),
                            new Rule(WideTagRule.CODE, WideTagRule::findings, true),
                            new Rule(
                                    PressureRule.CODE,
                                    survey -> PressureRule.findings(
                                            survey, SkewedShardRule.CODE, key -> BigKeyRule.topic(survey, key))),
                            new Rule(
                                    PermanentFamilyRule.CODE,
                                    survey -> PermanentFamilyRule.findings(survey, SkewedShardRule.CODE)),
                            new Rule(ExpiredKeysRule.CODE, ExpiredKeysRule::findings),
                            new Rule(FragmentationRule.CODE, FragmentationRule::findings),
                            new Rule(SkewedShardRule.CODE, SkewedShardRule::findings),
                            new Rule(BusyShardRule.CODE, BusyShardRule::findings),
                            new Rule(SkewedSlotRule.CODE, SkewedSlotRule::findings, true),
                            new Rule(IgnoredTagRule.CODE, IgnoredTagRule::findings),
                            new Rule(StrandedKeysRule.CODE, StrandedKeysRule::findings),
                            new Rule(OverBudgetRule.CODE, OverBudgetRule::findings),
                            new Rule(MissingTtlRule.CODE, MissingTtlRule::findings)))
            .flatMap(rules -> rules)
            .toList();

    private Rules() {}

    public static List<FindingCode> codes() {
        return ALL.stream().map(Rule::code).toList();
    }

    /** Whether such a finding can be missed on a shard whose requests were not sampled key by key. */
    public static boolean needsSampledKeys(FindingCode code) {
        return ALL.stream().anyMatch(rule -> rule.code().equals(code) && rule.needsSampledKeys());
    }

    public static Report judge(Survey measured) {
        Keyspace keyspace = measured.keyspace();
        Survey survey = measured.with(
                measured.shards(),
                measured.heat(),
                keyspace.withKeys(
                        withSuggestions(measured, keyspace.bigKeys()), withSuggestions(measured, keyspace.hotKeys())));
        List<Finding> findings = findings(survey);
        return new Report(
                Verdict.of(survey, findings), ClusterPlanner.suggestion(measured), false, codes(), findings, survey);
    }

    /** The report with other findings, and the verdict that follows from them. */
    public static Report revise(Report report, List<Finding> findings) {
        return new Report(
                Verdict.of(report.survey(), findings),
                report.sizing(),
                report.redacted(),
                report.codes(),
                findings,
                report.survey());
    }

    /**
     * A saved report has only the words of its findings. This gives it today's, in which names have their types. What a
     * gate goes by stays: id, severity, measure and acceptance.
     */
    public static Report explainAgain(Report saved) {
        Map<String, Finding> current =
                findings(saved.survey()).stream().collect(Collectors.toMap(Finding::id, finding -> finding));
        return revise(
                saved,
                saved.findings().stream()
                        .map(finding -> {
                            Finding same = current.get(finding.id());
                            return finding.with(
                                    same != null && same.subject().equals(finding.subject())
                                            ? same.explanation()
                                            : inFiguresOnly(finding));
                        })
                        .toList());
    }

    /** For a saved finding that today's rules would not make. */
    private static Finding.Explanation inFiguresOnly(Finding finding) {
        Measure measure = finding.measure();
        return new Finding.Explanation(
                Text.of(
                        finding.subject().shown(),
                        " is at " + measure.shownValue(),
                        measure.limit() == null
                                ? "."
                                : ", against a limit of " + measure.unit().show(measure.limit()) + "."),
                Text.of("The advice is in the report that this one was made from."),
                null,
                null);
    }

    /** Worst first, in an order that does not depend on any name. */
    private static List<Finding> findings(Survey survey) {
        Map<Topic, Draft> drafts = new LinkedHashMap<>();
        ALL.stream()
                .flatMap(rule -> rule.findings().apply(survey))
                .sorted(Comparator.comparing(Draft::severity).reversed())
                .forEachOrdered(draft -> drafts.putIfAbsent(draft.topic(), draft));
        OwnedProblems.revise(survey, drafts);
        Map<Topic, String> ids = Topic.ids(drafts.keySet());
        return drafts.values().stream()
                .sorted(Comparator.comparing(Draft::severity).reversed())
                .map(draft -> new Finding(
                        requireNonNull(ids.get(draft.topic())),
                        draft.topic().code(),
                        draft.severity(),
                        draft.topic().subject(),
                        draft.measure(),
                        draft.explanation(),
                        ids.get(rootOf(draft, drafts)),
                        null))
                .toList();
    }

    /** Null for a finding that follows from none, or from a circle of them. */
    private static @Nullable Topic rootOf(Draft draft, Map<Topic, Draft> fired) {
        Set<Topic> seen = new HashSet<>(Set.of(draft.topic()));
        Topic root = null;
        for (Draft cause = causeOf(draft, fired); cause != null; cause = causeOf(cause, fired)) {
            root = cause.topic();
            if (!seen.add(root)) {
                return null;
            }
        }
        return root;
    }

    private static @Nullable Draft causeOf(Draft draft, Map<Topic, Draft> fired) {
        return draft.causes().stream()
                .map(fired::get)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    private static List<KeyStats> withSuggestions(Survey survey, List<KeyStats> keys) {
        return keys.stream()
                .map(key -> {
                    boolean hotWrites = HotKeyRule.isHot(survey, key)
                            && requireNonNullElse(key.rates().writesPerSec(), 0.0)
                                    > key.rates().weight() / 2;
                    PieceCount count = PieceCount.of(key.size(), key.rates().opsPerSec(), survey.limits());
                    Integer pieces = (hotWrites || survey.limits().excess(key.size()) > 1)
                                    && count.isNeeded()
                                    && !survey.limits().hasGiantElements(key.size())
                                    && survey.keyspace().ownerOf(key.id()) == null
                            ? count.pieces()
                            : null;
                    return key.with(key.rates(), key.figures().with(Figure.SUGGESTED_SHARDS, pieces));
                })
                .toList();
    }
}
