package dev.rkshard.rules;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.findings.Diagnosis;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.Owner;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.SlotStats;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.survey.TagStats;
import dev.rkshard.rules.advice.NextCommand;
import dev.rkshard.rules.advice.TagAdvice;
import dev.rkshard.rules.draft.EvenShards;
import dev.rkshard.rules.draft.Load;
import dev.rkshard.rules.draft.Topic;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What makes a slot heavy: one key, one tag, or neither.
 *
 * @param amount the key's or tag's load
 */
record Blame(
        Load load,
        SlotStats slot,
        @Nullable KeyStats key,
        @Nullable TagStats tag,
        @Nullable Owner owner,
        double amount) {
    /** A key or tag with this part of a slot is to blame for it. */
    private static final double MAJORITY = 0.5;

    static Blame of(Survey survey, Load load, SlotStats slot) {
        double half = MAJORITY * load.of(slot);
        Optional<KeyStats> key = load.topKeys(survey.keyspace()).stream()
                .filter(candidate -> candidate.slot() == slot.slot() && load.of(candidate) >= half)
                .findFirst();
        if (key.isPresent()) {
            KeyStats named = load == Load.BYTES ? key.get() : KeyGroups.lead(survey, key.get());
            return new Blame(load, slot, named, null, survey.keyspace().ownerOf(named.id()), load.of(key.get()));
        }
        return survey.keyspace().tags().stream()
                .filter(tag -> tag.slot() == slot.slot()
                        && load.of(tag) >= half
                        && (load == Load.REQUESTS || requireNonNullElse(tag.keys(), 0L) > 1))
                .findFirst()
                .map(tag -> new Blame(load, slot, null, tag, survey.keyspace().ownerOf(tag.tag()), load.of(tag)))
                .orElseGet(() -> ofLibrary(survey, load, slot));
    }

    /** A map and its companions share a slot without sharing a tag. The heaviest of them stands for all. */
    private static Blame ofLibrary(Survey survey, Load load, SlotStats slot) {
        for (Owner owner : survey.keyspace().owners()) {
            List<KeyStats> own = load.topKeys(survey.keyspace()).stream()
                    .filter(key -> key.slot() == slot.slot() && owner.name() != null && owner.owns(key.id()))
                    .toList();
            if (!own.isEmpty() && own.stream().mapToDouble(load::of).sum() >= MAJORITY * load.of(slot)) {
                return new Blame(load, slot, own.get(0), null, owner, load.of(own.get(0)));
            }
        }
        return new Blame(load, slot, null, null, null, 0);
    }

    /** The slots with a large part of an even shard, heaviest first, however little that is. */
    static List<Blame> forHeavySlots(Survey survey, Load load) {
        EvenShards even = EvenShards.of(survey, load);
        return even.mean() == 0
                ? List.of()
                : survey.keyspace().slots().stream()
                        .filter(slot -> load.of(slot) >= slotLimit(survey, even.of(slot.shard())))
                        .sorted(Comparator.comparingDouble(slot -> -load.of(slot)))
                        .map(slot -> of(survey, load, slot))
                        .toList();
    }

    /** The heavy slots whose excess is worth a finding. */
    static List<Blame> forSkewedSlots(Survey survey, Load load) {
        List<Blame> heavy = forHeavySlots(survey, load);
        double fairSlot = heavy.isEmpty()
                ? 0
                : survey.keyspace().slots().stream().mapToDouble(load::of).sum()
                        / survey.scope().slots().size();
        return heavy.stream()
                .filter(blame -> load.of(blame.slot) - fairSlot >= load.leastExcess(survey.limits()))
                .toList();
    }

    static double slotLimit(Survey survey, double evenShard) {
        return evenShard * survey.limits().share(Limit.MAX_SLOT_SHARE);
    }

    /** False where only the slot's own counters are known. */
    boolean keysKnown() {
        return load == Load.BYTES || slot.rates().readsPerSec() != null;
    }

    Diagnosis.Cause cause() {
        return key != null
                ? (load == Load.BYTES ? Diagnosis.Cause.BIG_KEY : Diagnosis.Cause.HOT_KEY)
                : tag != null
                        ? Diagnosis.Cause.WIDE_TAG
                        : keysKnown() ? Diagnosis.Cause.SHARED_SLOT : Diagnosis.Cause.UNKNOWN;
    }

    @Nullable
    Text culprit() {
        return key != null ? Text.of(key.key()) : tag != null ? Text.of(tag.tag()) : null;
    }

    /** For example "the hot key a:1". */
    Text phrase(Survey survey) {
        if (key != null
                && load == Load.BYTES
                && 2 * key.size().weightWithoutGroups() < key.size().weight()) {
            return Text.of("the group state (pending entries and consumers) of the stream ", key.key());
        }
        Text phrase = key != null
                ? Text.of(load == Load.BYTES ? "the big key " : "the hot key ", key.key())
                : tag != null
                        ? Text.of("the wide tag {", tag.tag(), "}")
                        : Text.of(keysKnown() ? "unrelated keys that share slot " : "something in slot ", slot.slot());
        return owner == null
                ? phrase
                : phrase.plus(
                        " of ", tag == null ? owner.phrase() : survey.keyspace().whose(tag, owner));
    }

    /** Of the findings that the culprit may have, the most fitting first. */
    Topic[] culpritTopics(Survey survey) {
        Stream<Topic> topics = key == null
                ? Stream.ofNullable(tag).map(wide -> Topic.of(WideTagRule.CODE, load, wide))
                : load == Load.BYTES
                        ? Stream.of(BigKeyRule.topic(survey, key))
                        : Stream.of(Topic.of(HotKeyRule.CODE, key), Topic.of(CostlyCommandRule.CODE, key));
        return topics.toArray(Topic[]::new);
    }

    Diagnosis diagnosis(double whole, boolean movingHelps) {
        return new Diagnosis(
                cause(),
                culprit(),
                culprit() == null ? null : amount / whole,
                slot.slot(),
                load.of(slot) / whole,
                movingHelps,
                movingHelps);
    }

    @Nullable
    Text command(Survey survey) {
        return key != null
                ? load == Load.BYTES
                        ? NextCommand.forBigKey(survey, key)
                        : HotKeyAdvice.of(survey, key).command()
                : tag != null ? TagAdvice.of(survey, tag).command() : null;
    }

    /** A standalone server has no slots yet, so their skew is only a forecast. */
    Severity severity(Survey survey) {
        if (!survey.source().cluster()
                || (load == Load.REQUESTS && key != null && HotKeyRule.isHarmless(survey, key))) {
            return Severity.INFO;
        }
        ShardStats shard = survey.shard(slot.shard());
        boolean critical = load == Load.BYTES
                ? load.isCritical(shard, survey.limits())
                : Load.isCritical(shard, slot.rates(), survey.limits());
        return critical ? Severity.CRITICAL : Severity.WARNING;
    }
}
