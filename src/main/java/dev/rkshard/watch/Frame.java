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
import dev.rkshard.report.Ranking;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
            return new Shard(
                    name,
                    traffic.rates().withCpu(load == null ? null : load.cpuPercent()),
                    load,
                    ShardStats.Accounts.of(nodes.stream()
                            .filter(node -> node.shard().equals(name))
                            .toList()));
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
            return key + (db == 0 ? "" : " (db " + db + ")");
        }
    }

    /** Of masters and replicas. */
    List<NodeCpu> ledgers() {
        return shards.stream()
                .flatMap(shard -> shard.accounts.ledgers(shard.shard, shard.load).stream())
                .toList();
    }

    public static Frame of(Traffic traffic, Topology topology, Instant at) {
        String[] owners = new String[Slots.COUNT];
        Arrays.fill(owners, Units.UNKNOWN);
        topology.shards().forEach(shard -> shard.slots().stream().forEach(slot -> owners[slot] = shard.name()));
        SlowCounts slow = new SlowCounts(traffic, owners);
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
        return new Frame(
                at.truncatedTo(ChronoUnit.MILLIS),
                requireNonNullElse(traffic.heat().windowSeconds(), 0.0),
                traffic.heat().measured(),
                traffic.shards().entrySet().stream()
                        .map(shard -> Shard.of(shard.getKey(), shard.getValue(), nodes))
                        .toList(),
                busiest(slots.entrySet().stream()
                        .map(slot -> new Slot(
                                slot.getKey(),
                                owners[slot.getKey()],
                                slow.addTo(
                                        sheet.ofSlot(owners[slot.getKey()], slot.getKey(), slot.getValue()),
                                        slot.getKey(),
                                        key -> true)))),
                busiest(traffic.tags().stream()
                        .map(tag -> new Tag(
                                tag.tag(),
                                tag.slot(),
                                owners[tag.slot()],
                                slow.addTo(
                                        sheet.ofTag(owners[tag.slot()], tag.tag(), tag.rates()),
                                        tag.slot(),
                                        key -> tag.tag().equals(key.tag()))))),
                busiest(keys.entrySet().stream().map(entry -> {
                    KeyName key = entry.getKey().key();
                    return new Key(
                            key,
                            entry.getKey().db(),
                            key.slot(),
                            owners[key.slot()],
                            slow.addTo(
                                    charged.ofKey(owners[key.slot()], entry.getKey(), entry.getValue()),
                                    key.slot(),
                                    key::equals),
                            peaks.get(entry.getKey()));
                })),
                charged.costs().calls(),
                charged.costs().clients(),
                CoverageNotes.heat(
                        new Heat(
                                traffic.heat().measured(),
                                null,
                                traffic.heat().sources().stream()
                                        .filter(source -> source.note() != null)
                                        // The screen has room for two, and MONITOR's limits matter most.
                                        .sorted(Comparator.comparing(Heat.Source::source))
                                        .toList(),
                                List.of()),
                        !nodes.isEmpty()));
    }

    private static <T extends Row> List<T> busiest(Stream<T> rows) {
        List<T> all = rows.toList();
        return Order.REQUESTS.top(
                Arrays.stream(Order.values())
                        .flatMap(order -> order.top(all, ROWS).stream())
                        .distinct()
                        .toList(),
                Integer.MAX_VALUE);
    }

    /** The window's slow commands by slot. */
    private static final class SlowCounts {
        private final Traffic traffic;
        private final String[] owners;
        private final Map<Integer, List<KeyName>> bySlot;

        SlowCounts(Traffic traffic, String[] owners) {
            this.traffic = traffic;
            this.owners = owners;
            bySlot = traffic.slowCommands().stream().map(KeyId::key).collect(Collectors.groupingBy(KeyName::slot));
        }

        Rates addTo(Rates rates, int slot, Predicate<KeyName> counts) {
            Traffic.Shard shard = traffic.shards().get(owners[slot]);
            return shard == null || shard.rates().slowCommands() == null
                    ? rates
                    : rates.withSlowCommands(bySlot.getOrDefault(slot, List.of()).stream()
                            .filter(counts)
                            .count());
        }
    }
}
