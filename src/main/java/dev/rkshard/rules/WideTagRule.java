package dev.rkshard.rules;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Units;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.findings.Measure;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.survey.TagStats;
import dev.rkshard.rules.advice.TagAdvice;
import dev.rkshard.rules.draft.Draft;
import dev.rkshard.rules.draft.EvenShards;
import dev.rkshard.rules.draft.Load;
import dev.rkshard.rules.draft.Topic;
import java.util.stream.Stream;

/** Tags whose many keys make a slot skewed. */
final class WideTagRule {
    static final FindingCode CODE = new FindingCode("wide-tag");

    private WideTagRule() {}

    static Stream<Draft> findings(Survey survey) {
        return Stream.of(Load.BYTES, Load.REQUESTS)
                .flatMap(load -> Blame.forSkewedSlots(survey, load).stream())
                .filter(blame -> blame.tag() != null)
                .map(blame -> finding(survey, blame, requireNonNull(blame.tag())));
    }

    private static Draft finding(Survey survey, Blame blame, TagStats tag) {
        Load load = blame.load();
        double even = EvenShards.of(survey, load).of(blame.slot().shard());
        TagAdvice advice = TagAdvice.of(survey, tag);
        String keys = tag.keys() == null
                ? "its keys"
                : (tag.exact() ? "" : tag.margin().isScaled(tag.keys()) ? "about " : "at least ")
                        + Units.count(tag.keys(), "key");
        String single = load == Load.BYTES
                ? "Its largest " + (tag.margin().sampledKeys() == null ? "" : "sampled ") + "key has "
                        + Units.bytes(tag.largestKeyBytes())
                : "Its busiest key takes " + Units.rate(tag.hottestKeyOpsPerSec()) + " a second";
        return new Draft(
                        Topic.of(CODE, load, tag),
                        blame.severity(survey),
                        new Measure(load.of(tag), Blame.slotLimit(survey, even), load.unit(), tag.keys()),
                        Text.of(
                                "The tag {",
                                tag.tag(),
                                "} pins " + keys + " to slot " + tag.slot() + " on " + tag.shard() + " and "
                                        + load.carries(survey, load.of(tag)) + ", " + Units.percent(load.of(tag) / even)
                                        + " of an even shard. " + single + "."),
                        advice.text())
                .command(advice.command())
                .causedBy(
                        Topic.of(CostlyCommandRule.CODE, Load.REQUESTS, tag),
                        load == Load.REQUESTS ? Topic.of(CODE, Load.BYTES, tag) : null);
    }
}
