package dev.rkshard.rules.memory;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.model.cost.MemoryPart;
import dev.rkshard.model.cost.NodeMemory;
import dev.rkshard.model.findings.Measure;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.rules.draft.Draft;
import dev.rkshard.rules.draft.EvenShards;
import dev.rkshard.rules.draft.Load;
import dev.rkshard.rules.draft.Topic;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * A master whose used_memory is out of line with the others'.
 *
 * @param even what it would use if all were alike
 * @param part the one that is furthest over the others'; all that comes with keys counts as {@code KEYS}
 */
public record MemorySkew(ShardStats shard, NodeMemory node, double even, String evenName, MemoryPart.Kind part) {

    /** Null unless it is out of line. */
    public static @Nullable MemorySkew of(Survey survey, ShardStats shard) {
        NodeMemory node = shard.masterMemory();
        if (node == null || survey.scope().match() != null || !isComparable(survey, shard)) {
            return null;
        }
        List<ShardStats> shards = survey.shards().stream()
                .filter(other -> isComparable(survey, other))
                .toList();
        EvenShards evenShards = EvenShards.of(shards, Load.BYTES, other ->
                (double) requireNonNull(other.server().usedMemory()));
        double even = evenShards.of(shard.shard());
        if (node.used() <= even
                || node.used() < even * survey.limits().get(Limit.MAX_SHARD_RATIO)
                || node.used() - even < survey.limits().get(Limit.MIN_SKEW_BYTES)) {
            return null;
        }
        ToDoubleFunction<MemoryPart.Kind> excess = part -> bytes(node, part)
                - EvenShards.of(shards, Load.BYTES, other -> bytes(requireNonNull(other.masterMemory()), part))
                        .of(shard.shard());
        MemoryPart.Kind part = Arrays.stream(MemoryPart.Kind.values())
                .max(Comparator.comparingDouble(excess))
                .orElseThrow();
        // A node that has run more kinds of command keeps more statistics.
        if (part == MemoryPart.Kind.STARTUP
                && excess.applyAsDouble(part) < survey.limits().get(Limit.MIN_MEMORY_PART)) {
            return null;
        }
        // Only a master with a replica has a backlog, which harms nobody while there is room.
        if (part == MemoryPart.Kind.REPLICATION
                && new PartWords(node, part).isByDesign()
                && requireNonNullElse(shard.memoryShare(), 0.0)
                        <= survey.limits().share(Limit.CRITICAL_MEMORY)) {
            return null;
        }
        boolean unread = part.isData()
                && (!Load.BYTES.comparableShards(survey).contains(shard)
                        || 2 * node.bytes(MemoryPart.Kind.UNREAD) > node.used() - even);
        return new MemorySkew(
                shard,
                node,
                even,
                evenShards.name(),
                unread ? MemoryPart.Kind.UNREAD : part.isData() ? MemoryPart.Kind.KEYS : part);
    }

    private static boolean isComparable(Survey survey, ShardStats shard) {
        return shard.masterMemory() != null
                && shard.server().usedMemory() != null
                && !shard.slotRanges().isEmpty()
                && survey.scope().covers(shard.slotRanges());
    }

    private static double bytes(NodeMemory node, MemoryPart.Kind part) {
        return (double) (part.isData() ? node.bytes(MemoryPart.Kind::isData) : node.bytes(part));
    }

    /** Whether its keys are to blame, and were read. */
    public boolean isByKeys() {
        return part == MemoryPart.Kind.KEYS;
    }

    public Measure measure(Limits limits) {
        return new Measure((double) node.used(), even * limits.get(Limit.MAX_SHARD_RATIO), Measure.Unit.BYTES, null);
    }

    public String message() {
        return node.node() + " uses " + Units.bytes(node.used()) + ", " + Units.decimal(node.used() / even) + " times "
                + evenName + "." + Load.BYTES.pressure(shard);
    }

    private String whyUnread() {
        return shard.status().isCovered() && shard.coverage().strandedKeys() > 0
                ? " The likely cause is the keys that it holds in slots which it does not own."
                : " Its keys were not all read, so the cause is unknown.";
    }

    /** Where its keys are not to blame. */
    public Draft draft(Survey survey, Topic topic, Severity severity, Topic stranded) {
        PartWords words = new PartWords(node, part);
        Topic cause = MemoryPartRule.topic(shard, part);
        boolean unknown = part == MemoryPart.Kind.UNREAD || part == MemoryPart.Kind.UNEXPLAINED;
        return new Draft(
                        topic,
                        severity,
                        measure(survey.limits()),
                        part == MemoryPart.Kind.UNREAD
                                ? Text.of(message() + whyUnread())
                                : Text.of(
                                        message() + (unknown ? " The cause is unknown: it holds " : " The cause is "),
                                        words.phrase(),
                                        "."),
                        Text.of(
                                cause == null
                                        ? words.advice()
                                        : unknown
                                                ? "Find the cause before you move slots or add masters."
                                                : "That is no key's memory, so moving slots does not mend it."))
                .diagnosis(words.diagnosis())
                .causedBy(cause, part == MemoryPart.Kind.UNREAD ? stranded : null);
    }
}
