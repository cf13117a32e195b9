package dev.rkshard.rules;

import dev.rkshard.model.cost.Cost;
import dev.rkshard.model.cost.CpuPart;
import dev.rkshard.model.cost.NodeCpu;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.keys.Channel;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.rules.draft.Draft;
import java.util.stream.Stream;

/** Channels that take too much CPU, or as many requests as would make a key hot. */
final class HotChannelRule {
    static final FindingCode CODE = new FindingCode("hot-channel");

    private HotChannelRule() {}

    static Stream<Draft> findings(Survey survey) {
        Limits limits = survey.limits();
        Stream<Cause> byRate = Causes.nodes(survey).stream()
                .filter(NodeCpu::isMaster)
                .flatMap(node -> Causes.of(survey, node).stream())
                .filter(cause -> cause.target() instanceof Channel
                        && (cause.sum(Cost::callsPerSec) >= limits.get(Limit.MAX_KEY_OPS)
                                || cause.sum(Cost::bytesPerSec) >= limits.get(Limit.MAX_KEY_BANDWIDTH)));
        return Stream.concat(Causes.notable(survey).stream(), byRate)
                .filter(cause -> cause.kind() == Cause.Kind.CHANNEL)
                .map(cause -> new Draft(
                        cause.topic(CODE),
                        cause.severity(limits),
                        cause.measure(limits),
                        cause.message(survey),
                        Text.EMPTY
                                .plusIf(
                                        cause.isCostly(),
                                        "Each message is matched against every PSUBSCRIBE pattern; if PUBSUB NUMPAT shows many, subscribe to channels by name. ")
                                .plus(
                                        "Each message is copied to every subscriber. Publish less often by batching, or divide the channel by a stable id, so that each subscriber gets only what it needs.")
                                .plusIf(
                                        survey.source().cluster()
                                                && "PUBLISH"
                                                        .equals(cause.first().command()),
                                        " " + LedgerParts.advice(cause.node(), CpuPart.Kind.CLUSTER_BUS))));
    }
}
