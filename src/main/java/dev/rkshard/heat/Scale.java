package dev.rkshard.heat;

/**
 * From counts in a sample to rates.
 *
 * @param sampledShare the part of the traffic in that time that the sample holds
 */
record Scale(double seconds, double sampledShare) {
    /** The requests a second that each sampled one stands for. */
    double perSec() {
        return 1 / (seconds * sampledShare);
    }
}
