package dev.rkshard.model.keys;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The consumer groups of a stream, all together.
 *
 * @param pending null, as {@code consumers} is, if there were too many groups to list
 * @param bytes an estimate of their part of the key's memory
 * @param stuckPending the sum of {@link StreamGroup#stuck}
 * @param behind the most of {@link StreamGroup#behind}
 * @param deadConsumers consumers that are idle, or more than can be connected
 * @param connections the master's, where known
 * @param worst the groups that hold most or are furthest behind
 */
public record StreamGroups(
        long count,
        @Nullable Long pending,
        @Nullable Long consumers,
        long bytes,
        long stuckPending,
        long behind,
        long deadConsumers,
        @Nullable Long connections,
        List<StreamGroup> worst) {
    private static final int MOST_LISTED = 20;

    /** The default of maxclients. */
    private static final long MOST_CONNECTIONS = 10_000;

    /** Adds up any number of groups in bounded memory. */
    public static final class Sum {
        private final long entries;
        private final @Nullable Long connections;
        private final List<StreamGroup> worst = new ArrayList<>();
        private long count;
        private long pending;
        private long consumers;
        private long stuck;
        private long behind;
        private long idle;
        private boolean listed = true;

        public Sum(long entries, @Nullable Long connections) {
            this.entries = entries;
            this.connections = connections;
        }

        public void add(StreamGroup group) {
            count++;
            pending += group.pending();
            consumers += group.consumers();
            stuck += group.stuck(entries);
            behind = Math.max(behind, group.behind(entries));
            idle += requireNonNullElse(group.idleConsumers(), 0L);
            int place = worst.size();
            while (place > 0 && weight(worst.get(place - 1)) < weight(group)) {
                place--;
            }
            worst.add(place, group);
            if (worst.size() > MOST_LISTED) {
                worst.remove(MOST_LISTED);
            }
        }

        private double weight(StreamGroup group) {
            return (double) group.stuck(entries) + group.behind(entries) + group.consumers() + group.pending() / 100.0;
        }

        /** Gives the totals of all groups, of which those added are taken to be typical. */
        public void extendTo(long allGroups, long allPending, long allConsumers) {
            stuck = Math.round((double) stuck / Math.max(1, pending) * allPending);
            count = allGroups;
            pending = allPending;
            consumers = allConsumers;
        }

        /** For groups that could only be counted. */
        public void countOnly(long allGroups) {
            count = allGroups;
            listed = false;
        }

        public StreamGroups finish(long bytes) {
            // Each group needs a reader too.
            long surplus = Math.max(consumers, count) - requireNonNullElse(connections, MOST_CONNECTIONS);
            // Before Redis 7.2, consumers that wait on a quiet stream all look idle.
            boolean mayBeWaiting = connections != null && idle == consumers;
            return new StreamGroups(
                    count,
                    listed ? pending : null,
                    listed ? consumers : null,
                    bytes,
                    stuck,
                    behind,
                    Math.max(surplus, mayBeWaiting ? 0 : idle),
                    connections,
                    List.copyOf(worst));
        }
    }
}
