package dev.rkshard.rules.streams;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.StreamGroup;
import dev.rkshard.model.keys.StreamGroups;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.limits.Neglect;
import java.time.Duration;
import java.util.Comparator;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The evidence of a stream's {@link Neglect}, in words. */
final class StreamFacts {
    private StreamFacts() {}

    static String amount(Neglect kind, long amount) {
        return Units.count(amount)
                + switch (kind) {
                    case PENDING -> " pending entries that are not being acknowledged";
                    case LAG -> " entries that a group has not read";
                    case CONSUMERS -> " consumers or groups that look dead";
                };
    }

    /** What follows the stream's name. */
    static Text of(Neglect kind, KeySize size) {
        StreamGroups groups = requireNonNull(size.groups());
        long entries = requireNonNullElse(size.elements(), 0L);
        String memory =
                " Its groups take about " + Units.bytes(groups.bytes()) + " of its " + Units.bytes(size.bytes()) + ".";
        return switch (kind) {
            case PENDING -> pending(groups, entries).plus(memory);
            case LAG -> lag(groups, entries);
            case CONSUMERS -> consumers(groups).plus(memory);
        };
    }

    private static Text pending(StreamGroups groups, long entries) {
        Text words = Text.of(" has " + amount(Neglect.PENDING, groups.stuckPending()));
        StreamGroup group = worst(groups, one -> one.stuck(entries));
        if (group == null) {
            return words.plus(".");
        }
        long stuck = group.stuck(entries);
        return words.plus(
                        stuck < groups.stuckPending() ? ", " + Units.count(stuck) + " of them" : ",",
                        " in group ",
                        group.name())
                .plus(
                        group.consumers() == 1 && group.topConsumer() != null
                                ? Text.of(" (consumer ", group.topConsumer(), ").")
                                : ".")
                .plusIf(
                        group.pending() > entries,
                        " Only " + Units.count(entries) + " entries are left in the stream.");
    }

    private static Text lag(StreamGroups groups, long entries) {
        StreamGroup group = worst(groups, one -> one.behind(entries));
        String share = Units.count(groups.behind()) + " of its " + Units.count(entries) + " entries";
        if (group == null) {
            return Text.of(" has a group that has not read " + share + ".");
        }
        long others = groups.worst().stream()
                        .filter(one -> 2 * one.behind(entries) > groups.behind())
                        .count()
                - 1;
        Long idle = group.idleSeconds();
        return Text.of(" has a lagging group: ", group.name(), " has not read " + share)
                .plusIf(group.consumers() == 0, ", and has no consumer")
                .plus(
                        idle != null && group.isDeserted()
                                ? ", and none of its consumers has been seen for "
                                        + Units.duration(Duration.ofSeconds(idle)) + "."
                                : ".")
                .plusIf(others > 0, " Other groups lag too.");
    }

    private static Text consumers(StreamGroups groups) {
        StreamGroup group = worst(groups, StreamGroup::consumers);
        Text count = groups.consumers() == null
                ? Text.of(Units.count(groups.count(), "group"))
                : Text.of(Units.count(groups.consumers(), "consumer") + " in ")
                        .plus(
                                groups.count() == 1 && group != null
                                        ? Text.of("group ", group.name())
                                        : Units.count(groups.count(), "group"));
        return Text.of(
                " has ",
                count,
                ". " + Units.count(groups.deadConsumers()) + " look dead: they are idle for "
                        + Units.duration(StreamGroup.IDLE) + ", or more than "
                        + (groups.connections() == null
                                ? "a server allows connections by default."
                                : "the node's " + Units.count(groups.connections(), "connection") + " can serve."));
    }

    private static @Nullable StreamGroup worst(StreamGroups groups, ToLongFunction<StreamGroup> amount) {
        return groups.worst().stream()
                .filter(group -> amount.applyAsLong(group) > 0)
                .max(Comparator.comparingLong(amount))
                .orElse(null);
    }
}
