package dev.rkshard.rules.streams;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.findings.Measure;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.limits.Neglect;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.Source;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.plan.StreamAdvice;
import dev.rkshard.rules.advice.NextCommand;
import dev.rkshard.rules.draft.Draft;
import dev.rkshard.rules.draft.Topic;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Streams whose groups show one kind of {@link Neglect}. More than a few of one pattern are one finding. */
public record StreamGroupRule(FindingCode code, Neglect kind) {
    public static final List<StreamGroupRule> ALL = List.of(
            new StreamGroupRule(new FindingCode("pending-entries"), Neglect.PENDING),
            new StreamGroupRule(new FindingCode("lagging-group"), Neglect.LAG),
            new StreamGroupRule(new FindingCode("idle-consumers"), Neglect.CONSUMERS));

    /** Streams that are each under the limit need so many times as much together. */
    private static final int MOST_NAMED_PER_PATTERN = 5;

    public Stream<Draft> findings(Survey survey) {
        Map<Topic, Draft> findings = new LinkedHashMap<>();
        survey.keyspace().bigKeys().stream()
                .sorted(Comparator.comparingLong(key -> -kind.amount(key.size())))
                .forEachOrdered(key -> topic(survey, key)
                        .ifPresent(topic -> findings.computeIfAbsent(topic, unused -> finding(survey, key, topic))));
        return findings.values().stream();
    }

    /** The finding that this key's size follows from: its groups take the memory, or keep it from being trimmed. */
    public static @Nullable Topic causeOfSize(Survey survey, KeyStats key) {
        return ALL.stream()
                .filter(rule ->
                        rule.kind != Neglect.CONSUMERS || survey.limits().isBigByGroups(key.size()))
                .flatMap(rule -> rule.topic(survey, key).stream())
                .findFirst()
                .orElse(null);
    }

    /** Of the finding that covers this key, if one does. */
    private Optional<Topic> topic(Survey survey, KeyStats key) {
        if (!kind.counts(key.size(), survey.limits())) {
            return Optional.empty();
        }
        return familyOf(survey, key)
                .map(unused -> Topic.of(code, requireNonNull(key.pattern())))
                .or(() -> Optional.of(Topic.of(code, key)).filter(unused -> kind.isOver(key.size(), survey.limits())));
    }

    private Optional<Neglect.Total> familyOf(Survey survey, KeyStats key) {
        return survey.keyspace().patterns().stream()
                .filter(pattern -> pattern.pattern().equals(key.pattern()))
                .flatMap(pattern -> requireNonNullElse(pattern.neglect(), List.<Neglect.Total>of()).stream())
                .filter(total -> total.kind() == kind
                        && total.streams() > MOST_NAMED_PER_PATTERN
                        && total.amount() > familyLimit(survey.limits()))
                .findFirst();
    }

    private double familyLimit(Limits limits) {
        return MOST_NAMED_PER_PATTERN * limits.get(kind.limit());
    }

    private Draft finding(Survey survey, KeyStats key, Topic topic) {
        Limits limits = survey.limits();
        KeySize size = key.size();
        Neglect.Total family = familyOf(survey, key).orElse(null);
        Text name = Text.of(key.key()).plusIf(key.db() != 0, " in database ", key.db());
        Text lead = family == null
                ? Text.of("The stream ", name)
                : Text.of(
                        Units.count(family.streams(), "stream") + " like ",
                        requireNonNull(key.pattern()),
                        " have " + StreamFacts.amount(kind, family.amount()) + " together. The worst, ",
                        name,
                        ",");
        Measure measure = family == null
                ? new Measure((double) kind.amount(size), limits.get(kind.limit()), Measure.Unit.ELEMENTS, 1L)
                : new Measure((double) family.amount(), familyLimit(limits), Measure.Unit.ELEMENTS, family.streams());
        // A report gives only the advice of a problem's first finding.
        Stream<String> cures = ALL.stream()
                .dropWhile(rule -> rule.kind != kind)
                .filter(rule -> rule.topic(survey, key).isPresent())
                .map(rule -> StreamAdvice.cure(rule.kind));
        // As a big key would be, since that finding follows from this one.
        boolean critical = topic.equals(causeOfSize(survey, key)) && limits.isCritical(size);
        return new Draft(
                        topic,
                        critical ? Severity.CRITICAL : Severity.WARNING,
                        measure,
                        lead.plus(StreamFacts.of(kind, size)),
                        Text.join(" ", cures))
                .command(survey.source().kind() == Source.Kind.LIVE ? NextCommand.inspect(survey, key) : null)
                .causedBy(ALL.stream()
                        .takeWhile(earlier -> earlier.kind != kind)
                        .flatMap(earlier -> earlier.topic(survey, key).stream())
                        .toArray(Topic[]::new));
    }
}
