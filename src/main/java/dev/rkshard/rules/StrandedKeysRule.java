package dev.rkshard.rules;

import dev.rkshard.base.Units;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.findings.Measure;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.rules.draft.Draft;
import dev.rkshard.rules.draft.Topic;
import java.util.stream.Stream;

/** Keys that a node holds in slots which it does not own. No client can reach them. */
final class StrandedKeysRule {
    static final FindingCode CODE = new FindingCode("stranded-keys");

    private StrandedKeysRule() {}

    static Stream<Draft> findings(Survey survey) {
        return survey.shards().stream()
                .filter(shard -> shard.coverage().strandedKeys() > 0)
                .map(StrandedKeysRule::finding);
    }

    private static Draft finding(ShardStats shard) {
        long keys = shard.coverage().strandedKeys();
        SlotSet slots = shard.coverage().strandedSlots();
        return new Draft(
                Topic.of(CODE, null, shard),
                Severity.WARNING,
                new Measure((double) keys, 0.0, Measure.Unit.KEYS, keys),
                Text.of(shard.shard() + " holds " + (shard.status() == ShardStats.Status.SAMPLED ? "about " : "")
                        + Units.count(keys, "key") + " in slots that it does not own"
                        + (slots.isEmpty() ? "" : " (" + slots.brief() + ")")
                        + ". Clients cannot reach them, and they are left out of the totals."),
                Text.of(
                        "They are usually left by a broken migration or a restored dump. "
                                + (shard.coverage().sample() != null
                                        ? "A scan of that shard tells more. Back"
                                        : slots.isEmpty()
                                                ? "This server hides them from every listing, but its dump has them. Back"
                                                : "List them there with CLUSTER GETKEYSINSLOT, back")
                                + " the node up, and compare them with the owner's copies before you remove any, with the checks that docs/apply.md gives for stray keys."));
    }
}
