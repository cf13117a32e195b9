package dev.rkshard.model.limits;

import dev.rkshard.model.keys.KeyFilter;
import dev.rkshard.model.keys.KeyName;
import org.jspecify.annotations.Nullable;

/**
 * What the keys of one pattern may use. Null is "no limit".
 *
 * @param maxBytes for all its keys together
 * @param maxKeyBytes for each key
 * @param maxElements for each key
 */
public record Budget(
        KeyFilter pattern,
        @Nullable Long maxBytes,
        @Nullable Long maxKeyBytes,
        @Nullable Long maxElements,
        boolean requireTtl) {
    /**
     * What a scan found under a budget's pattern. Null is "not measured".
     *
     * @param largestKey the key with the most bytes
     * @param longestKey the key with the most elements, of those that could be over the limit
     */
    public record Usage(
            Budget budget,
            long keys,
            @Nullable Long bytes,
            long keysOverBytes,
            @Nullable KeyName largestKey,
            @Nullable Long largestKeyBytes,
            long keysOverElements,
            @Nullable KeyName longestKey,
            @Nullable Long longestKeyElements,
            @Nullable Long keysWithoutTtl,
            @Nullable KeyName keyWithoutTtl,
            long unmeasuredKeys) {}
}
