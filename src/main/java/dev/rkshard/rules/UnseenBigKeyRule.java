package dev.rkshard.rules;

import dev.rkshard.base.Units;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.findings.Measure;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.survey.SampleStats;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.rules.draft.Draft;
import dev.rkshard.rules.draft.Topic;
import java.util.Collections;
import java.util.Comparator;
import java.util.stream.Stream;

/** Keys that a server's histograms show to be too long, and that a triage did not come across. */
final class UnseenBigKeyRule {
    static final FindingCode CODE = new FindingCode("unseen-big-key");

    private UnseenBigKeyRule() {}

    static Stream<Draft> findings(Survey survey) {
        return survey.shards().stream()
                .flatMap(shard -> Stream.ofNullable(shard.coverage().sample())
                        .filter(sample -> !sample.unseenBigKeys().isEmpty())
                        .map(sample -> finding(survey, shard, sample)));
    }

    private static Draft finding(Survey survey, ShardStats shard, SampleStats sample) {
        Limits limits = survey.limits();
        SampleStats.UnseenKeys worst = Collections.max(
                sample.unseenBigKeys(),
                Comparator.comparingDouble(keys -> keys.leastLength() / limits.maxElements(keys.type())));
        long keys = sample.unseenBigKeys().stream()
                .mapToLong(SampleStats.UnseenKeys::keys)
                .sum();
        boolean string = worst.type().equals(KeyType.STRING);
        String length = string
                ? Units.bytes(worst.leastLength())
                : Units.count(worst.leastLength()) + " " + worst.type().elementNoun();
        return new Draft(
                        Topic.of(CODE, null, shard),
                        Severity.WARNING,
                        new Measure(
                                (double) worst.leastLength(),
                                limits.maxElements(worst.type()),
                                string ? Measure.Unit.BYTES : Measure.Unit.ELEMENTS,
                                keys),
                        Text.of("The histograms of " + shard.shard() + " show " + Units.count(keys, "big key")
                                + " that the sample did not find" + (keys == 1 ? ": a " : ", the worst a ")
                                + worst.type().name() + " of at least " + length + "."),
                        Text.of("A scan of that shard names " + (keys == 1 ? "it." : "them.")))
                .command(Text.of(sample.scanCommand()));
    }
}
