package dev.rkshard.write.slots;

import java.nio.file.Path;
import java.time.Duration;

/**
 * How to move slots.
 *
 * @param maxKeyBytes the largest key that MIGRATE may take
 * @param retryFor how long to wait for a failover, or for anything else that may pass
 * @param allowEviction whether a target that evicts any key may be filled past its maxmemory
 * @param discardTargetCopies whether the source's copy wins where a failover left a key on both masters
 * @param keepDoubtfulKeys whether the user has checked the keys that a broken MIGRATE may have brought back
 * @param journal where to keep what the next run must know
 */
public record MoveSettings(
        double maxLoadPercent,
        long maxKeyBytes,
        Duration retryFor,
        boolean allowEviction,
        boolean discardTargetCopies,
        boolean keepDoubtfulKeys,
        Path journal) {}
