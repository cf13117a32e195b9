package dev.rkshard.heat.monitor;

/**
 * From counts in a sample to rates.
 *
 * @param sampledShare the part of the traffic in that time that the sample holds
 * @param doubt by what part every rate may be too low, because the sample holds too much of a batch
 * @param shareOfWindow the part of the window that this time is
 */
record SampleScale(double seconds, double sampledShare, double doubt, double shareOfWindow) {
    /** The requests a second that each sampled one stands for. */
    double perSec() {
        return 1 / (seconds * sampledShare);
    }
}
