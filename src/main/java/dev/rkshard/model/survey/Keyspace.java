package dev.rkshard.model.survey;

import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.limits.Budget;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The keys, seen from every side. Each list comes heaviest first, except {@code slots}, which is in order.
 *
 * @param slots every slot with keys or traffic
 * @param bigKeys the largest keys, and the worst of each pattern that has keys over a limit
 * @param unlistedPatterns how many patterns were too light for {@code patterns}
 */
public record Keyspace(
        List<KeyStats> bigKeys,
        List<KeyStats> hotKeys,
        List<TagStats> tags,
        List<PatternStats> patterns,
        long unlistedPatterns,
        List<TagFamily> tagFamilies,
        List<Budget.Usage> budgets,
        List<SlotStats> slots) {
    public Keyspace withKeys(List<KeyStats> big, List<KeyStats> hot) {
        return new Keyspace(big, hot, tags, patterns, unlistedPatterns, tagFamilies, budgets, slots);
    }

    /** Null unless it is one of the hottest or biggest. */
    public @Nullable KeyStats key(KeyId id) {
        return Stream.concat(hotKeys.stream(), bigKeys.stream())
                .filter(key -> key.db() == id.db() && key.key().equals(id.key()))
                .findFirst()
                .orElse(null);
    }
}
