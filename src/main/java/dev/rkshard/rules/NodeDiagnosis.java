package dev.rkshard.rules;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.cost.CpuPart;
import dev.rkshard.model.cost.NodeCpu;
import dev.rkshard.model.findings.Diagnosis;
import dev.rkshard.model.findings.Measure;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.keys.Name;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.SlotStats;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.rules.advice.NextCommand;
import dev.rkshard.rules.draft.Draft;
import dev.rkshard.rules.draft.Topic;
import java.util.Comparator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Completes a finding about a node's load with its largest cause, and with whether slots or masters can cure that.
 *
 * @param share the cause's part of what is to be explained
 */
record NodeDiagnosis(Survey survey, Cause cause, double share) {
    private static final double MAJORITY = 0.5;
    private static final String LARGE_VALUES =
            " The values are large: compress them, or move only the part that is needed.";
    private static final String NO_CURE = ", so neither moving slots nor adding masters can help.";

    /** Of its CPU. */
    static NodeDiagnosis of(Survey survey, NodeCpu node) {
        Cause cause = Causes.of(survey, node).get(0);
        return new NodeDiagnosis(survey, cause, cause.excess() / Causes.toExplain(survey, node));
    }

    private boolean explains() {
        return share >= Causes.TELLING_SHARE;
    }

    /** Whether the load is many ordinary requests, which is no fault short of the limit. */
    boolean isOrdinary() {
        return (!explains() && cause.part() != CpuPart.Kind.UNEXPLAINED)
                || cause.part() == CpuPart.Kind.REPLICATION
                || (cause.kind() == Cause.Kind.FAMILY && !cause.isCostly());
    }

    /** The opening says how the node stands. */
    Draft draft(Topic topic, Severity severity, Measure measure, String opening) {
        Text message = Text.of(opening, " ")
                .plusIf(!explains(), "No one cause stands out; the largest: ")
                .plus(cause.sentence(survey));
        SlotStats slot = slot();
        boolean spread = isSpread(slot);
        boolean skewed = !topic.code().equals(BusyShardRule.CODE);
        boolean allKnown =
                survey.shards().stream().allMatch(shard -> shard.slotRanges().isEmpty() || shard.cpuShare() != null);
        boolean unsure = !explains()
                || cause.part() == CpuPart.Kind.UNEXPLAINED
                || (cause.kind() == Cause.Kind.FAMILY && !isWithin(slot));
        Boolean cure = spread ? Boolean.TRUE : unsure ? null : Boolean.FALSE;
        Name culprit = cause.target();
        return new Draft(
                        topic,
                        severity,
                        measure,
                        message.plus(unnamedSlot(slot)),
                        Text.of(advice(slot, spread, skewed)))
                .diagnosis(new Diagnosis(
                        spread ? Diagnosis.Cause.SLOT_ASSIGNMENT : kind(),
                        culprit == null || spread ? null : Text.of(culprit),
                        culprit == null || spread
                                ? null
                                : Math.min(1, cause.points() / cause.node().percent()),
                        slot == null ? null : slot.slot(),
                        slot == null
                                ? null
                                : Math.min(1, cpu(slot) / cause.node().percent()),
                        spread ? Boolean.valueOf(skewed) : cure,
                        cure))
                .command(
                        spread && allKnown
                                ? NextCommand.of(survey, skewed ? "plan slots --by cpu" : "plan cluster")
                                : null)
                .causedBy(spread ? new Topic[0] : ownFindings());
    }

    /** The slot of its key or tag, or else the node's costliest. */
    private @Nullable SlotStats slot() {
        Integer own = cause.key() != null
                ? Integer.valueOf(cause.key().slot())
                : cause.tag() != null ? Integer.valueOf(cause.tag().slot()) : null;
        return own == null && !isOrdinary() && cause.kind() != Cause.Kind.FAMILY
                ? null
                : survey.keyspace().slots().stream()
                        .filter(slot -> slot.shard().equals(cause.node().node())
                                && ((own == null || !explains()) ? cpu(slot) > 0 : slot.slot() == own))
                        .max(Comparator.comparingDouble(NodeDiagnosis::cpu))
                        .orElse(null);
    }

    /** Whether most of what is to be explained is cheap requests in slots that could be moved away. */
    private boolean isSpread(@Nullable SlotStats heaviest) {
        double toExplain = Causes.toExplain(survey, cause.node());
        if (heaviest == null
                || cause.isCostly()
                || (cause.kind() != Cause.Kind.FAMILY && share >= MAJORITY)
                || cpu(heaviest) >= MAJORITY * toExplain) {
            return false;
        }
        double inSlots = survey.keyspace().slots().stream()
                .filter(slot -> slot.shard().equals(cause.node().node()))
                .mapToDouble(NodeDiagnosis::cpu)
                .sum();
        double ofCostly = Causes.of(survey, cause.node()).stream()
                .filter(other -> other.isCostly() && other.kind() != Cause.Kind.KEYLESS)
                .mapToDouble(Cause::points)
                .sum();
        double usual = cause.node().percent() - toExplain;
        return inSlots - ofCostly - usual - cpu(heaviest) >= MAJORITY * toExplain;
    }

