package dev.rkshard.write.slots;

import dev.rkshard.base.Units;
import dev.rkshard.model.keys.KeyName;
import java.util.List;
import java.util.stream.Collectors;

/** A key and its database. */
record DbKey(int db, KeyName name) {
    private static final int MOST_NAMED = 3;

    static DbKey parse(String stored) {
        String[] words = stored.split(" ", 2);
        return new DbKey(Integer.parseInt(words[0]), KeyName.parse(words[1]));
    }

    String stored() {
        return db + " " + name;
    }

    int slot() {
        return name.slot();
    }

    /** A line for each, with its whole name. One stop can have two lists, which the label tells apart. */
    static List<String> lines(String label, List<DbKey> keys) {
        return keys.stream()
                .map(key -> "  " + label + "  slot " + key.slot() + "  db " + key.db + "  " + key.name)
                .toList();
    }

    /** For a message that follows their {@link #lines}. */
    static String brief(String label, List<DbKey> keys) {
        String named = keys.size() > MOST_NAMED
                ? "listed above as " + label
                : keys.stream().map(key -> key.name.abbreviated().toString()).collect(Collectors.joining(", "));
        return Units.count(keys.size(), "key") + " (" + named + ")";
    }
}
