package dev.rkshard.model.limits;

import static java.util.Objects.requireNonNull;

import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.KeyType;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The value of every {@link Limit}; those not given take their defaults. */
public record Limits(Map<Limit, Double> values) {
    public static final Limits DEFAULT = new Limits(Map.of());

    public Limits {
        Map<Limit, Double> all = new EnumMap<>(Limit.class);
        for (Limit limit : Limit.values()) {
            Double given = values.get(limit);
            all.put(limit, given != null ? given : limit.parse(limit.defaultText()));
        }
        values = Collections.unmodifiableMap(all);
    }

    public double get(Limit limit) {
        return requireNonNull(values.get(limit));
    }

    /** A percentage limit as a fraction. */
    public double share(Limit limit) {
        return get(limit) / 100;
    }

    public Limits with(Map<Limit, Double> overrides) {
        Map<Limit, Double> all = new EnumMap<>(values);
        all.putAll(overrides);
        return new Limits(all);
    }

    /** The greatest length for this type: infinite for one that has no length limit. */
    public double maxElements(@Nullable KeyType type) {
        return switch (type == null ? "" : type.name()) {
            case "string" -> get(Limit.MAX_STRING_BYTES);
            case "hash" -> get(Limit.MAX_HASH_FIELDS);
            case "set" -> get(Limit.MAX_SET_MEMBERS);
            case "zset" -> get(Limit.MAX_ZSET_MEMBERS);
            case "list" -> get(Limit.MAX_LIST_ITEMS);
            case "stream" -> get(Limit.MAX_STREAM_ENTRIES);
            default -> Double.POSITIVE_INFINITY;
        };
    }

    /** No key with fewer bytes and elements than this can be big. */
    public double lowestSizeLimit() {
        return Stream.of(KeyType.STRING, KeyType.HASH, KeyType.SET, KeyType.ZSET, KeyType.LIST, KeyType.STREAM)
                .mapToDouble(this::maxElements)
                .reduce(get(Limit.MAX_KEY_BYTES), Math::min);
    }

    /** Whether a key is big whatever is unknown of its length. */
    public boolean isSurelyBig(KeySize size) {
        return size.weight() > get(Limit.MAX_KEY_BYTES) || size.sureLength() > maxElements(size.type());
    }

    /** Whether a stream is big, and would not be without its consumer groups. */
    public boolean isBigByGroups(KeySize size) {
        return excess(size) > 1 && excess(size.withBytes(size.weightWithoutGroups(), false)) <= 1;
    }

    public boolean isCritical(KeySize size) {
        return excess(size) >= get(Limit.CRITICAL_FACTOR) && size.weight() >= get(Limit.CRITICAL_KEY_BYTES);
    }

    /** Whether a collection's average element is too big for a whole key, which no split can mend. */
    public boolean hasGiantElements(KeySize size) {
        return !KeyType.STRING.equals(size.type())
                && size.elements() != null
                && size.weightWithoutGroups() > size.elements() * get(Limit.MAX_KEY_BYTES);
    }

    /** How many times its tighter limit a key is: above 1 it is big. */
    public double excess(KeySize size) {
        double byBytes = size.weight() / get(Limit.MAX_KEY_BYTES);
        return Math.max(byBytes, size.leastLength() / maxElements(size.type()));
    }
}
