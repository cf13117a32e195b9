package dev.rkshard.rules;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.cost.Cost;
import dev.rkshard.model.cost.CpuPart;
import dev.rkshard.model.cost.NodeCpu;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.survey.KeySample;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.survey.TagStats;
import dev.rkshard.rules.draft.Load;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Sorts a node's ledger into causes that do not overlap, and says which nodes have CPU to explain. */
final class Causes {
    private static final double MAJORITY = 0.5;
    /** A cause is told by its costliest commands, as far as they make up this much of it. */
    private static final double MOST = 0.75;

    private static final int MOST_OPERATIONS = 3;
    /** The largest cause explains a node's CPU if it is this much of it. */
    static final double TELLING_SHARE = 0.3;
    /** Less is within what a ledger can be off by. */
    private static final double LEAST_POINTS = 4;
    /** These only frame the work of other commands. */
    private static final Set<String> FRAMING = Set.of("MULTI", "EXEC", "UNWATCH", "ASKING");

    private final Survey survey;
    private final NodeCpu node;
    private final List<NodeCpu> others;
    private final List<Cost> own;
    /** What each family takes on the mean other master. */
    private final Map<Object, Double> usual;

    private final List<Cost> unsorted;
    private final List<Cause> causes = new ArrayList<>();

    private Causes(Survey survey, NodeCpu node) {
        this.survey = survey;
        this.node = node;
        others = isOutOfLine(survey, node) ? otherMasters(survey, node) : List.of();
        own = survey.costs().on(node.node());
        unsorted = new ArrayList<>(own);
        usual = others.stream()
                .flatMap(other -> survey.costs().on(other.node()).stream())
                .collect(Collectors.groupingBy(
                        Causes::family, Collectors.summingDouble(row -> row.cpuPercent() / others.size())));
    }

    /** The masters and replicas whose keys are all in scope. */
    static List<NodeCpu> nodes(Survey survey) {
        return survey.shards().stream()
                .filter(shard -> survey.scope().covers(shard.slotRanges()))
                .flatMap(shard -> shard.ledgers().stream())
                .sorted(Comparator.comparingDouble(node -> -node.percent()))
                .toList();
    }

    static List<NodeCpu> otherMasters(Survey survey, NodeCpu node) {
        return survey.shards().stream()
                .filter(shard -> !shard.slotRanges().isEmpty() && !shard.shard().equals(node.shard()))
                .flatMap(shard -> shard.ledgers().stream().filter(NodeCpu::isMaster))
                .toList();
    }

    /** Null for a node that has nothing to be held against. */
    static @Nullable Double othersPercent(Survey survey, NodeCpu node) {
        List<NodeCpu> others = node.isMaster() ? otherMasters(survey, node) : List.of();
        return others.isEmpty() ? null : mean(others, NodeCpu::percent);
    }

    static boolean isSkewed(Survey survey, NodeCpu node) {
        Double others = othersPercent(survey, node);
        return others != null && node.percent() - others >= survey.limits().get(Limit.MAX_CPU_GAP);
    }

    /** By CPU, or by requests while its CPU is above the others'. */
    private static boolean isOutOfLine(Survey survey, NodeCpu node) {
        Double others = othersPercent(survey, node);
        return isSkewed(survey, node)
                || (others != null
                        && node.percent() > others
                        && node.percent() < survey.limits().get(Limit.BUSY_CPU)
                        && SkewedShardRule.isSkewed(survey, Load.REQUESTS, requireNonNull(survey.shard(node.shard()))));
    }

    static boolean isBusy(Survey survey, NodeCpu node) {
        return node.percent() >= survey.limits().get(Limit.BUSY_CPU);
    }

    /** The points that are out of line, or all of them. */
    static double toExplain(Survey survey, NodeCpu node) {
        return node.percent() - (isOutOfLine(survey, node) ? requireNonNull(othersPercent(survey, node)) : 0);
    }

    /** The causes that deserve a finding, on the busiest node first. */
    static List<Cause> notable(Survey survey) {
        return nodes(survey).stream()
                .flatMap(node -> notable(survey, node).stream())
                .toList();
    }

    static List<Cause> notable(Survey survey, NodeCpu node) {
        return !isBusy(survey, node) && !isOutOfLine(survey, node)
                ? List.of()
                : of(survey, node).stream()
                        .filter(cause -> cause.points() >= survey.limits().get(Limit.MIN_CAUSE_CPU)
                                || (cause.points() >= LEAST_POINTS
                                        && cause.excess() >= TELLING_SHARE * toExplain(survey, node)))
                        .toList();
    }

    /** The largest excess first. Never empty, since the remainder is one. */
    static List<Cause> of(Survey survey, NodeCpu node) {
        return new Causes(survey, node).sorted();
    }

