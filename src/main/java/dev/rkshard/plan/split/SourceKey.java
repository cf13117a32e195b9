package dev.rkshard.plan.split;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.KeyType;
import org.jspecify.annotations.Nullable;

/**
 * A key that is to be split, as measured.
 *
 * @param opsPerSec null if its traffic is unknown
 * @param cpuPercent what its master is charged for it; null if unknown
 */
public record SourceKey(
        KeyName key,
        KeyType type,
        KeySize size,
        @Nullable Double opsPerSec,
        @Nullable Double cpuPercent) {}
