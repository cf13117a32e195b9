package dev.rkshard.model.cost;

import dev.rkshard.model.traffic.Client;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One group of clients, on all nodes together.
 *
 * @param connections null where CLIENT LIST was not read
 * @param connectsPerSec new connections
 * @param bufferBytes what the servers hold for them
 */
public record ClientStats(
        Client client,
        @Nullable Long connections,
        @Nullable Double connectsPerSec,
        @Nullable Double opsPerSec,
        @Nullable Double cpuPercent,
        @Nullable Long bufferBytes) {
    public ClientStats plus(ClientStats other) {
        return new ClientStats(
                client,
                sum(connections, other.connections, Long::sum),
                sum(connectsPerSec, other.connectsPerSec, Double::sum),
                sum(opsPerSec, other.opsPerSec, Double::sum),
                sum(cpuPercent, other.cpuPercent, Double::sum),
                sum(bufferBytes, other.bufferBytes, Long::sum));
    }

    /** Of the nodes that tell. */
    private static <T> @Nullable T sum(@Nullable T a, @Nullable T b, BinaryOperator<T> add) {
        return a == null ? b : b == null ? a : add.apply(a, b);
    }
}
