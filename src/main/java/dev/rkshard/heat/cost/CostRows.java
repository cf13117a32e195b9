package dev.rkshard.heat.cost;

import static java.util.Objects.requireNonNull;

import dev.rkshard.heat.source.CommandTable;
import dev.rkshard.model.cost.Cost;
import dev.rkshard.model.keys.Channel;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.Label;
import dev.rkshard.model.traffic.Client;
import dev.rkshard.model.traffic.NodeWork;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One node's charges as the few rows that a report keeps. What is too small for a row of its own joins a wider one. */
final class CostRows {
    private static final int MOST_KEYS = 20;
    private static final int MOST_CLIENTS = 8;
    private static final int MOST_ROWS = 40;
    /** A key with less of the node's charges counts for its pattern. */
    private static final double LEAST_SHARE = 0.005;

    private record Row(
            @Nullable String command,
            @Nullable Label script,
            boolean keyless,
            boolean publishes,
            @Nullable KeyId key,
            @Nullable KeyPattern pattern,
            @Nullable Label client) {}

    private final CpuLedger ledger;
    private final Function<Charge, @Nullable KeyPattern> patterns;
    private final Set<KeyId> absent;

    CostRows(CpuLedger ledger, Function<Charge, @Nullable KeyPattern> patterns, Set<KeyId> absent) {
        this.ledger = ledger;
        this.patterns = patterns;
        this.absent = absent;
    }

    List<Cost> costs() {
        List<Charge> charges = ledger.charges();
        Map<Label, Set<Label>> namesByStem = charges.stream()
                .map(charge -> charge.kind.client() == null
                        ? null
                        : charge.kind.client().name())
                .filter(Objects::nonNull)
                .collect(Collectors.groupingBy(Client::stem, Collectors.toSet()));
        Function<Charge, @Nullable Label> label = charge -> {
            Client client = charge.kind.client();
            Label stem = client == null || client.name() == null ? null : Client.stem(client.name());
            return client == null
                    ? null
                    : stem != null && namesByStem.getOrDefault(stem, Set.of()).size() > 1 ? stem : client.label();
        };
        Set<KeyId> keys = heaviest(charges, this::keyOf, MOST_KEYS);
        Set<Label> clients = heaviest(charges, label, MOST_CLIENTS);
        Function<Charge, Row> detailed = charge -> new Row(
                charge.command.name(),
                charge.kind.script(),
                !charge.command.keyed() && !charge.publishes(),
                charge.publishes(),
                keys.contains(keyOf(charge)) ? keyOf(charge) : null,
                patterns.apply(charge),
                clients.contains(label.apply(charge)) ? label.apply(charge) : null);
        Map<Row, List<Charge>> rows = charges.stream().collect(Collectors.groupingBy(detailed));
        List<Row> ranked = rows.keySet().stream()
                .sorted(Comparator.comparingDouble(row -> -Charge.sum(requireNonNull(rows.get(row)), Charge::micros)))
                .toList();
        Map<Row, List<Charge>> kept = new LinkedHashMap<>();
        for (int i = 0; i < ranked.size(); i++) {
            Row row = ranked.get(i);
            Row wider = new Row(row.command, row.script, row.keyless, row.publishes, null, row.pattern, null);
            Row as = i < MOST_ROWS
                    ? row
                    : kept.size() < 2 * MOST_ROWS || kept.containsKey(wider)
                            ? wider
                            : new Row(null, null, false, false, null, null, null);
            kept.computeIfAbsent(as, unused -> new ArrayList<>()).addAll(requireNonNull(rows.get(row)));
        }
        return kept.entrySet().stream()
                .map(row -> cost(row.getKey(), row.getValue()))
                .toList();
    }

    /** Keys that are used together go by one that exists. */
    private @Nullable KeyId keyOf(Charge charge) {
        KeyId first = charge.kind.key();
        return first == null || !absent.contains(first) || charge.publishes()
                ? first
                : charge.keys().stream()
                        .map(key -> new KeyId(first.db(), key))
                        .filter(key -> !absent.contains(key))
                        .findFirst()
                        .orElse(first);
    }

    private static <T> Set<T> heaviest(List<Charge> charges, Function<Charge, @Nullable T> of, int most) {
        Map<T, Double> shares = new HashMap<>();
        double micros = Math.max(1e-9, Charge.sum(charges, Charge::micros));
        double bytes = Math.max(1e-9, Charge.sum(charges, charge -> charge.bytes));
        for (Charge charge : charges) {
            T item = of.apply(charge);
            if (item != null) {
                shares.merge(item, Math.max(charge.micros() / micros, charge.bytes / bytes), Double::sum);
            }
        }
        return shares.entrySet().stream()
                .filter(item -> item.getValue() >= LEAST_SHARE)
                .sorted(Comparator.comparingDouble(item -> -item.getValue()))
                .limit(most)
                .map(Map.Entry::getKey)
                .collect(Collectors.toCollection(HashSet::new));
    }

    private Cost cost(Row row, List<Charge> charges) {
        NodeWork work = ledger.work();
        return new Cost(
                work.shard(),
                work.node(),
                row.command == null ? null : CommandTable.shown(row.command),
                row.script,
                row.script == null || charges.get(0).runs == null
                        ? null
                        : CommandTable.shown(requireNonNull(charges.get(0).runs)),
                row.keyless,
                row.key == null || row.publishes ? null : row.key.key(),
                row.key == null ? 0 : row.key.db(),
                row.key == null || !row.publishes ? null : new Channel(row.key.key()),
                row.pattern,
                row.client,
                Charge.sum(charges, charge -> charge.calls) / work.seconds(),
                ledger.percent(Charge.sum(charges, Charge::micros)),
                ledger.percent(Charge.sum(charges, charge -> charge.commandMicros)),
                Charge.sum(charges, charge -> charge.bytes) / work.seconds());
    }
}
