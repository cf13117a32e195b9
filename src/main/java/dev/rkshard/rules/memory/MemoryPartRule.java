package dev.rkshard.rules.memory;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.model.cost.MemoryPart;
import dev.rkshard.model.cost.NodeMemory;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.findings.Measure;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.survey.SampleStats;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.rules.draft.Draft;
import dev.rkshard.rules.draft.Topic;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Memory that is no key's and takes much of a node. It is one problem on however many nodes. */
public record MemoryPartRule(FindingCode code, MemoryPart.Kind part) {
    public static final List<MemoryPartRule> ALL = List.of(
            new MemoryPartRule(new FindingCode("client-buffers"), MemoryPart.Kind.CLIENTS),
            new MemoryPartRule(new FindingCode("replication-buffers"), MemoryPart.Kind.REPLICATION),
            new MemoryPartRule(new FindingCode("script-cache"), MemoryPart.Kind.SCRIPTS),
            new MemoryPartRule(new FindingCode("unexplained-memory"), MemoryPart.Kind.UNEXPLAINED));

    public Stream<Draft> findings(Survey survey) {
        List<PartWords> large = survey.memoryLedgers().stream()
                .map(node -> new PartWords(node, part))
                .filter(words ->
                        isNotable(survey.limits(), words.bytes(), words.share()) || isCause(survey, words.node()))
                .filter(words -> words.bytes() > samplingError(survey, words.node()))
                .sorted(Comparator.comparingLong(words -> -words.bytes()))
                .toList();
        return large.stream().map(words -> finding(survey, words)
                .causedBy(
                        lagsBehindBuffers(words) ? Topic.of(ALL.get(0).code, survey, words.node()) : null,
                        words.equals(large.get(0))
                                ? null
                                : Topic.of(code, survey, large.get(0).node())));
    }

    /** The server counts each client's buffers about once a second, and they can double in less. */
    private boolean lagsBehindBuffers(PartWords words) {
        return part == MemoryPart.Kind.UNEXPLAINED && 2 * words.node().bytes(MemoryPart.Kind.CLIENTS) >= words.bytes();
    }

    /** The sample that may be all that is behind this part; null unless it is the remainder of a triage. */
    private @Nullable SampleStats sampleBehind(Survey survey, NodeMemory node) {
        ShardStats shard = requireNonNull(survey.shard(node.shard()));
        return part == MemoryPart.Kind.UNEXPLAINED && shard.status() == ShardStats.Status.SAMPLED
                ? shard.coverage().sample()
                : null;
    }

    private long samplingError(Survey survey, NodeMemory node) {
        SampleStats sample = sampleBehind(survey, node);
        return sample == null ? 0 : requireNonNullElse(sample.bytesError(), 0L);
    }

    static boolean isNotable(Limits limits, long bytes, double share) {
        return bytes >= limits.get(Limit.MIN_MEMORY_PART) && share >= limits.share(Limit.MAX_MEMORY_PART);
    }

    /** Whether it is why the node is full or out of line, whatever its size. */
    private boolean isCause(Survey survey, NodeMemory node) {
        if (!node.isMaster()) {
            return false;
        }
        ShardStats shard = requireNonNull(survey.shard(node.shard()));
        Pressure pressure = Pressure.of(survey, shard);
        if (pressure != null && pressure.part() == part) {
            return true;
        }
        MemorySkew skew =
                node.bytes(part) < survey.limits().get(Limit.MIN_SKEW_BYTES) / 2 ? null : MemorySkew.of(survey, shard);
        return skew != null && skew.part() == part;
    }

    private Draft finding(Survey survey, PartWords words) {
        NodeMemory node = words.node();
        Limits limits = survey.limits();
        SampleStats sample = sampleBehind(survey, node);
        // Where big keys are ruled out, it is more likely the luck of the sample.
        boolean harmless = (words.isByDesign() || (sample != null && sample.allBigKeysKnown()))
                && !isCause(survey, node)
                && (node.maxMemory() == null || words.bytes() < limits.share(Limit.MAX_MEMORY_PART) * node.maxMemory());
        return new Draft(
                        Topic.of(code, survey, node),
                        harmless ? Severity.INFO : Severity.WARNING,
                        measure(limits, words.bytes(), words.share()),
                        Text.of(
                                name(node) + " holds ",
                                sample == null
                                        ? words.phrase()
                                        : "about " + Units.bytes(words.bytes())
                                                + " that a sample of its keys leaves unexplained",
                                ". That is " + Units.percent(words.share()) + " of its memory."),
                        Text.of(
                                sample == null
                                        ? words.advice()
                                        : "It is most likely in keys that are too few for a sample to meet, such as a big one that nobody uses just now. Read all of that shard's keys before you move slots or add memory."))
                .command(sample == null ? null : Text.of(sample.scanCommand()));
    }

    static Measure measure(Limits limits, long bytes, double share) {
        double limit = Math.max(limits.get(Limit.MIN_MEMORY_PART), bytes / share * limits.share(Limit.MAX_MEMORY_PART));
        return new Measure((double) bytes, limit <= bytes ? limit : null, Measure.Unit.BYTES, null);
    }

    static String name(NodeMemory node) {
        return node.node() + (node.isMaster() ? "" : ", a replica of " + node.shard() + ",");
    }

    /** The finding about this part of a master, or null if there is none of its kind. */
    static @Nullable Topic topic(ShardStats shard, MemoryPart.@Nullable Kind part) {
        return part == MemoryPart.Kind.EXPIRED
                ? Topic.of(ExpiredKeysRule.CODE, null, shard)
                : ALL.stream()
                        .filter(rule -> rule.part == part)
                        .map(rule -> Topic.of(rule.code, null, shard))
                        .findFirst()
                        .orElse(null);
    }
}
