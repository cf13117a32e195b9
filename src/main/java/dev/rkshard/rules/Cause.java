package dev.rkshard.rules;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Units;
import dev.rkshard.model.cost.Cost;
import dev.rkshard.model.cost.CpuPart;
import dev.rkshard.model.cost.NodeCpu;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.findings.Measure;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.findings.Subject;
import dev.rkshard.model.keys.Channel;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.Label;
import dev.rkshard.model.keys.Name;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.survey.TagStats;
import dev.rkshard.rules.draft.Load;
import dev.rkshard.rules.draft.Topic;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One thing that takes a node's CPU.
 *
 * @param rows the calls that make up most of it; none for a part of the ledger
 * @param points of CPU
 * @param excess the points beyond what the same thing takes on the other masters, if the node is out of line with them
 */
record Cause(
        Kind kind,
        NodeCpu node,
        List<Cost> rows,
        @Nullable KeyStats key,
        @Nullable TagStats tag,
        CpuPart.@Nullable Kind part,
        double points,
        double excess) {

    /** A call that runs this long costs by its work rather than by its request. */
    private static final double COSTLY_MICROS = 50;

    private static final double MAJORITY = 0.5;
    private static final double NEARLY_ALL = 0.9;

    enum Kind {
        KEY,
        TAG,
        /** Many keys of one pattern, or keys that are not known. */
        FAMILY,
        CHANNEL,
        KEYLESS,
        PART
    }

    double sum(ToDoubleFunction<Cost> figure) {
        return rows.stream().mapToDouble(figure).sum();
    }

    Cost first() {
        return rows.get(0);
    }

    double microsPerCall() {
        return 1e4 * sum(Cost::commandPercent) / Math.max(1e-9, sum(Cost::callsPerSec));
    }

    /** Whether most of its time is inside the commands. */
    boolean isCommandBound() {
        return sum(Cost::commandPercent) > MAJORITY * sum(Cost::cpuPercent);
    }

    boolean isCostly() {
        return isCommandBound() && microsPerCall() >= COSTLY_MICROS;
    }

    private @Nullable Label client() {
        return rows.stream()
                .filter(row -> row.client() != null)
                .collect(Collectors.groupingBy(
                        row -> requireNonNull(row.client()), Collectors.summingDouble(Cost::cpuPercent)))
                .entrySet()
                .stream()
                .filter(client -> client.getValue() > MAJORITY * sum(Cost::cpuPercent))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(null);
    }

    boolean movesLargeValues() {
        return !isCommandBound()
                && sum(Cost::bytesPerSec) >= Math.max(Units.MIB, 4 * Units.KIB * sum(Cost::callsPerSec));
    }

    /** The key, tag, pattern or channel, if it is known. */
    @Nullable
    Name target() {
        return key != null
                ? key.key()
                : tag != null
                        ? tag.tag()
                        : rows.isEmpty() ? null : kind == Kind.FAMILY ? first().pattern() : first().target();
    }

    Text operations() {
        List<Text> all = rows.stream().map(Cost::operation).distinct().toList();
        return Text.join(", ", all.stream().limit(all.size() - 1))
                .plusIf(all.size() > 1, " and ")
                .plus(all.get(all.size() - 1))
                .plusIf(first().scriptRuns() != null, " (mostly " + first().scriptRuns() + ")");
    }

    /** For example ", from worker"; empty unless one client is responsible for most of it. */
    Text from() {
        Label client = client();
        double own = sum(row -> Objects.equals(row.client(), client) ? row.callsPerSec() : 0);
        return client == null
                ? Text.EMPTY
                : Text.of(
                        own < NEARLY_ALL * sum(Cost::callsPerSec) ? ", with most of the cost from " : ", from ",
                        client);
    }

    /** For example "LREM on jobs:active". */
    private Text phrase() {
        Text operations = operations();
        Name target = target();
        if (target == null) {
            return operations;
        }
        return switch (kind) {
            case TAG -> operations.plus(" on the wide tag {", target, "}");
            case CHANNEL ->
                operations.plus(target instanceof Channel ? " on the channel " : " on channels like ", target);
            case FAMILY -> operations.plus(" on keys like ", target);
            default -> operations.plus(isCostly() ? " on " : " on the hot key ", target);
        };
    }

    /** For example "LREM on jobs:active takes 71 points: 3,700 calls a second at 190 us, from worker." */
    Text sentence(Survey survey) {
        if (part != null) {
            return LedgerParts.sentence(survey, node, part);
        }
        double calls = sum(Cost::callsPerSec);
        double bytes = sum(Cost::bytesPerSec);
        Text words = phrase().plus(
                        rows.stream().map(Cost::operation).distinct().count() > 1 ? " take " : " takes ",
                        points(sum(Cost::cpuPercent)) + ": " + Units.rate(calls) + " calls a second")
                .plusIf(isCommandBound(), " at " + micros(microsPerCall()))
                .plusIf(movesLargeValues(), " and " + Units.bytes(bytes) + " a second");
        return words.plus(from(), ".");
    }

    static String points(double percent) {
        return percent < 0.5 ? "under 1 point" : Units.count(Math.round(percent), "point");
    }

    private static String micros(double micros) {
        return micros >= 10_000 ? Units.count(micros / 1000) + " ms" : Units.rate(micros) + " us";
    }

    /** Critical where it is much of what has brought the node to its limit. */
    Severity severity(Limits limits) {
        return node.percent() > limits.get(Limit.CRITICAL_CPU) && points >= node.percent() / 4
                ? Severity.CRITICAL
                : Severity.WARNING;
    }

    Measure measure(Limits limits) {
        return new Measure(points, limits.get(Limit.MIN_CAUSE_CPU), Measure.Unit.CPU_PERCENT, null);
    }

    /** The sentence, with the node that it is about. */
    Text message(Survey survey) {
        return Text.of(
                "On " + node.node() + ", at " + Units.percent(node.percent() / 100) + " CPU: ", sentence(survey));
    }

    /** Of one that has calls. */
    Topic topic(FindingCode code) {
        Name target = target();
        Cost row = first();
        if (key != null) {
            return Topic.of(code, key);
        }
        if (tag != null) {
            return Topic.of(code, Load.REQUESTS, tag);
        }
        if (target instanceof KeyPattern pattern) {
            return Topic.of(code, pattern);
        }
        Name name = target != null ? target : row.script();
        Subject.Kind about =
                target != null ? Subject.Kind.CHANNEL : name != null ? Subject.Kind.SCRIPT : Subject.Kind.COMMAND;
        return Topic.of(
                code, new Subject(about, name != null ? Text.of(name) : row.operation(), row.shard(), row.pattern()));
    }
}
