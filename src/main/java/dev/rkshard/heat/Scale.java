package dev.rkshard.heat;

/**
 * From counts in a sample to rates.
 *
 * @param sampledShare the part of the traffic in that time that the sample holds
 * @param doubt by what part every rate may be too low, because the sample holds too much of a batch
 */
record Scale(double seconds, double sampledShare, double doubt) {
    /** The requests a second that each sampled one stands for. */
    double perSec() {
        return 1 / (seconds * sampledShare);
    }
}
