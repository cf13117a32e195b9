package dev.rkshard.model.limits;

import dev.rkshard.base.Units;
import dev.rkshard.model.keys.KeySize;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * How many pieces a key needs so that each stays within the limits after growth.
 *
 * @param pieces a power of two from {@link #MINIMUM} up, so that it can double later
 * @param demands what each known dimension needs, the greatest first
 */
public record PieceCount(int pieces, double growth, List<Demand> demands) {
    public static final int MINIMUM = 16;
    private static final int MAXIMUM = 1 << 30;

    /** One dimension: {@code amount} now, against {@code limit} for each piece. */
    public record Demand(String unit, double amount, double limit) {
        String describe(double growth) {
            Function<Double, String> show = unit.equals("bytes") ? Units::bytes : Units::count;
            return show.apply(amount) + (unit.equals("bytes") ? "" : " " + unit) + " x " + Units.decimal(growth)
                    + " growth / " + show.apply(limit) + " = " + Units.decimal(amount * growth / limit);
        }
    }

    public static PieceCount of(KeySize size, @Nullable Double opsPerSec, Limits limits) {
        List<Demand> demands = new ArrayList<>();
        if (size.leastLength() > 0 && size.type() != null && Double.isFinite(limits.maxElements(size.type()))) {
            demands.add(new Demand(
                    size.type().elementNoun(), (double) size.leastLength(), limits.maxElements(size.type())));
        }
        if (size.bytes() != null) {
            demands.add(new Demand("bytes", size.bytes().doubleValue(), limits.get(Limit.MAX_KEY_BYTES)));
        }
        if (opsPerSec != null && opsPerSec > 0) {
            demands.add(new Demand("requests/s", opsPerSec, limits.get(Limit.MAX_KEY_OPS)));
        }
        demands.sort(Comparator.comparingDouble(demand -> -demand.amount() / demand.limit()));
        double growth = limits.get(Limit.GROWTH);
        double needed = demands.isEmpty()
                ? 0
                : demands.get(0).amount() * growth / demands.get(0).limit();
        int pieces = MINIMUM;
        while (pieces < needed && pieces < MAXIMUM) {
            pieces *= 2;
        }
        return new PieceCount(pieces, growth, List.copyOf(demands));
    }

    /** False if one key would stay within every limit, even after growth. */
    public boolean isNeeded() {
        return demands.stream().anyMatch(demand -> demand.amount() * growth > demand.limit());
    }

    /** One line of arithmetic for each dimension, the deciding one first. */
    public List<String> workings() {
        return demands.stream().map(demand -> demand.describe(growth)).toList();
    }

    /** For example "200,000 fields x 2 growth / 5,000 = 80, so 128". */
    public String arithmetic() {
        return (demands.isEmpty() ? "nothing measured" : workings().get(0)) + ", so " + pieces
                + (pieces == MINIMUM ? " as the minimum" : " as the next power of two");
    }
}
