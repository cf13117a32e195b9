package dev.rkshard.rules;

import dev.rkshard.base.Units;
import dev.rkshard.model.findings.Finding;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.survey.SlotStats;
import dev.rkshard.model.survey.Survey;
import java.util.stream.Stream;

/** Slots that carry a large part of what a whole shard should. */
record SkewedSlotRule(Load load) implements Rule {
    @Override
    public Stream<Finding> apply(Survey survey) {
        return Blame.forSkewedSlots(survey, load).stream().map(blame -> finding(survey, blame));
    }

    private Finding finding(Survey survey, Blame blame) {
        SlotStats slot = blame.slot();
        double even = EvenShards.of(survey, load).of(slot.shard());
        String cause;
        if (blame.culprit() != null) {
            cause = " " + Units.percent(Math.min(1, blame.amount() / load.of(slot))) + " of that is " + blame.phrase()
                    + ".";
        } else if (!blame.keysKnown()) {
            cause = " Its keys could not be sampled.";
        } else {
            cause = " No one key or tag is to blame: unrelated keys share the slot.";
        }
        return new Draft(
                        FindingCode.SKEWED_SLOT,
                        blame.slotIdentity(),
                        new Finding.Subject(String.valueOf(slot.slot()), Finding.SubjectKind.SLOT, slot.shard(), null),
                        new Finding.Measure(load.of(slot), Blame.slotLimit(survey, even), load.unit(), slot.keys()))
                .causedBy(blame.culpritFinding(survey))
                .diagnosis(blame.diagnosis(load.of(slot), false))
                .command(
                        blame.culprit() == null
                                ? NextCommand.of(survey, "scan --slot " + slot.slot())
                                : blame.command(survey))
                .finish(
                        blame.severity(survey),
                        "Slot " + slot.slot() + " on " + slot.shard() + " " + load.carries(load.of(slot)) + ", "
                                + Units.percent(load.of(slot) / even) + " of an even shard." + cause,
                        "A slot cannot be divided between masters, so "
                                + (blame.culprit() == null
                                        ? "give some of its keys other names or tags. To see them:"
                                        : "the remedy lies with " + blame.phrase() + "."));
    }
}
