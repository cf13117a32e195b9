package dev.rkshard.model.survey;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Nameless;
import dev.rkshard.model.keys.KeyPattern;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One shard's part of a pattern.
 *
 * @param pattern null for all that are too light to be listed
 * @param noTtlBytes in keys that never expire
 */
public record ShardPattern(
        @Nameless String shard,
        @Nullable KeyPattern pattern,
        long keys,
        long bytes,
        @Nullable Long noTtlBytes) {

    public ShardPattern plus(ShardPattern other) {
        return new ShardPattern(
                shard,
                Objects.equals(pattern, other.pattern) ? pattern : null,
                keys + other.keys,
                bytes + other.bytes,
                noTtlBytes == null && other.noTtlBytes == null
                        ? null
                        : requireNonNullElse(noTtlBytes, 0L) + requireNonNullElse(other.noTtlBytes, 0L));
    }

    public ShardPattern named(KeyPattern name) {
        return new ShardPattern(shard, name, keys, bytes, noTtlBytes);
    }
}