    private boolean isWithin(@Nullable SlotStats slot) {
        return slot != null && explains() && cpu(slot) >= MAJORITY * cause.points();
    }

    private static double cpu(SlotStats slot) {
        return requireNonNullElse(slot.rates().cpuPercent(), 0.0);
    }

    /** Where only the slot's own counters tell where the command goes. */
    private String unnamedSlot(@Nullable SlotStats slot) {
        return slot != null && cause.kind() == Cause.Kind.FAMILY && isWithin(slot)
                ? " Most of that is in slot " + slot.slot() + "."
                : "";
    }

    private String advice(@Nullable SlotStats slot, boolean spread, boolean skewed) {
        CpuPart.Kind part = cause.part();
        if (spread) {
            return (skewed
                            ? "The load is spread over many slots, so moving some to other masters helps, and so would more masters."
                            : survey.source().cluster()
                                    ? "The load is spread over many slots. Moving slots cannot help, but more masters can."
                                    : "The load is spread over many keys, so a cluster could share it.")
                    + (cause.movesLargeValues()
                            ? LARGE_VALUES
                            : cause.node().percent(CpuPart.Kind.NETWORK)
                                            > MAJORITY * cause.node().percent()
                                    ? " Most of it is the network, which pipelining saves."
                                    : "");
        }
        if (part != null) {
            return LedgerPartRule.ALL.stream().anyMatch(rule -> rule.part() == part)
                    ? "The remedy lies with that, not with slots or masters."
                    : LedgerParts.advice(cause.node(), part);
        }
        if (slot != null && isWithin(slot)) {
            return (cause.kind() == Cause.Kind.FAMILY ? "Most of that is in slot " : "That is all in slot ")
                    + slot.slot()
                    + NO_CURE;
        }
        if (!explains()) {
            return "No one change would cure it. Go down the report's costs from the top.";
        }
        return switch (cause.kind()) {
            case KEYLESS -> "That command has no slot" + NO_CURE;
            case CHANNEL -> "The remedy lies with the channel, not with slots or masters.";
            case KEY, TAG -> "One key or tag lives on one master" + NO_CURE;
            default -> ofFamily() + (cause.movesLargeValues() ? LARGE_VALUES : "");
        };
    }

    private String ofFamily() {
        if (cause.isCostly()) {
            return "Mend that command before you think of slots or masters.";
        }
        if (cause.target() == null) {
            return "Find its keys before you move slots or add masters. The report's traffic sources say what kept them from being sampled.";
        }
        return cause.node().isMaster() ? "Have its clients call less often." : "Spread these reads over more replicas.";
    }

    private Diagnosis.Cause kind() {
        CpuPart.Kind part = cause.part();
        if (part != null) {
            return switch (part) {
                case CONNECTIONS -> Diagnosis.Cause.CONNECTIONS;
                case REJECTED -> Diagnosis.Cause.REJECTED_CALLS;
                case EXPIRY -> Diagnosis.Cause.EXPIRY;
                case EVICTION -> Diagnosis.Cause.EVICTION;
                case FORKS, CLUSTER_BUS, REPLICATION -> Diagnosis.Cause.BACKGROUND_WORK;
                case COMMANDS, NETWORK, SAMPLING, UNEXPLAINED -> Diagnosis.Cause.UNKNOWN;
            };
        }
        KeyStats key = cause.key();
        if (key != null
                && HotKeyRule.takesBandwidth(survey, key)
                && survey.limits().excess(key.size()) > 1) {
            return Diagnosis.Cause.BIG_KEY;
        }
        return switch (cause.kind()) {
            case KEYLESS -> Diagnosis.Cause.KEYLESS_COMMAND;
            case CHANNEL -> Diagnosis.Cause.HOT_CHANNEL;
            case KEY -> cause.isCostly() ? Diagnosis.Cause.COSTLY_COMMAND : Diagnosis.Cause.HOT_KEY;
            case TAG -> cause.isCostly() ? Diagnosis.Cause.COSTLY_COMMAND : Diagnosis.Cause.WIDE_TAG;
            default -> cause.isCostly() ? Diagnosis.Cause.COSTLY_COMMAND : Diagnosis.Cause.UNKNOWN;
        };
    }

    /** The findings that the cause may have, the most fitting first. */
    private Topic[] ownFindings() {
        if (cause.part() != null) {
            Stream<Topic> publishers = cause.part() != CpuPart.Kind.CLUSTER_BUS
                    ? Stream.empty()
                    : Causes.notable(survey).stream()
                            .filter(other -> other.kind() == Cause.Kind.CHANNEL)
                            .map(other -> other.topic(HotChannelRule.CODE));
            return Stream.concat(
                            LedgerPartRule.ALL.stream()
                                    .filter(rule -> rule.part() == cause.part())
                                    .map(rule -> Topic.of(rule.code(), survey, cause.node())),
                            publishers)
                    .toArray(Topic[]::new);
        }
        return Stream.of(
                        CostlyCommandRule.CODE,
                        KeylessCommandRule.CODE,
                        HotChannelRule.CODE,
                        HotKeyRule.CODE,
                        WideTagRule.CODE)
                .map(code -> cause.topic(code))
                .toArray(Topic[]::new);
    }
}
