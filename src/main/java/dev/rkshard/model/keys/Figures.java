package dev.rkshard.model.keys;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The figures that are known of one key. */
public record Figures(Map<Figure, Double> known) {
    public static final Figures NONE = new Figures(Map.of());
    /** Of a key that was not seen on a shard that was sampled. */
    public static final Figures IDLE = new Figures(Arrays.stream(Figure.values())
            .filter(Figure::isTraffic)
            .collect(Collectors.toMap(figure -> figure, figure -> 0.0)));

    /** Null is "not measured". */
    public @Nullable Double get(Figure figure) {
        return known.get(figure);
    }

    public @Nullable Integer count(Figure figure) {
        Double value = get(figure);
        return value == null ? null : value.intValue();
    }

    public Figures with(Figure figure, @Nullable Number value) {
        Map<Figure, Double> all = new HashMap<>(known);
        all.compute(figure, (unused, old) -> value == null ? null : value.doubleValue());
        return new Figures(Map.copyOf(all));
    }

    /** These, with the newer ones in place of the same. */
    public Figures with(Figures newer) {
        return merged(newer, (old, value) -> value);
    }

    /** Adds the traffic of another node. */
    public Figures plus(Figures other) {
        return merged(other, Double::sum);
    }

    private Figures merged(Figures other, BinaryOperator<Double> both) {
        Map<Figure, Double> all = new HashMap<>(known);
        other.known.forEach((figure, value) -> all.merge(figure, value, both));
        return new Figures(Map.copyOf(all));
    }
}
