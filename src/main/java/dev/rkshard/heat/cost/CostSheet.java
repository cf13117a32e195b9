package dev.rkshard.heat.cost;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.cost.ClientStats;
import dev.rkshard.model.cost.Costs;
import dev.rkshard.model.cost.CpuPart;
import dev.rkshard.model.cost.NodeCpu;
import dev.rkshard.model.keys.Figure;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.traffic.Client;
import dev.rkshard.model.traffic.NodeWork;
import dev.rkshard.model.traffic.Rates;
import dev.rkshard.model.traffic.Traffic;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the traffic of a cluster costs. Keys, tags, slots and patterns are charged for the CPU of masters. */
public final class CostSheet {
    private static final int MOST_CLIENTS = 50;
    /** Fewer new connections do not tell whose the others were. */
    private static final int TELLING_CONNECTIONS = 5;

    private final Traffic traffic;
    private final List<CpuLedger> ledgers;
    private final Map<String, KeyCosts> byShard = new HashMap<>();

    /**
     * Sizes make it more exact, since they bound what a read can cost.
     *
     * @param shardOf the name of the master that owns a slot
     */
    public CostSheet(Traffic traffic, KeySizes sizes, IntFunction<@Nullable String> shardOf) {
        this.traffic = traffic;
        ledgers = traffic.work().stream()
                .map(work -> CpuLedger.of(work, sizes))
                .filter(Objects::nonNull)
                .toList();
        for (CpuLedger ledger : ledgers) {
            String shard = ledger.work().shard();
            Traffic.Shard sampled = traffic.shards().get(shard);
            if (shard.equals(ledger.work().node()) && !ledger.work().commands().isEmpty()) {
                IntPredicate own = slot -> shard.equals(shardOf.apply(slot));
                byShard.put(
                        shard,
                        new KeyCosts(
                                ledger,
                                of(traffic.slots(), own),
                                of(traffic.slotUsage(), own),
                                sampled != null && sampled.keysSampled()));
            }
        }
    }

    private static <T> Map<Integer, T> of(Map<Integer, T> bySlot, IntPredicate own) {
        return bySlot.entrySet().stream()
                .filter(slot -> own.test(slot.getKey()))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    public List<NodeCpu> nodes() {
        return ledgers.stream().map(CpuLedger::cpu).toList();
    }

    /** The keys that are charged most by name, costliest first. */
    public List<KeyId> costliestKeys(int most, double leastPercent) {
        return byShard.values().stream()
                .flatMap(costs -> costs.keys().entrySet().stream())
                .filter(key -> key.getValue().cpu >= leastPercent)
                .sorted(Comparator.comparingDouble(key -> -key.getValue().cpu))
                .limit(most)
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Every name whose pattern {@link #costs} asks for. */
    public Stream<KeyName> names(boolean channels) {
        return ledgers.stream()
                .flatMap(ledger -> ledger.charges().stream())
                .filter(charge -> charge.publishes() == channels)
                .flatMap(charge -> charge.keys().stream().limit(1));
    }

    /** The key with what it is charged. */
    public KeyStats charged(KeyStats key) {
        KeyCosts costs = byShard.get(key.shard());
        KeyCosts.Sum sum = costs == null ? null : costs.of(key.id(), key.rates());
        return key.with(
                key.rates().withCpu(sum == null ? null : sum.cpu),
                key.figures().with(Figure.COMMAND_PERCENT, sum == null ? null : sum.command));
    }

    public Rates ofTag(String shard, KeyName tag, Rates rates) {
        KeyCosts costs = byShard.get(shard);
        return rates.withCpu(costs == null ? null : costs.ofTag(tag, rates));
    }

    public Rates ofSlot(String shard, int slot, Rates rates) {
        KeyCosts costs = byShard.get(shard);
        return rates.withCpu(costs == null ? null : costs.ofSlot(slot));
    }

    /** Those that are charged anything. */
    public Set<Integer> slots() {
        return byShard.values().stream()
                .flatMap(costs -> costs.slots().stream())
                .collect(Collectors.toSet());
    }

    /** Null if no master's keys were charged. */
    public @Nullable Map<KeyPattern, Double> byPattern(Function<KeyName, KeyPattern> patterns) {
        Map<KeyPattern, Double> cpu = new HashMap<>();
        ledgers.stream().filter(ledger -> ledger.cpu().isMaster()).forEach(ledger -> ledger.charges().stream()
                .filter(charge -> !charge.publishes() && !charge.keys().isEmpty())
                .forEach(charge ->
                        cpu.merge(patterns.apply(charge.keys().get(0)), ledger.percent(charge.micros()), Double::sum)));
        return cpu.isEmpty() ? null : cpu;
    }

    public Costs costs(Function<KeyName, KeyPattern> keys, Function<KeyName, KeyPattern> channels, Set<KeyId> absent) {
        Function<Charge, @Nullable KeyPattern> patterns = charge -> charge.keys()
                        .isEmpty()
                ? null
                : (charge.publishes() ? channels : keys).apply(charge.keys().get(0));
        List<ClientStats> clients = clients();
        return new Costs(
                ledgers.isEmpty()
                        ? null
                        : ledgers.stream()
                                .flatMap(ledger -> new CostRows(ledger, patterns, absent).costs().stream())
                                .sorted(Comparator.comparingDouble(cost -> -cost.cpuPercent()))
                                .toList(),
                clients.isEmpty() ? null : clients);
    }

    private List<ClientStats> clients() {
        Map<Client, ClientStats> clients = new HashMap<>();
        for (NodeWork work : traffic.work()) {
            CpuLedger ledger = ledgers.stream()
                    .filter(of -> of.work().node().equals(work.node()))
                    .findFirst()
                    .orElse(null);
            Map<Client, List<Charge>> charges = ledger == null
                    ? Map.of()
                    : ledger.charges().stream()
                            .filter(charge -> charge.kind.client() != null)
                            .collect(Collectors.groupingBy(charge -> requireNonNull(charge.kind.client())));
            long fresh = work.clients().stream()
                    .mapToLong(NodeWork.Connections::fresh)
                    .sum();
            for (NodeWork.Connections client : work.clients()) {
                List<Charge> own = charges.getOrDefault(client.client(), List.of());
                double ofNew = fresh < TELLING_CONNECTIONS ? 0 : (double) client.fresh() / (double) fresh;
                boolean charged =
                        ledger != null && (!own.isEmpty() || !work.calls().isEmpty() || ofNew > 0);
                if (requireNonNullElse(client.open(), 0L) > 0 || !own.isEmpty() || ofNew > 0) {
                    clients.merge(
                            client.client(),
                            new ClientStats(
                                    client.client(),
                                    client.open(),
                                    fresh < TELLING_CONNECTIONS
                                            ? null
                                            : ofNew * work.counters().connections() / work.seconds(),
                                    charged ? Charge.sum(own, charge -> charge.calls) / work.seconds() : null,
                                    ledger == null || !charged
                                            ? null
                                            : ledger.percent(Charge.sum(own, Charge::micros)
                                                    + ofNew
                                                            * ledger.micros()
                                                                    .getOrDefault(CpuPart.Kind.CONNECTIONS, 0.0)),
                                    client.bufferBytes()),
                            ClientStats::plus);
                }
            }
        }
        return clients.values().stream()
                .sorted(Comparator.comparingDouble(
                                (ClientStats client) -> -requireNonNullElse(client.cpuPercent(), 0.0))
                        .thenComparingLong(client -> -requireNonNullElse(client.bufferBytes(), 0L)))
                .limit(MOST_CLIENTS)
                .toList();
    }
}
