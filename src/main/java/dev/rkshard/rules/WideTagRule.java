package dev.rkshard.rules;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Units;
import dev.rkshard.model.findings.Finding;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.survey.TagStats;
import java.util.stream.Stream;

/** Tags whose many keys make a slot skewed. */
record WideTagRule(Load load) implements Rule {
    @Override
    public Stream<Finding> apply(Survey survey) {
        return Blame.forSkewedSlots(survey, load).stream()
                .filter(blame -> blame.tag() != null)
                .map(blame -> finding(survey, blame, requireNonNull(blame.tag())));
    }

    private Finding finding(Survey survey, Blame blame, TagStats tag) {
        double even = EvenShards.of(survey, load).of(blame.slot().shard());
        TagAdvice advice = TagAdvice.of(survey, tag);
        String keys = tag.keys() == null ? "" : " " + (tag.exact() ? "" : "at least ") + Units.count(tag.keys(), "key");
        String single = load == Load.BYTES
                ? "Its largest key has " + Units.bytes(tag.largestKeyBytes())
                : "Its busiest key takes " + Units.rate(tag.hottestKeyOpsPerSec()) + " a second";

        return new Draft(
                        FindingCode.WIDE_TAG,
                        blame.tagIdentity(),
                        new Finding.Subject(tag.tag().toString(), Finding.SubjectKind.TAG, tag.shard(), tag.pattern()),
                        new Finding.Measure(load.of(tag), Blame.slotLimit(survey, even), load.unit(), tag.keys()))
                .command(advice.command())
                .causedBy(
                        load == Load.REQUESTS
                                ? Draft.id(
                                        FindingCode.WIDE_TAG,
                                        new Blame(Load.BYTES, blame.slot(), null, tag, 0).tagIdentity())
                                : null)
                .finish(
                        blame.severity(survey),
                        "The tag {" + tag.tag() + "} pins" + (keys.isEmpty() ? " its keys" : keys) + " to slot "
                                + tag.slot() + " on " + tag.shard() + " and " + load.carries(load.of(tag)) + ", "
                                + Units.percent(load.of(tag) / even) + " of an even shard. " + single + ".",
                        advice.text());
    }
}
