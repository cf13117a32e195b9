package dev.rkshard.rules;

import dev.rkshard.base.Units;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.findings.Measure;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.survey.SlotStats;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.rules.advice.NextCommand;
import dev.rkshard.rules.draft.Draft;
import dev.rkshard.rules.draft.EvenShards;
import dev.rkshard.rules.draft.Load;
import dev.rkshard.rules.draft.Topic;
import java.util.stream.Stream;

/** Slots that carry a large part of what a whole shard should. */
final class SkewedSlotRule {
    static final FindingCode CODE = new FindingCode("skewed-slot");

    private SkewedSlotRule() {}

    static Stream<Draft> findings(Survey survey) {
        return Stream.of(Load.REQUESTS, Load.BYTES)
                .flatMap(load -> Blame.forSkewedSlots(survey, load).stream())
                .map(blame -> finding(survey, blame));
    }

    private static Draft finding(Survey survey, Blame blame) {
        Load load = blame.load();
        SlotStats slot = blame.slot();
        double even = EvenShards.of(survey, load).of(slot.shard());
        boolean blamed = blame.culprit() != null;
        Text cause = blamed
                ? Text.of(
                        Units.percent(Math.min(1, blame.amount() / load.of(slot))),
                        " of that is ",
                        blame.phrase(survey),
                        ".")
                : Text.of(
                        blame.keysKnown()
                                ? "No one key or tag is to blame: unrelated keys share the slot."
                                : "Its keys could not be sampled.");
        return new Draft(
                        Topic.of(CODE, load, slot),
                        blame.severity(survey),
                        new Measure(load.of(slot), Blame.slotLimit(survey, even), load.unit(), slot.keys()),
                        Text.of(
                                "Slot " + slot.slot() + " on " + slot.shard() + " "
                                        + load.carries(survey, load.of(slot)) + ", "
                                        + Units.percent(load.of(slot) / even) + " of an even shard. ",
                                cause),
                        Text.of("A slot cannot be divided between masters, so ")
                                .plusIf(blamed, "the remedy lies with ", blame.phrase(survey), ".")
                                .plusIf(!blamed, "give some of its keys other names or tags. To see them:"))
                .causedBy(blame.culpritTopics(survey))
                .diagnosis(blame.diagnosis(load.of(slot), false))
                .command(blamed ? blame.command(survey) : NextCommand.of(survey, "scan --slot " + slot.slot()));
    }
}
