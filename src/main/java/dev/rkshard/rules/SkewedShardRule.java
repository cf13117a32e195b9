package dev.rkshard.rules;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Units;
import dev.rkshard.model.cost.NodeCpu;
import dev.rkshard.model.findings.Diagnosis;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.findings.Measure;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.SlotStats;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.rules.advice.NextCommand;
import dev.rkshard.rules.draft.Draft;
import dev.rkshard.rules.draft.EvenShards;
import dev.rkshard.rules.draft.Load;
import dev.rkshard.rules.draft.Topic;
import dev.rkshard.rules.memory.MemorySkew;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shards that carry more than their part, each with one diagnosis. */
final class SkewedShardRule {
    static final FindingCode CODE = new FindingCode("skewed-shard");
    /** What explains this part of a shard's excess is its cause. */
    private static final double MAJORITY = 0.5;

    private SkewedShardRule() {}

    static Stream<Draft> findings(Survey survey) {
        // A shard has one finding about its traffic: by CPU, else by network, else by requests.
        Map<Topic, Draft> findings = new LinkedHashMap<>();
        List<NodeCpu> nodes = Causes.nodes(survey);
        Stream.of(
                        nodes.stream()
                                .filter(node -> Causes.isSkewed(survey, node))
                                .map(node -> SkewByCost.byCpu(survey, node)),
                        nodes.stream()
                                .map(node -> SkewByCost.byNetwork(survey, node))
                                .filter(Objects::nonNull),
                        Load.REQUESTS.comparableShards(survey).stream()
                                .filter(shard -> isSkewed(survey, Load.REQUESTS, shard))
                                .map(shard -> finding(survey, Load.REQUESTS, shard, null)),
                        survey.shards().stream()
                                .map(shard -> byMemory(survey, shard))
                                .filter(Objects::nonNull))
                .flatMap(drafts -> drafts)
                .forEachOrdered(draft -> findings.putIfAbsent(draft.topic(), draft));
        return findings.values().stream();
    }

    /** Whether it is out of line by any measure of traffic. */
    static boolean hasSkewedTraffic(Survey survey, ShardStats shard) {
        return (Load.REQUESTS.comparableShards(survey).contains(shard) && isSkewed(survey, Load.REQUESTS, shard))
                || shard.ledgers().stream()
                        .anyMatch(node -> Causes.isSkewed(survey, node) || SkewByCost.byNetwork(survey, node) != null);
    }

    static boolean isSkewed(Survey survey, Load load, ShardStats shard) {
        double even = EvenShards.of(survey, load).of(shard.shard());
        // The keys of one pattern say nothing of how even the shards are.
        return survey.scope().match() == null
                && load.of(shard) > even
                && load.of(shard) >= even * survey.limits().get(Limit.MAX_SHARD_RATIO)
                && load.of(shard) - even >= load.leastExcess(survey.limits());
    }

    /** By used_memory, or by its keys' bytes, which are all that a dump has. */
    private static @Nullable Draft byMemory(Survey survey, ShardStats shard) {
        MemorySkew used = MemorySkew.of(survey, shard);
        if (used != null && !used.isByKeys()) {
            return used.draft(
                    survey,
                    Topic.of(CODE, Load.BYTES, shard),
                    severity(survey, Load.BYTES, shard),
                    Topic.of(StrandedKeysRule.CODE, null, shard));
        }
        // The server's own figure has no sampling error.
        boolean estimated = shard.status() == ShardStats.Status.SAMPLED && shard.masterMemory() != null;
        if (!estimated && Load.BYTES.comparableShards(survey).contains(shard) && isSkewed(survey, Load.BYTES, shard)) {
            return finding(survey, Load.BYTES, shard, null);
        }
        return used == null ? null : finding(survey, Load.BYTES, shard, used);
    }

    private static Severity severity(Survey survey, Load load, ShardStats shard) {
        return load.isCritical(shard, survey.limits()) ? Severity.CRITICAL : Severity.WARNING;
    }

