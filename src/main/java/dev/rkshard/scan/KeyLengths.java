package dev.rkshard.scan;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Units;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.model.limits.Budget;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Asks for lengths, which touches a key, and so only of those that could be over a limit. */
record KeyLengths(
        ScannedNode node,
        Limits limits,
        Function<KeyName, List<Budget>> budgets,
        TouchBudget touches,
        @Nullable Replicas replicas) {
    /** Even on a server where asking touches the key, one this large is worth it. */
    private static final long NOTABLE_BYTES = Units.MIB;
    /** A string in an allocation of just the limit's size is under the limit, whatever its key adds. */
    private static final int KEY_OVERHEAD = 128;
    /** A collection that is over its length only if its elements are smaller than this is too light to matter. */
    private static final int TELLING_ELEMENT_BYTES = 16;

    /** Adds the lengths that it takes to judge these keys. */
    void addNeeded(List<Measurement> keys) {
        keys.forEach(key -> key.lengthDecides = decides(key));
        add(keys.stream().filter(this::isNeeded).toList(), true);
    }

    /** Adds the others, where that costs the node nothing. A command that it has not yet run would take memory. */
    void addForShow(List<Measurement> keys) {
        if (node.noTouch && !node.info.isFull()) {
            add(keys.stream().filter(key -> key.size.elements() == null).toList(), false);
        }
    }

    private boolean isNeeded(Measurement key) {
        KeyType type = key.size.type();
        if (type == null || key.size.bytes() == null) {
            return true;
        }
        double limit = limits.maxElements(type);
        for (Budget budget : budgets.apply(key.name)) {
            if (budget.maxElements() != null && !type.equals(KeyType.STRING)) {
                limit = Math.min(limit, budget.maxElements().doubleValue());
            }
        }
        long bytes = key.size.bytes();
        return bytes > limit * node.leastBytesPerElement(type, key.encoding)
                || bytes >= Math.min((double) NOTABLE_BYTES, limits.get(Limit.MAX_KEY_BYTES))
                || (!key.size.exact() && type.isSplittable());
    }

    /** Whether its bytes leave open if it is big. */
    boolean decides(Measurement key) {
        KeyType type = key.size.type();
        long valueBytes = key.size.weight() - key.name.length() - KEY_OVERHEAD;
        if (type == null || limits.isSurelyBig(key.size)) {
            return false;
        }
        double perElement = Math.max(
                type.equals(KeyType.STRING) ? 0 : TELLING_ELEMENT_BYTES, node.leastBytesPerElement(type, key.encoding));
        return valueBytes > limits.maxElements(type) * perElement;
    }

    private void add(List<Measurement> keys, boolean essential) {
        List<Measurement> wanted = keys.stream()
                .filter(key -> key.isMeasurable() && ReadCommand.lengthOf(key.size.type()) != null)
                .toList();
        touches.decide(wanted, node);
        List<Measurement> asked = wanted.stream().filter(key -> !key.isSpared()).toList();
        Iterator<Reply> replies = ask(node, asked);
        for (Measurement key : asked) {
            Long length = node.number(key, replies.next(), essential);
            if (length != null) {
                key.setLength(length);
            }
        }
        if (replicas != null) {
            replicas.addLengths(wanted.stream().filter(Measurement::isSpared).toList(), node.db());
        }
    }

    static Iterator<Reply> ask(ScannedNode node, List<Measurement> keys) {
        keys.forEach(key -> node.connection.send(requireNonNull(ReadCommand.lengthOf(key.size.type())), key.name));
        return node.pacer.exchange(keys.size()).iterator();
    }
}
