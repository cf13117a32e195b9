package dev.rkshard.tally;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.limits.Budget;
import dev.rkshard.model.limits.Limits;
import java.util.List;
import java.util.Set;

/**
 * What a tally needs to know before the first key.
 *
 * @param top how long the lists of keys and tags are
 * @param busyTags tags to count exactly and list, however light they are
 */
public record TallySettings(Limits limits, List<Budget> budgets, int top, Set<KeyName> busyTags) {
    public static final int DEFAULT_TOP = 50;
    public static final TallySettings DEFAULT = new TallySettings(Limits.DEFAULT, List.of(), DEFAULT_TOP, Set.of());
}
