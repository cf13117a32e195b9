package dev.rkshard.model.survey;

import dev.rkshard.model.keys.Glob;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.SlotSet;
import org.jspecify.annotations.Nullable;

/**
 * The part of the keyspace that was asked for. Shards are recorded as their slots, which outlast a failover.
 *
 * @param match null for every name
 */
public record Scope(@Nullable Glob match, SlotSet slots) {
    public static final Scope ALL = new Scope(null, SlotSet.ALL);

    public boolean includes(KeyName key, int slot) {
        return slots.contains(slot) && (match == null || match.matches(key));
    }

    /** Whether every key of these slots is in scope. */
    public boolean covers(SlotSet others) {
        return match == null && others.minus(slots).isEmpty();
    }
}
