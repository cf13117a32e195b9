package dev.rkshard.redis;

import dev.rkshard.base.Cancellation;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A quick look at how busy a node is, where no heat window has measured that. */
public final class CpuGlance {
    private static final Duration WINDOW = Duration.ofMillis(250);

    private CpuGlance() {}

    /** The share of the main thread; null if the node does not tell. */
    public static @Nullable Double share(NodeConnection connection, Cancellation cancellation) {
        ServerInfo before = ServerInfo.read(connection);
        long start = System.nanoTime();
        cancellation.sleep(WINDOW);
        Double seconds = ServerInfo.read(connection).cpuSecondsSince(before);
        return seconds == null ? null : 1e9 * seconds / (System.nanoTime() - start);
    }
}
