package dev.rkshard.heat.cost;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.traffic.Rates;
import dev.rkshard.model.traffic.SlotUsage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The CPU of one master by key, tag and slot, in percent of a core. */
final class KeyCosts {
    /** So many examples of a family in one slot are no chance. */
    private static final int TELLING_EXAMPLES = 4;

    /** What has been put down to one key, tag or slot by name. */
    static final class Sum {
        static final Sum NONE = new Sum();

        double callsPerSec;
        double cpu;
        double command;

        void add(Sum other, double part) {
            callsPerSec += other.callsPerSec * part;
            cpu += other.cpu * part;
            command += other.command * part;
        }
    }

    private final Map<KeyId, Sum> keys = new HashMap<>();
    private final Map<KeyName, Sum> tags = new HashMap<>();
    private final Map<Integer, Sum> slots = new HashMap<>();
    /** The charges of keys that were too rare to be named, which the other requests share alike. */
    private final Sum spread = new Sum();

    private final Map<Integer, Double> slotCpu = new HashMap<>();
    private final boolean slotsKnown;
    private double unnamedRequests;

    /**
     * The rates and usage are those of this master's slots.
     *
     * @param keysSampled whether its requests were heard
     */
    KeyCosts(CpuLedger ledger, Map<Integer, Rates> rates, Map<Integer, SlotUsage> usage, boolean keysSampled) {
        for (Charge charge : ledger.charges()) {
            if (charge.command.keyed() || charge.command.name().equals("spublish")) {
                Sum sum = new Sum();
                sum.callsPerSec = charge.calls / ledger.work().seconds();
                sum.cpu = ledger.percent(charge.micros());
                sum.command = ledger.percent(charge.commandMicros);
                add(charge, sum);
            }
        }
        rates.forEach((slot, rate) -> unnamedRequests += unnamed(slots.get(slot), rate));
        double timed = usage.values().stream()
                .mapToDouble(used -> requireNonNullElse(used.cpuPercent(), 0.0))
                .sum();
        double commands = spread.command
                + slots.values().stream().mapToDouble(sum -> sum.command).sum();
        slotsKnown = keysSampled || timed > 0;
        Stream.of(rates.keySet(), usage.keySet(), slots.keySet())
                .flatMap(Set::stream)
                .distinct()
                .forEach(slot -> {
                    Sum sum = withSpread(slots.get(slot), rates.getOrDefault(slot, Rates.ZERO));
                    SlotUsage used = usage.get(slot);
                    // The server's own times for its slots beat the estimate.
                    double command = timed == 0
                            ? sum.command
                            : used == null ? 0 : commands * requireNonNullElse(used.cpuPercent(), 0.0) / timed;
                    slotCpu.put(slot, sum.cpu - sum.command + command);
                });
    }

    private void add(Charge charge, Sum sum) {
        KeyId id = charge.kind.key();
        List<KeyName> names = charge.keys();
        double named = 0;
        for (List<KeyName> together :
                names.stream().collect(Collectors.groupingBy(KeyName::slot)).values()) {
            if (id != null || together.size() >= TELLING_EXAMPLES) {
                double part = (double) together.size() / names.size();
                named += part;
                slots.computeIfAbsent(together.get(0).slot(), unused -> new Sum())
                        .add(sum, part);
                KeyName tag = together.stream()
                        .map(KeyName::tag)
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElse(null);
                if (tag != null) {
                    tags.computeIfAbsent(tag, unused -> new Sum()).add(sum, part);
                }
            }
        }
        spread.add(sum, Math.max(0, 1 - named));
        if (id != null && !charge.publishes()) {
            names.forEach(key -> keys.computeIfAbsent(new KeyId(id.db(), key), unused -> new Sum())
                    .add(sum, 1.0 / names.size()));
        }
    }

    private static double unnamed(@Nullable Sum named, Rates rates) {
        return Math.max(0, rates.weight() - (named == null ? 0 : named.callsPerSec));
    }

    private Sum withSpread(@Nullable Sum named, Rates rates) {
        Sum sum = new Sum();
        sum.add(requireNonNullElse(named, Sum.NONE), 1);
        sum.add(
                spread,
                unnamedRequests == 0
                        ? 0
                        : Math.min(1, unnamed(named, rates) / Math.max(unnamedRequests, spread.callsPerSec)));
        return sum;
    }

    /** Null where nothing is known of the key's requests. */
    @Nullable
    Sum of(KeyId key, Rates rates) {
        Sum named = keys.get(key);
        return named != null || rates.opsPerSec() == null ? named : withSpread(null, rates);
    }

    @Nullable
    Double ofTag(KeyName tag, Rates rates) {
        return rates.opsPerSec() == null && !tags.containsKey(tag) ? null : withSpread(tags.get(tag), rates).cpu;
    }

    @Nullable
    Double ofSlot(int slot) {
        return slotsKnown ? slotCpu.getOrDefault(slot, 0.0) : null;
    }

    Set<Integer> slots() {
        return slotCpu.keySet();
    }

    Map<KeyId, Sum> keys() {
        return keys;
    }
}