    /** With {@code used}, its keys are out of line only together with their tables. */
    private static Draft finding(Survey survey, Load load, ShardStats shard, @Nullable MemorySkew used) {
        List<ShardStats> shards = load.comparableShards(survey);
        double amount = load.of(shard);
        EvenShards evenShards = EvenShards.of(survey, load);
        double even = evenShards.of(shard.shard());
        double size = evenShards.size(shard.shard());
        // Beyond what it would carry if it were loaded as the others are.
        double excess = amount - size * (evenShards.mean() * shards.size() - amount) / (shards.size() - size);
        List<Blame> skewed = Blame.forHeavySlots(survey, load).stream()
                .filter(blame -> blame.slot().shard().equals(shard.shard()))
                .toList();
        Topic topic = Topic.of(CODE, load, shard);
        Measure measure = used != null
                ? used.measure(survey.limits())
                : new Measure(amount, even * survey.limits().get(Limit.MAX_SHARD_RATIO), load.unit(), null);
        Severity severity = severity(survey, load, shard);
        String message = used != null
                ? used.message()
                : shard.shard() + " " + load.carries(survey, amount) + ", " + Units.decimal(amount / even) + " times "
                        + evenShards.name() + "." + load.pressure(shard);
        Cause costliest = load == Load.BYTES
                ? null
                : Causes.nodes(survey).stream()
                        .filter(node -> node.node().equals(shard.shard()))
                        .map(node -> Causes.of(survey, node).get(0))
                        .findFirst()
                        .orElse(null);
        // The most requests may go to a decoy.
        if (costliest != null
                && (costliest.isCostly() || costliest.kind() == Cause.Kind.KEYLESS)
                && Causes.notable(survey, costliest.node()).contains(costliest)) {
            return NodeDiagnosis.of(survey, costliest.node()).draft(topic, severity, measure, message);
        }
        // A plan needs the load of every master.
        boolean plannable = survey.shards().stream()
                        .filter(other -> !other.slotRanges().isEmpty())
                        .count()
                == shards.size();
        Text planSlots = plannable ? NextCommand.of(survey, "plan slots --by " + load.noun()) : null;
        if (skewed.stream().mapToDouble(blame -> load.of(blame.slot())).sum() >= MAJORITY * excess) {
            Blame worst = skewed.get(0);
            // With a second heavy slot to move away, the first is the cause only if it dwarfs that one.
            boolean oneSlot = load.of(worst.slot()) >= MAJORITY * excess
                    && (skewed.size() == 1 || load.of(skewed.get(1).slot()) < MAJORITY * load.of(worst.slot()));
            double share = Math.min(1, (worst.culprit() == null ? load.of(worst.slot()) : worst.amount()) / amount);
            String lead =
                    oneSlot ? " The cause is " : " It has " + skewed.size() + " heavy slots; the largest part is ";
            String advice = oneSlot
                    ? "That is all in slot " + worst.slot().slot()
                            + ", so neither moving slots nor adding masters can help."
                    : "Moving those slots to different masters helps; more masters help only with that, since no slot can be divided.";
            return new Draft(
                            topic,
                            severity,
                            measure,
                            Text.of(
                                            message + lead,
                                            worst.phrase(survey),
                                            ", with " + Units.percent(share) + " of its " + load.noun() + ".")
                                    .plus(sender(worst, costliest)),
                            Text.of(advice))
                    .diagnosis(worst.diagnosis(amount, !oneSlot))
                    .command(oneSlot ? worst.command(survey) : planSlots)
                    .causedBy(
                            worst.culprit() == null
                                    ? new Topic[] {Topic.of(SkewedSlotRule.CODE, load, worst.slot())}
                                    : worst.culpritTopics(survey));
        }
        if (load == Load.BYTES
                && size < 1
                && amount < evenShards.mean() * survey.limits().get(Limit.MAX_SHARD_RATIO)) {
            return tooSmall(shard, size, topic, severity, measure, message).command(planSlots);
        }
        double slotRatio = shard.slotRanges().size()
                / size
                / shards.stream()
                        .mapToInt(other -> other.slotRanges().size())
                        .average()
                        .orElseThrow();
        SlotStats heaviest = survey.keyspace().slots().stream()
                .filter(slot -> slot.shard().equals(shard.shard()) && load.of(slot) > 0)
                .max(Comparator.comparingDouble(load::of))
                .orElse(null);
        if (heaviest == null && slotRatio < survey.limits().get(Limit.MAX_SHARD_RATIO)) {
            return new Draft(
                            topic,
                            severity,
                            measure,
                            Text.of(message + " Its keys could not be sampled, so the cause is unknown."),
                            Text.of(
                                    "Find the cause before you move slots or add masters. The report's traffic sources say what kept its keys from being sampled."))
                    .diagnosis(Diagnosis.UNKNOWN);
        }
        Double share = heaviest == null ? null : load.of(heaviest) / amount;
        return new Draft(
                        topic,
                        severity,
                        measure,
                        Text.of(message + " The cause is the slot assignment: it owns "
                                + Units.count(shard.slotRanges().size(), "slot")
                                + (share == null
                                        ? "."
                                        : ", and the heaviest has only " + Units.percent(share) + " of its "
                                                + load.noun() + ".")),
                        Text.of("Moving slots to other masters helps, and so would more masters."))
                .command(planSlots)
                .diagnosis(new Diagnosis(
                        Diagnosis.Cause.SLOT_ASSIGNMENT,
                        null,
                        null,
                        heaviest == null ? null : heaviest.slot(),
                        share,
                        true,
                        true));
    }

    /** It holds no more than the others, but has less room. A cache then only evicts sooner. */
    private static Draft tooSmall(
            ShardStats shard, double size, Topic topic, Severity severity, Measure measure, String message) {
        long max = requireNonNull(shard.server().maxMemory());
        return new Draft(
                        topic,
                        shard.server().mayEvict(false) ? Severity.INFO : severity,
                        measure,
                        Text.of(message + " The cause is its smaller maxmemory: " + Units.bytes(max)
                                + ", where the mean is " + Units.bytes(max / size) + "."),
                        Text.of("Give it as much maxmemory as the others if its host has room, or else fewer slots."))
                .diagnosis(new Diagnosis(Diagnosis.Cause.SLOT_ASSIGNMENT, null, null, null, null, true, true));
    }

    /** The command and client, if what has the requests also has the cost. */
    private static Text sender(Blame blame, @Nullable Cause costliest) {
        Text culprit = blame.culprit();
        return costliest == null || culprit == null || !Objects.equals(culprit.name(), costliest.target())
                ? Text.EMPTY
                : Text.of(" That is ", costliest.operations(), costliest.from(), ".");
    }
}
