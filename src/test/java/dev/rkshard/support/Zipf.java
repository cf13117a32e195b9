package dev.rkshard.support;

import java.util.Arrays;

/** Popularity with exponent 1.2 over 100,000 keys, ranked from 0. */
public final class Zipf {
    public static final int KEYS = 100_000;

    private static final double EXPONENT = 1.2;
    private static final double[] CUMULATIVE = cumulative();

    private Zipf() {}

    private static double[] cumulative() {
        double[] sums = new double[KEYS];
        Arrays.setAll(sums, rank -> Math.pow(rank + 1, -EXPONENT) + (rank == 0 ? 0 : sums[rank - 1]));
        return sums;
    }

    /** The rank at this point, from 0 to 1, of the distribution. */
    public static int rankAt(double point) {
        int found = Arrays.binarySearch(CUMULATIVE, point * CUMULATIVE[KEYS - 1]);
        return found < 0 ? ~found : found;
    }

    public static double share(int rank) {
        return Math.pow(rank + 1, -EXPONENT) / CUMULATIVE[KEYS - 1];
    }

    public static String name(int rank) {
        return "item:" + rank;
    }

    public static int rankOf(String name) {
        return Integer.parseInt(name.substring("item:".length()));
    }
}
