package dev.rkshard.plan.rename;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.Slots;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.Keyspace;
import dev.rkshard.model.survey.PatternStats;
import dev.rkshard.model.traffic.Rates;
import dev.rkshard.model.traffic.Traffic;
import dev.rkshard.plan.SlotCpu;
import dev.rkshard.plan.SlotLoads;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Requests or CPU per slot before and after a rename. The sample of key uses says where they go, and the slots' own figures
 * say how much there is: a request with several keys is several uses.
 */
final class RenamedTraffic {
    /** A slot with this many sampled uses speaks for itself. The others are pooled by master. */
    private static final int ENOUGH_USES = 20;

    final double[] before;
    final double[] after;
    private final SlotLoads loads;
    private final Renames renames;
    private boolean anyRenamed;

    private RenamedTraffic(SlotLoads loads, Renames renames, double[] perSlot) {
        this.loads = loads;
        this.renames = renames;
        before = perSlot.clone();
        after = perSlot.clone();
    }

    static RenamedTraffic requests(SlotLoads loads, Traffic traffic, Renames renames) {
        RenamedTraffic requests = new RenamedTraffic(loads, renames, loads.requests);
        requests.follow(traffic.requests(), Traffic.Request::perSec, Double.POSITIVE_INFINITY);
        return requests;
    }

    /** A listed key takes its own cost along. The rest of a slot's goes with the other uses, each at its pattern's price. */
    static RenamedTraffic cpu(SlotLoads loads, Keyspace keyspace, Traffic traffic, Renames renames) {
        Map<KeyId, KeyStats> listed = new LinkedHashMap<>();
        Stream.concat(keyspace.hotKeys().stream(), keyspace.bigKeys().stream())
                .filter(key -> cpu(key.rates()) > 0)
                .forEach(key -> listed.putIfAbsent(key.id(), key));
        double[] rest = loads.cpu.slots.clone();
        Map<KeyStats, Double> own = new LinkedHashMap<>();
        for (KeyStats key : listed.values()) {
            double points = Math.min(rest[key.slot()], cpu(key.rates()));
            own.put(key, points);
            rest[key.slot()] -= points;
        }
        RenamedTraffic cpu = new RenamedTraffic(loads, renames, rest);
        List<Traffic.Request> others = traffic.requests().stream()
                .filter(use -> !listed.containsKey(use.id()))
                .toList();
        Map<KeyPattern, Double> prices = prices(keyspace.patterns(), listed.values());
        double requests = others.stream().mapToDouble(Traffic.Request::perSec).sum();
        double usual = SlotLoads.sum(rest) / Math.max(1, requests);
        ToDoubleFunction<KeyName> priceOf = key -> prices.entrySet().stream()
                .filter(price -> price.getKey().captureLoosely(key) != null)
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(usual);
        cpu.follow(others, use -> use.perSec() * priceOf.applyAsDouble(use.id().key()), SlotCpu.LEAST_POINTS);
        own.forEach((key, points) -> cpu.add(key.key(), key.slot(), points));
        return cpu;
    }

    /** What a request a second costs in each pattern, apart from its listed keys. The most specific pattern comes first. */
    private static Map<KeyPattern, Double> prices(List<PatternStats> patterns, Collection<KeyStats> listed) {
        Map<KeyPattern, Double> prices = new LinkedHashMap<>();
        for (PatternStats pattern : patterns.stream()
                .sorted(Comparator.comparingInt(one -> -one.pattern().literalLength()))
                .toList()) {
            List<Rates> apart = listed.stream()
                    .filter(key -> pattern.pattern().equals(key.pattern()))
                    .map(KeyStats::rates)
                    .toList();
            double points = cpu(pattern.rates())
                    - apart.stream().mapToDouble(RenamedTraffic::cpu).sum();
            double requests = pattern.rates().weight()
                    - apart.stream().mapToDouble(Rates::weight).sum();
            if (points > 0 && requests > 0) {
                prices.put(pattern.pattern(), points / requests);
            }
        }
        return prices;
    }

    private static double cpu(Rates rates) {
        return requireNonNullElse(rates.cpuPercent(), 0.0);
    }

    /** Shares each slot's figure among the uses by weight. A slot with {@code telling} or more is never pooled. */
    private void follow(List<Traffic.Request> sample, ToDoubleFunction<Traffic.Request> weight, double telling) {
        int[] uses = new int[Slots.COUNT];
        sample.forEach(use -> uses[use.slot()]++);
        int[] pools = IntStream.range(0, Slots.COUNT)
                .map(slot -> uses[slot] >= ENOUGH_USES || before[slot] >= telling
                        ? slot
                        : Slots.COUNT + 1 + loads.owners[slot])
                .toArray();
        double[] totals = new double[Slots.COUNT + 1 + loads.masters.size()];
        double[] sampled = new double[totals.length];
        double[] weights = sample.stream().mapToDouble(weight).toArray();
        for (int i = 0; i < weights.length; i++) {
            sampled[pools[sample.get(i).slot()]] += weights[i];
        }
        for (int slot = 0; slot < Slots.COUNT; slot++) {
            if (sampled[pools[slot]] > 0) {
                totals[pools[slot]] += before[slot];
                before[slot] = 0;
                after[slot] = 0;
            }
        }
        for (int i = 0; i < weights.length; i++) {
            Traffic.Request use = sample.get(i);
            int pool = pools[use.slot()];
            add(use.id().key(), use.slot(), sampled[pool] > 0 ? weights[i] * totals[pool] / sampled[pool] : 0);
        }
    }

    private void add(KeyName key, int slot, double amount) {
        Renames.Renamed renamed = key.isAbbreviation() ? null : renames.apply(key);
        anyRenamed |= renamed != null;
        before[slot] += amount;
        after[renamed == null ? slot : renamed.name().slot()] += amount;
    }

    /** Whether any sampled request was for a key that gets a new name. */
    boolean anyRenamed() {
        return anyRenamed;
    }
}
