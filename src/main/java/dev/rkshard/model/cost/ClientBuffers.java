package dev.rkshard.model.cost;

import dev.rkshard.base.Units;
import dev.rkshard.model.traffic.Client;

/**
 * What one node holds for one group of clients.
 *
 * @param largestId the CLIENT LIST id of the connection that holds most
 * @param holds what fills that one
 */
public record ClientBuffers(
        Client client, long connections, long bytes, long largestId, long largestBytes, Content holds) {
    /** An ordinary connection has a buffer of 16 KiB for requests, which may double, and another for replies. */
    public static final long ORDINARY_BYTES = 128 * Units.KIB;

    /** What waits in a connection's buffers. */
    public enum Content {
        REPLIES,
        MESSAGES,
        MONITOR,
        REQUESTS,
        TRANSACTION,
        /** No more than any connection has. */
        LITTLE
    }

    public ClientBuffers plus(ClientBuffers other) {
        ClientBuffers larger = largestBytes >= other.largestBytes ? this : other;
        return new ClientBuffers(
                client,
                connections + other.connections,
                bytes + other.bytes,
                larger.largestId,
                larger.largestBytes,
                larger.holds);
    }
}
