package dev.rkshard.rules;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.model.findings.Diagnosis;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.findings.Measure;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.SlotStats;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.traffic.NodeLoad;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shards that are short of CPU although they take no more requests than the others. */
final class BusyShardRule implements Rule {
    private static final FindingCode CODE = new FindingCode("busy-shard");
    private static final double MAJORITY = 0.5;

    @Override
    public FindingCode code() {
        return CODE;
    }

    @Override
    public Stream<Draft> apply(Survey survey) {
        return survey.shards().stream()
                .filter(shard -> Load.REQUESTS.isCritical(shard, survey.limits())
                        && !SkewedShardRule.isSkewed(survey, Load.REQUESTS, shard))
                .map(shard -> finding(survey, shard, requireNonNull(shard.load())));
    }

    private static Draft finding(Survey survey, ShardStats shard, NodeLoad node) {
        double cpu = requireNonNull(node.cpuPercent());
        Topic topic = Topic.of(CODE, null, shard);
        Measure measure = new Measure(cpu, survey.limits().get(Limit.CRITICAL_CPU), Measure.Unit.CPU_PERCENT, null);
        String message = shard.shard() + " is at " + Units.percent(cpu / 100) + " CPU"
                + node.busiestCommands().stream()
                        .findFirst()
                        .map(command -> ", most of it in " + command.command().toUpperCase(Locale.ROOT) + " ("
                                + Units.rate(command.callsPerSec()) + " a second, "
                                + Units.rate(command.microsPerCall()) + " us each)")
                        .orElse("")
                + ".";
        KeyStats costly = costliestKey(survey, shard);
        if (costly != null) {
            Double share = node.outputBytesPerSec() == null || costly.readBandwidth() == 0
                    ? null
                    : Math.min(1, costly.readBandwidth() / node.outputBytesPerSec());
            return new Draft(
                            topic,
                            Severity.CRITICAL,
                            measure,
                            Text.of(
                                    message + " The cause is the big key ",
                                    costly.key(),
                                    share == null
                                            ? ", which is in most of its slow commands."
                                            : ", with about " + Units.percent(share) + " of its output."),
                            Text.of(
                                    "One key lives on one master, so neither moving slots nor adding masters can help: read less of it, or split it."))
                    .diagnosis(new Diagnosis(
                            Diagnosis.Cause.BIG_KEY, Text.of(costly.key()), share, costly.slot(), share, false, false))
                    .causedBy(
                            HotKeyRule.isHot(survey, costly)
                                    ? Topic.of(HotKeyRule.CODE, costly)
                                    : BigKeyRule.topic(survey, costly))
                    .command(NextCommand.planSplit(survey, costly));
        }
        Blame blame = dominantSlot(survey, shard);
        if (blame != null) {
            double share = blame.load().of(blame.slot()) / shard.rates().weight();
            return new Draft(
                            topic,
                            Severity.CRITICAL,
                            measure,
                            Text.of(
                                    message + " The cause is ",
                                    blame.phrase(),
                                    ", whose slot has " + Units.percent(share) + " of its requests."),
                            Text.of("That is all in one slot, so neither moving slots nor adding masters can help."))
                    .diagnosis(blame.diagnosis(shard.rates().weight(), false))
                    .causedBy(blame.culpritTopic(survey))
                    .command(blame.command(survey));
        }
        double meanCpu = survey.shards().stream()
                .map(ShardStats::cpuShare)
                .filter(Objects::nonNull)
                .mapToDouble(share -> 100 * share)
                .average()
                .orElse(cpu);
        if (cpu >= meanCpu * survey.limits().get(Limit.MAX_SHARD_RATIO) || !isAllKnown(survey, shard)) {
            return new Draft(
                            topic,
                            Severity.WARNING,
                            measure,
                            Text.of(message + " No one key or slot was found to explain it."),
                            Text.of("Look at who sends that command, and at the node's SLOWLOG."))
                    .diagnosis(Diagnosis.UNKNOWN);
        }
        return new Draft(
                        topic,
                        Severity.WARNING,
                        measure,
                        Text.of(message
                                + " Its load is spread over many slots, and no other master has much to spare."),
                        Text.of("Moving slots cannot help, but more masters can."))
                .diagnosis(new Diagnosis(Diagnosis.Cause.SLOT_ASSIGNMENT, null, null, null, null, false, true))
                .command(NextCommand.of(survey, "plan cluster"));
    }

    /** To call the load spread out takes the rates of this shard's slots, and the CPU of every other master. */
    private static boolean isAllKnown(Survey survey, ShardStats shard) {
        return survey.keyspace().slots().stream()
                        .anyMatch(slot -> slot.shard().equals(shard.shard())
                                && slot.rates().weight() > 0)
                && survey.shards().stream().allMatch(other -> other.slotRanges().isEmpty() || other.cpuShare() != null);
    }

    /** The key that costs the most bandwidth, or else the big one that most slow commands were about. */
    private static @Nullable KeyStats costliestKey(Survey survey, ShardStats shard) {
        long slow = requireNonNullElse(shard.rates().slowCommands(), 0L);
        return survey.keyspace().hotKeys().stream()
                .filter(key -> key.shard().equals(shard.shard()) && HotKeyRule.takesBandwidth(survey, key))
                .max(Comparator.comparingDouble(KeyStats::readBandwidth))
                .or(() -> survey.keyspace().bigKeys().stream()
                        .filter(key -> key.shard().equals(shard.shard())
                                && survey.limits().excess(key.size()) > 1
                                && key.rates().weight() > 0)
                        .filter(key -> requireNonNullElse(key.rates().slowCommands(), 0L) > MAJORITY * slow)
                        .findFirst())
                .orElse(null);
    }

    /** The slot with most of the shard's requests, or of its CPU where the server counts that. */
    private static @Nullable Blame dominantSlot(Survey survey, ShardStats shard) {
        List<SlotStats> slots = survey.keyspace().slots().stream()
                .filter(slot -> slot.shard().equals(shard.shard()))
                .toList();
        ToDoubleFunction<SlotStats> cost = slots.stream()
                        .anyMatch(slot -> slot.usage() != null && slot.usage().cpuPercent() != null)
                ? slot -> slot.usage() == null
                        ? 0
                        : requireNonNullElse(slot.usage().cpuPercent(), 0.0)
                : Load.REQUESTS::of;
        double all = slots.stream().mapToDouble(cost).sum();
        return slots.stream()
                .filter(slot -> shard.rates().weight() > 0 && cost.applyAsDouble(slot) > MAJORITY * all)
                .findFirst()
                .map(slot -> Blame.of(survey, Load.REQUESTS, slot))
                .orElse(null);
    }
}
