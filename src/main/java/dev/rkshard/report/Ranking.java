package dev.rkshard.report;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.keys.Figure;
import dev.rkshard.model.keys.Figures;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.traffic.Rates;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Orders rows so that a list that is cut short keeps what stands out in any way. */
public final class Ranking {
    static final double NOTABLE_CPU_PERCENT = 0.5;
    private static final double NOTABLE_PEAK = 2;

    private Ranking() {}

    /** The greatest first. Equals keep their order. */
    public static <T> List<T> by(List<T> items, ToDoubleFunction<T> figure) {
        return items.stream()
                .sorted(Comparator.comparingDouble(figure).reversed())
                .toList();
    }

    /** The first of each list, then the second of each, and so on, with no item twice. */
    public static <T> List<T> inTurns(List<List<T>> lists) {
        return IntStream.range(0, lists.stream().mapToInt(List::size).max().orElse(0))
                .boxed()
                .flatMap(rank ->
                        lists.stream().filter(list -> rank < list.size()).map(list -> list.get(rank)))
                .distinct()
                .toList();
    }

    /** Those that take CPU worth a word, the costliest first. */
    public static <T> List<T> costly(List<T> items, Function<T, Rates> rates) {
        List<T> notable = items.stream()
                .filter(item -> cpu(rates.apply(item)) >= NOTABLE_CPU_PERCENT)
                .toList();
        return by(notable, item -> cpu(rates.apply(item)));
    }

    /** Those that get requests, the busiest first. */
    public static <T> List<T> busy(List<T> items, Function<T, Rates> rates) {
        List<T> used =
                items.stream().filter(item -> rates.apply(item).weight() > 0).toList();
        return by(used, item -> rates.apply(item).weight());
    }

    /** The costly ones, in turns with the order given. */
    public static <T> List<T> withCostly(List<T> items, Function<T, Rates> rates) {
        return inTurns(List.of(costly(items, rates), items));
    }

    /** By cost, in turns with requests, for which a peak counts. */
    public static List<KeyStats> hottest(List<KeyStats> keys) {
        ToDoubleFunction<KeyStats> requests = key ->
                requireNonNullElse(peak(key.rates(), key.figures()), key.rates().weight());
        return withCostly(by(keys, requests), KeyStats::rates);
    }

    /** Null unless it is well above the mean. */
    public static @Nullable Double peak(Rates rates, Figures figures) {
        Double peak = figures.get(Figure.PEAK_OPS_PER_SEC);
        return peak != null && peak > NOTABLE_PEAK * rates.weight() ? peak : null;
    }

    /** For ranking only: unknown CPU weighs nothing. */
    public static double cpu(Rates rates) {
        return requireNonNullElse(rates.cpuPercent(), 0.0);
    }
}
