package dev.rkshard.model.limits;

import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.StreamGroups;

/** The ways in which a stream's groups go wrong, in the order in which they are safe to mend. */
public enum Neglect {
    PENDING(Limit.MAX_PENDING_ENTRIES, 0.01),
    LAG(Limit.MAX_GROUP_LAG, 0.1),
    CONSUMERS(Limit.MAX_IDLE_CONSUMERS, 0.1);

    /** How much of one kind a pattern has, in the streams that have {@link #counts enough to count}. */
    public record Total(Neglect kind, long streams, long amount) {
        public Total plus(Total other) {
            return new Total(kind, streams + other.streams, amount + other.amount);
        }
    }

    private final Limit limit;
    private final double leastShare;

    Neglect(Limit limit, double leastShare) {
        this.limit = limit;
        this.leastShare = leastShare;
    }

    public Limit limit() {
        return limit;
    }

    /** In entries or consumers; 0 for a key whose groups are unknown. */
    public long amount(KeySize size) {
        StreamGroups groups = size.groups();
        return groups == null
                ? 0
                : switch (this) {
                    case PENDING -> groups.stuckPending();
                    case LAG -> groups.behind();
                    case CONSUMERS -> groups.deadConsumers();
                };
    }

    /** Whether it adds to its pattern's total. A little in each of many streams is only work in progress. */
    public boolean counts(KeySize size, Limits limits) {
        return amount(size) >= leastShare * limits.get(limit);
    }

    public boolean isOver(KeySize size, Limits limits) {
        return amount(size) > limits.get(limit);
    }
}
