package dev.rkshard.model.survey;

import dev.rkshard.base.Nameless;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;

/**
 * Keys that differ only inside a second pair of braces, and so share a slot: the largest such family of a pattern.
 *
 * @param keys at least this many
 */
public record TagFamily(
        KeyPattern pattern,
        KeyName example,
        int slot,
        @Nameless String shard,
        long keys) {}
