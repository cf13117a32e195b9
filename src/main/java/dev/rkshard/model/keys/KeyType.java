package dev.rkshard.model.keys;

import dev.rkshard.base.Nameless;

/** A type as TYPE names it. Modules add their own, so the set is open. */
public record KeyType(@Nameless String name) {
    public static final KeyType STRING = new KeyType("string");
    public static final KeyType LIST = new KeyType("list");
    public static final KeyType SET = new KeyType("set");
    public static final KeyType ZSET = new KeyType("zset");
    public static final KeyType HASH = new KeyType("hash");
    public static final KeyType STREAM = new KeyType("stream");

    /** Whether its members can be routed to pieces by name. */
    public boolean isSplittable() {
        return equals(HASH) || equals(SET) || equals(ZSET);
    }

    /** What its length counts. */
    public String elementNoun() {
        return switch (name) {
            case "string" -> "bytes";
            case "hash" -> "fields";
            case "set", "zset" -> "members";
            case "list" -> "items";
            case "stream" -> "entries";
            default -> "elements";
        };
    }

    @Override
    public String toString() {
        return name;
    }
}