    private List<Cause> sorted() {
        unsorted.removeIf(row -> row.command() == null || FRAMING.contains(row.command()));
        groups(Cost::keyless, Cost::operation).forEach(rows -> addShared(Cause.Kind.KEYLESS, rows));
        groups(row -> row.channel() != null, Cost::channel).stream()
                .filter(this::standsOut)
                .forEach(rows -> add(Cause.Kind.CHANNEL, rows, null, null, 0));
        groups(Cost::publishes, Causes::family).forEach(rows -> addShared(Cause.Kind.CHANNEL, rows));
        survey.keyspace().tags().forEach(this::addTag);
        groups(row -> row.key() != null, this::keyOf).stream()
                .filter(this::standsOut)
                .forEach(rows -> add(Cause.Kind.KEY, rows, keyOf(rows.get(0)), null, 0));
        groups(row -> true, Causes::family).forEach(rows -> addShared(Cause.Kind.FAMILY, rows));
        for (CpuPart.Kind part : CpuPart.Kind.values()) {
            if (part != CpuPart.Kind.COMMANDS
                    && part != CpuPart.Kind.SAMPLING
                    && (part != CpuPart.Kind.NETWORK || causes.isEmpty())) {
                double points = node.percent(part);
                causes.add(new Cause(
                        Cause.Kind.PART,
                        node,
                        List.of(),
                        null,
                        null,
                        part,
                        points,
                        points - mean(others, other -> other.percent(part))));
            }
        }
        causes.sort(Comparator.comparingDouble(cause -> -cause.excess()));
        return causes;
    }

    private List<List<Cost>> groups(Predicate<Cost> wanted, Function<Cost, ?> by) {
        Map<Object, List<Cost>> groups = new LinkedHashMap<>();
        unsorted.stream().filter(wanted).forEach(row -> groups.computeIfAbsent(
                        by.apply(row), unused -> new ArrayList<>())
                .add(row));
        return List.copyOf(groups.values());
    }

    private static Object family(Cost row) {
        return row.pattern() != null ? row.pattern() : row.operation();
    }

    /** The one that stands for the keys that are used together with the row's. */
    private KeyStats keyOf(Cost row) {
        KeyId id = new KeyId(row.db(), requireNonNull(row.key()));
        KeyStats key = survey.keyspace().key(id);
        return key == null
                ? KeyStats.of(KeySample.of(id), row.shard(), row.pattern(), null)
                : KeyGroups.lead(survey, key);
    }

    /** Whether a key or channel is more than one of a family. */
    private boolean standsOut(List<Cost> rows) {
        Object family = family(rows.get(0));
        double ofFamily = points(own, row -> family(row).equals(family)) - usual.getOrDefault(family, 0.0);
        double points = points(rows, row -> true);
        return points >= MAJORITY * ofFamily || points >= survey.limits().get(Limit.MIN_CAUSE_CPU);
    }

    /** A tag is a cause if it holds most of the cost of the families that may have it, and no one key does. */
    private void addTag(TagStats tag) {
        double points = requireNonNullElse(tag.rates().cpuPercent(), 0.0);
        if (!survey.source().cluster() || !tag.shard().equals(node.node()) || points == 0) {
            return;
        }
        List<Cost> rows = unsorted.stream()
                .filter(row -> row.key() != null
                        ? tag.tag().name().equals(row.key().tag())
                        : row.pattern() != null
                                && row.pattern().mayHaveTag(tag.tag().name()))
                .toList();
        boolean ofOneKey = groups(row -> row.key() != null && rows.contains(row), this::keyOf).stream()
                .anyMatch(ofKey -> points(ofKey, row -> true) >= MAJORITY * points);
        double ofRows = points(rows, row -> true);
        if (!ofOneKey && points >= MAJORITY * ofRows && ofRows >= MAJORITY * points) {
            add(Cause.Kind.TAG, rows, null, tag, Math.max(0, ofRows - points));
        }
    }

    /** Something that the other masters may have just as much of. */
    private void addShared(Cause.Kind kind, List<Cost> rows) {
        add(kind, rows, null, null, usual.getOrDefault(family(rows.get(0)), 0.0));
    }

    private void add(
            Cause.Kind kind, List<Cost> rows, @Nullable KeyStats key, @Nullable TagStats tag, double elsewhere) {
        unsorted.removeAll(rows);
        double points = points(rows, row -> true);
        List<Cost> main = new ArrayList<>();
        rows.stream().collect(Collectors.groupingBy(Cost::operation)).values().stream()
                .sorted(Comparator.comparingDouble(same -> -points(same, row -> true)))
                .limit(MOST_OPERATIONS)
                .takeWhile(same -> main.isEmpty() || points(main, row -> true) < MOST * points)
                .forEachOrdered(main::addAll);
        causes.add(new Cause(kind, node, main, key, tag, null, points, points - elsewhere));
    }

    private static double points(List<Cost> rows, Predicate<Cost> wanted) {
        return rows.stream().filter(wanted).mapToDouble(Cost::cpuPercent).sum();
    }

    private static double mean(List<NodeCpu> nodes, ToDoubleFunction<NodeCpu> figure) {
        return nodes.stream().mapToDouble(figure).average().orElse(0);
    }
}
