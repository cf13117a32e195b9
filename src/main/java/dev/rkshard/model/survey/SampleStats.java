package dev.rkshard.model.survey;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Nameless;
import dev.rkshard.model.keys.KeyType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a triage saw of one shard.
 *
 * @param keys how many were looked at
 * @param bytesError the 95% sampling error of the shard's bytes
 * @param unexplainedBytes the memory that neither the estimate nor the server's own figures account for
 * @param allBigKeysKnown whether it is proven that no key but the listed ones is over a limit
 * @param unseenBigKeys what the server's histograms show over a length limit, and the sample did not find
 * @param scanCommand reads every key of the shard
 */
public record SampleStats(
        long keys,
        @Nullable Long bytesError,
        @Nullable Long unexplainedBytes,
        boolean allBigKeysKnown,
        List<UnseenKeys> unseenBigKeys,
        @Nameless String scanCommand) {

    /**
     * Keys of one type.
     *
     * @param leastLength of the longest of them
     */
    public record UnseenKeys(KeyType type, long keys, long leastLength) {}

    /** What a cold big key could take, to compare shards by. */
    public long roomForBigKeys() {
        return Math.max(0, requireNonNullElse(unexplainedBytes, 0L));
    }
}
