package dev.rkshard.watch;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.heat.TrafficCosts;
import dev.rkshard.heat.cost.CostSheet;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.cost.ClientStats;
import dev.rkshard.model.cost.Cost;
import dev.rkshard.model.cost.NodeCpu;
import dev.rkshard.model.keys.Figure;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.Slots;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.traffic.Heat;
import dev.rkshard.model.traffic.NodeLoad;
import dev.rkshard.model.traffic.Rates;
import dev.rkshard.model.traffic.Traffic;
import dev.rkshard.report.CoverageNotes;
import dev.rkshard.report.CpuLine;
import dev.rkshard.report.Ranking;
import dev.rkshard.report.ReportTables;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One window of traffic. Each list but {@code shards} has the busiest rows by each {@link Order}, most requests first.
 *
 * @param measured false if no keys could be sampled, so that empty lists mean "unknown"
 * @param costs as in a report; null if no node has a ledger
 */
public record Frame(
        Instant at,
        double windowSeconds,
        boolean measured,
        List<Shard> shards,
        List<Slot> slots,
        List<Tag> tags,
        List<Key> keys,
        @Nullable List<Cost> costs,
        @Nullable List<ClientStats> clients,
        List<String> notes) {
    private static final int ROWS = 20;

    /** What rows can be ranked by. */
    public enum Order {
        CPU,
        REQUESTS,
        WRITTEN_BYTES,
        SLOW_COMMANDS;

        double of(Rates rates) {
            return switch (this) {
                case CPU -> Ranking.cpu(rates);
                case REQUESTS -> rates.weight();
                case WRITTEN_BYTES -> requireNonNullElse(rates.writeBytesPerSec(), 0.0);
                case SLOW_COMMANDS ->
                    requireNonNullElse(rates.slowCommands(), 0L).doubleValue();
            };
        }

        <T extends Row> List<T> top(List<T> rows, int count) {
            return rows.stream()
                    .sorted(Comparator.comparingDouble((T row) -> of(row.rates()))
                            .thenComparingDouble(row -> row.rates().weight())
                            .reversed())
                    .limit(count)
                    .toList();
        }
    }

    /** Anything with traffic. */
    public interface Row {
        Rates rates();
    }

    /** A master with its replicas' reads. */
    public record Shard(String shard, Rates rates, @Nullable NodeLoad load, ShardStats.Accounts accounts)
            implements Row {
        static Shard of(String name, Traffic.Shard traffic, List<NodeCpu> nodes) {
            NodeLoad load = traffic.load();
            List<NodeCpu> own =
                    nodes.stream().filter(node -> node.shard().equals(name)).toList();
            Rates rates = traffic.rates().withCpu(load == null ? null : load.cpuPercent());
            return new Shard(name, rates, load, ShardStats.Accounts.of(own));
        }
    }

    /** A hash slot. */
    public record Slot(int slot, String shard, Rates rates) implements Row {}

    /** A hash tag. */
    public record Tag(KeyName tag, int slot, String shard, Rates rates) implements Row {}

    /** A key. */
    public record Key(
            KeyName key,
            int db,
            int slot,
            String shard,
            Rates rates,
            @Nullable Double peakOpsPerSec) implements Row {
        String name() {
            return ReportTables.name(key, db);
        }
    }

    /** Of masters and replicas. */
    List<NodeCpu> ledgers() {
        return shards.stream()
                .flatMap(shard -> shard.accounts.ledgers(shard.shard, shard.load).stream())
                .toList();
    }

    /** What takes the node's CPU, the largest first. */
    List<CpuLine> causes(NodeCpu node) {
        return CpuLine.causes(node, requireNonNullElse(costs, List.of()));
    }

    public static Frame of(Traffic traffic, Topology topology, Instant at) {
        String[] owners = new String[Slots.COUNT];
        Arrays.fill(owners, Units.UNKNOWN);
        topology.shards().forEach(shard -> shard.slots().stream().forEach(slot -> owners[slot] = shard.name()));
        Map<Integer, List<KeyName>> slowKeys =
                traffic.slowCommands().stream().map(KeyId::key).collect(Collectors.groupingBy(KeyName::slot));
        SlowCounts slow = new SlowCounts(traffic, slot -> owners[slot], slowKeys);
        Map<Integer, Rates> slots = new HashMap<>(traffic.slots());
        Map<KeyId, Rates> keys = traffic.keys().stream()
                .collect(Collectors.toMap(Traffic.Key::id, Traffic.Key::rates, Rates::plus, HashMap::new));
        TrafficCosts charged = TrafficCosts.of(traffic, slot -> owners[slot]);
        CostSheet sheet = charged.sheet();
        List<NodeCpu> nodes = charged.nodes();
        Map<KeyId, Double> peaks = new HashMap<>();
        traffic.keys()
                .forEach(key ->
                        peaks.compute(key.id(), (id, old) -> key.figures().get(Figure.PEAK_OPS_PER_SEC)));
        sheet.slots().forEach(slot -> slots.putIfAbsent(slot, Rates.UNKNOWN));
        sheet.costliestKeys(ROWS, 0).forEach(id -> keys.putIfAbsent(id, Rates.UNKNOWN));
        for (KeyId id : traffic.slowCommands()) {
            slots.putIfAbsent(id.key().slot(), Rates.UNKNOWN);
            keys.putIfAbsent(id, Rates.UNKNOWN);
        }
        List<Slot> slotRows = new ArrayList<>();
        slots.forEach((slot, rates) -> {
            Rates own = sheet.ofSlot(owners[slot], slot, rates);
            slotRows.add(new Slot(slot, owners[slot], slow.addTo(own, slot, key -> true)));
        });
        Stream<Tag> tagRows = traffic.tags().stream().map(tag -> {
            int slot = tag.slot();
            Rates own = sheet.ofTag(owners[slot], tag.tag(), tag.rates());
            return new Tag(tag.tag(), slot, owners[slot], slow.addTo(own, slot, key -> tag.tag()
                    .equals(key.tag())));
        });
        List<Key> keyRows = new ArrayList<>();
        keys.forEach((id, rates) -> {
            int slot = id.key().slot();
            Rates own = slow.addTo(charged.ofKey(owners[slot], id, rates), slot, id.key()::equals);
            keyRows.add(new Key(id.key(), id.db(), slot, owners[slot], own, peaks.get(id)));
        });
        Heat heat = traffic.heat();
        List<Heat.Source> noted = heat.sources().stream()
                .filter(source -> source.note() != null)
                // The screen has room for two, and MONITOR's limits matter most.
                .sorted(Comparator.comparing(Heat.Source::source))
                .toList();
        return new Frame(
                at.truncatedTo(ChronoUnit.MILLIS),
                requireNonNullElse(heat.windowSeconds(), 0.0),
                heat.measured(),
                traffic.shards().entrySet().stream()
                        .map(shard -> Shard.of(shard.getKey(), shard.getValue(), nodes))
                        .toList(),
                busiest(slotRows),
                busiest(tagRows.toList()),
                busiest(keyRows),
                charged.costs().calls(),
                charged.costs().clients(),
                CoverageNotes.heat(new Heat(heat.measured(), null, noted, List.of()), !nodes.isEmpty()));
    }

    private static <T extends Row> List<T> busiest(List<T> rows) {
        Stream<T> tops = Arrays.stream(Order.values()).flatMap(order -> order.top(rows, ROWS).stream());
        return Order.REQUESTS.top(tops.distinct().toList(), Integer.MAX_VALUE);
    }

    /** The window's slow commands by slot. */
    private record SlowCounts(Traffic traffic, IntFunction<String> ownerOf, Map<Integer, List<KeyName>> bySlot) {
        Rates addTo(Rates rates, int slot, Predicate<KeyName> counts) {
            Traffic.Shard shard = traffic.shards().get(ownerOf.apply(slot));
            long slow =
                    bySlot.getOrDefault(slot, List.of()).stream().filter(counts).count();
            return shard == null || shard.rates().slowCommands() == null ? rates : rates.withSlowCommands(slow);
        }
    }
}
