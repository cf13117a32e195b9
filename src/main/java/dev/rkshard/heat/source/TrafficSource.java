package dev.rkshard.heat.source;

import dev.rkshard.model.traffic.Heat;

/**
 * One way to learn of a node's traffic, through one window. A source that throws a {@code NodeFailure} is left out of
 * the rest of the window, and the report gives its message as the reason.
 */
public interface TrafficSource extends AutoCloseable {
    Heat.Kind kind();

    /** Comes before the window's first INFO, so what it sends is not taken for the node's traffic. */
    default void begin() {}

    /** Takes its turn at the start of a period, which it must not outlast. Returns the period's length, or a shorter one. */
    default double during(double seconds) {
        return seconds;
    }

    /** What it has sent during the window so far, which is taken off INFO's counters. */
    default OwnLoad ownLoad() {
        return OwnLoad.NONE;
    }

    default void periodEnded(InfoDelta period) {}

    /** Comes after the window's last INFO. */
    default void end() {}

    /** Adds its figures, and that it was used or why it was not. It may be asked more than once. */
    void addTo(NodeTraffic node);

    /** Comes however the window ends. */
    @Override
    default void close() {}
}
