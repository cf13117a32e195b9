package dev.rkshard.rules.memory;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.model.cost.MemoryPart;
import dev.rkshard.model.cost.NodeMemory;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.Source;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.rules.draft.Draft;
import dev.rkshard.rules.draft.Topic;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keys that had expired but still held much of a master's memory. */
public final class ExpiredKeysRule {
    public static final FindingCode CODE = new FindingCode("expired-keys");

    static final String ADVICE =
            "The server looks for expired keys by sampling, and gives up while few of the keys with a TTL are due, however large they are. A higher active-expire-effort frees them sooner, for more CPU; so does a SCAN of the master, or UNLINK once they are done with.";

    private ExpiredKeysRule() {}

    public static Stream<Draft> findings(Survey survey) {
        List<Draft> found = survey.shards().stream()
                .map(shard -> finding(survey, shard))
                .filter(Objects::nonNull)
                .sorted(Comparator.comparingDouble(draft -> -draft.measure().value()))
                .toList();
        return found.stream()
                .map(draft -> draft.equals(found.get(0))
                        ? draft
                        : draft.causedBy(found.get(0).topic()));
    }

    private static @Nullable Draft finding(Survey survey, ShardStats shard) {
        NodeMemory node = shard.masterMemory();
        long held = node == null ? 0 : node.bytes(MemoryPart.Kind.EXPIRED);
        long gone = requireNonNullElse(shard.coverage().expiredBytes(), 0L);
        long bytes = held + gone;
        double share = (double) bytes / (double) ((node == null ? shard.weight() : node.used()) + gone);
        if (!MemoryPartRule.isNotable(survey.limits(), bytes, share)) {
            return null;
        }
        boolean freed = held == 0 && survey.source().kind() == Source.Kind.LIVE;
        Long max = shard.server().maxMemory();
        // A node that may evict them makes room by itself.
        double wasFull = !freed || node == null || max == null || shard.server().mayEvict(true)
                ? 0
                : (double) (node.used() + gone) / max;
        String pressure = wasFull <= survey.limits().share(Limit.CRITICAL_MEMORY)
                ? ""
                : " With them it was at about " + Units.percent(wasFull) + " of maxmemory"
                        + (wasFull >= 1 ? ", where writes are refused." : ".");
        return new Draft(
                Topic.of(CODE, null, shard),
                wasFull >= survey.limits().share(Limit.FULL_MEMORY) ? Severity.CRITICAL : Severity.WARNING,
                MemoryPartRule.measure(survey.limits(), bytes, share),
                Text.of(shard.shard() + (held > 0 ? " holds" : " held") + " about " + Units.bytes(bytes) + ", "
                        + Units.percent(share) + " of its memory, in "
                        + Units.count(shard.coverage().expiredKeys())
                        + " keys that had expired"
                        + (freed ? ". Listing its keys freed them, so its figures are now lower." : ".") + pressure),
                Text.of(ADVICE));
    }
}
