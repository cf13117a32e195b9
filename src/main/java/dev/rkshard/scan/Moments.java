package dev.rkshard.scan;

/** The running mean and spread of a sample. */
final class Moments {
    private static final double WANTED_ERROR = 0.015;

    long count;
    private double sum;
    private double squares;

    void add(double value) {
        count++;
        sum += value;
        squares += value * value;
    }

    double mean() {
        return sum / Math.max(1, count);
    }

    double deviation() {
        return Math.sqrt(Math.max(0, squares / Math.max(1, count) - mean() * mean()));
    }

    /** Whether the mean's standard error is small enough. */
    boolean isPrecise(long population) {
        return deviation() * Math.sqrt(Math.max(0, 1.0 / count - 1.0 / population)) <= WANTED_ERROR * mean();
    }
}
