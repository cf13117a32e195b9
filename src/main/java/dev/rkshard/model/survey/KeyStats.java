package dev.rkshard.model.survey;

import static java.util.Objects.requireNonNull;

import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.model.traffic.Rates;
import org.jspecify.annotations.Nullable;

/**
 * One of the biggest or hottest keys.
 *
 * @param exists false for a key that is asked for but absent; null if that was not checked
 * @param wholeReadsPerSec reads that return the whole value, such as GET and HGETALL
 * @param lfu the LFU counter: a rank, not a rate
 * @param suggestedShards null unless the key is over a limit
 */
public record KeyStats(
        KeyName key,
        int db,
        int slot,
        String shard,
        @Nullable KeyPattern pattern,
        @Nullable Boolean exists,
        KeySize size,
        Rates rates,
        @Nullable Double wholeReadsPerSec,
        @Nullable Integer lfu,
        @Nullable Integer suggestedShards) {
    public KeyId id() {
        return new KeyId(db, key);
    }

    /** What whole reads cost a second, estimated from the key's size. */
    public double readBandwidth() {
        boolean sizedString = KeyType.STRING.equals(size.type()) && size.elements() != null;
        return wholeReadsPerSec == null
                ? 0
                : wholeReadsPerSec
                        * (sizedString ? requireNonNull(size.elements()).longValue() : size.weight());
    }

    public KeyStats withTraffic(Rates newRates, @Nullable Double newWholeReads) {
        return new KeyStats(key, db, slot, shard, pattern, exists, size, newRates, newWholeReads, lfu, suggestedShards);
    }

    public KeyStats withSuggestedShards(@Nullable Integer count) {
        return new KeyStats(key, db, slot, shard, pattern, exists, size, rates, wholeReadsPerSec, lfu, count);
    }
}
