package dev.rkshard.rules;

import dev.rkshard.model.findings.Finding;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.findings.Measure;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.Name;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.Keyspace;
import dev.rkshard.model.survey.Owner;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.rules.advice.OwnerAdvice;
import dev.rkshard.rules.draft.Draft;
import dev.rkshard.rules.draft.Topic;
import dev.rkshard.rules.memory.PermanentFamilyRule;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives the findings about a library's keys the library's cures, and makes those of one queue or map one problem. */
final class OwnedProblems {
    /** The first of these that a queue has stands for it. */
    private static final List<FindingCode> CODES = List.of(
            PermanentFamilyRule.CODE,
            CostlyCommandRule.CODE,
            WideTagRule.CODE,
            BigKeyRule.CODE,
            HotKeyRule.CODE,
            IgnoredTagRule.CODE);

    private static final Comparator<Draft> HEAD_FIRST = Comparator.comparing(
                    (Draft draft) -> draft.severity() == Severity.INFO)
            .thenComparing(draft -> CODES.indexOf(draft.topic().code()))
            .thenComparing(draft -> draft.measure().isTraffic());

    private final Survey survey;
    private final Owner owner;

    private OwnedProblems(Survey survey, Owner owner) {
        this.survey = survey;
        this.owner = owner;
    }

    /** Replaces the drafts in place. */
    static void revise(Survey survey, Map<Topic, Draft> drafts) {
        IdentityHashMap<Owner, List<Draft>> byOwner = new IdentityHashMap<>();
        for (Draft draft : drafts.values()) {
            // A rank by LFU asks for a measurement, not for a cure.
            Owner owner =
                    CODES.contains(draft.topic().code()) && draft.measure().unit() != Measure.Unit.LFU
                            ? ownerOf(survey.keyspace(), draft.topic())
                            : null;
            if (owner != null) {
                byOwner.computeIfAbsent(queueOf(survey.keyspace(), owner), unused -> new ArrayList<>())
                        .add(draft);
            }
        }
        byOwner.forEach((owner, own) ->
                new OwnedProblems(survey, owner).fold(own, drafts).forEach(draft -> drafts.put(draft.topic(), draft)));
    }

    /** Jobs whose names do not tell their queue count as those of the only queue with the same cure. */
    private static Owner queueOf(Keyspace keyspace, Owner owner) {
        List<Owner> queues = keyspace.owners().stream()
                .filter(other -> owner.name() == null
                        && other.name() != null
                        && other.library().equals(owner.library())
                        && other.cure().equals(owner.cure()))
                .toList();
        return queues.size() == 1 ? queues.get(0) : owner;
    }

    private static @Nullable Owner ownerOf(Keyspace keyspace, Topic topic) {
        KeyStats key = keyOf(keyspace, topic);
        return key != null
                ? keyspace.ownerOf(key.id())
                : keyspace.ownerOf(topic.subject().name());
    }

    /** The key that a finding is about, or the heaviest of a pattern's big keys. */
    private static @Nullable KeyStats keyOf(Keyspace keyspace, Topic topic) {
        Name name = topic.subject().name();
        return Stream.concat(keyspace.bigKeys().stream(), keyspace.hotKeys().stream())
                .filter(key -> name instanceof KeyPattern
                        ? topic.code().equals(BigKeyRule.CODE) && name.equals(key.pattern())
                        : key.key().equals(name) && Topic.of(topic.code(), key).equals(topic))
                .findFirst()
                .orElse(null);
    }

    private List<Draft> fold(List<Draft> own, Map<Topic, Draft> fired) {
        // Keys that merely look alike, and form no queue or map, may have nothing in common.
        if (!owner.sure() && owner.name() == null) {
            return own.stream().map(draft -> reworded(draft, cures(draft))).toList();
        }
        List<Draft> ranked = own.stream().sorted(HEAD_FIRST).toList();
        Draft head = ranked.get(0);
        List<String> all = ranked.stream()
                .filter(draft -> draft.equals(head) || draft.severity() != Severity.INFO)
                .flatMap(draft -> cures(draft).stream())
                .distinct()
                .toList();
        List<Topic> topics = own.stream().map(Draft::topic).toList();
        // Not a shard's skew either, if that follows from one of these.
        Topic[] outside = head.causes().stream()
                .flatMap(cause -> Stream.ofNullable(fired.get(cause)))
                .filter(cause -> !topics.contains(cause.topic()) && Collections.disjoint(cause.causes(), topics))
                .map(Draft::topic)
                .toArray(Topic[]::new);
        return Stream.concat(
                        Stream.of(reworded(head, all).causedBy(outside)),
                        ranked.stream().skip(1).map(draft -> reworded(draft, cures(draft))
                                .causedBy(head.topic())))
                .toList();
    }

    private List<String> cures(Draft draft) {
        FindingCode code = draft.topic().code();
        KeyStats key = keyOf(survey.keyspace(), draft.topic());
        List<String> cures = new ArrayList<>();
        if (draft.measure().isTraffic()) {
            cures.add(OwnerAdvice.forLoad(owner));
        } else if (key != null) {
            cures.add(owner.cure(key.id()));
        } else if (!code.equals(IgnoredTagRule.CODE)) {
            cures.addAll(OwnerAdvice.forSize(survey, owner));
        }
        if (code.equals(WideTagRule.CODE) || code.equals(IgnoredTagRule.CODE)) {
            cures.add(OwnerAdvice.forTag(owner));
        }
        return cures;
    }

    private Draft reworded(Draft draft, List<String> cures) {
        Finding.Explanation general = draft.explanation();
        Text whose = draft.topic().subject().name() instanceof KeyPattern pattern
                ? Text.of(" They belong to ", owner.phrase(pattern))
                : survey.keyspace().tags().stream()
                        .filter(tag -> tag.tag().equals(draft.topic().subject().name()))
                        .map(tag -> Text.of(
                                " The tag belongs to ", survey.keyspace().whose(tag, owner)))
                        .findFirst()
                        .orElseGet(() -> Text.of(" The key belongs to ", owner.phrase()));
        boolean nothingToChange = owner.sure() && draft.topic().code().equals(IgnoredTagRule.CODE);
        return new Draft(
                draft.topic(),
                nothingToChange ? Severity.INFO : draft.severity(),
                draft.measure(),
                new Finding.Explanation(
                        general.message().plus(whose, "."),
                        OwnerAdvice.of(owner, cures, general.advice()),
                        null,
                        general.diagnosis()),
                draft.causes());
    }
}
