package dev.rkshard.model.survey;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Nameless;
import dev.rkshard.model.keys.Figure;
import dev.rkshard.model.keys.Figures;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.model.traffic.KeyUsage;
import dev.rkshard.model.traffic.Rates;
import org.jspecify.annotations.Nullable;

/**
 * One of the biggest or hottest keys.
 *
 * @param exists false for a key that is asked for but absent; null if that was not checked
 */
public record KeyStats(
        KeyName key,
        int db,
        int slot,
        @Nameless String shard,
        @Nullable KeyPattern pattern,
        @Nullable Boolean exists,
        KeySize size,
        Rates rates,
        Figures figures,
        @Nullable KeyUsage usage) {

    /** A key that a source saw, before its traffic is known. */
    public static KeyStats of(KeySample seen, String shard, @Nullable KeyPattern pattern, @Nullable Boolean exists) {
        return new KeyStats(
                seen.key(),
                seen.db(),
                seen.slot(),
                shard,
                pattern,
                exists,
                seen.size(),
                Rates.UNKNOWN,
                seen.figures(),
                null);
    }

    public KeyId id() {
        return new KeyId(db, key);
    }

    public @Nullable Integer lfu() {
        return figures.count(Figure.LFU);
    }

    /** What whole reads cost a second, estimated from the key's size. */
    public double readBandwidth() {
        boolean sizedString = KeyType.STRING.equals(size.type()) && size.elements() != null;
        return requireNonNullElse(figures.get(Figure.WHOLE_READS_PER_SEC), 0.0)
                * (sizedString ? requireNonNull(size.elements()).longValue() : size.weight());
    }

    public KeyStats with(Rates newRates, Figures newFigures) {
        return new KeyStats(key, db, slot, shard, pattern, exists, size, newRates, newFigures, usage);
    }

    public KeyStats with(@Nullable KeyUsage newUsage) {
        return new KeyStats(key, db, slot, shard, pattern, exists, size, rates, figures, newUsage);
    }
}
