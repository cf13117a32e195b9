package dev.rkshard.write.split;

import java.time.Duration;

/**
 * How a split treats the cluster.
 *
 * @param settle the longest that the application takes between its write to the source and its write to the piece
 * @param retryFor how long to wait for a failover or a slot migration
 */
public record SplitSettings(double maxLoadPercent, Duration settle, Duration retryFor) {}
