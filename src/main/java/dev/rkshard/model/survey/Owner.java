package dev.rkshard.model.survey;

import dev.rkshard.base.Nameless;
import dev.rkshard.model.keys.HashTag;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.Text;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A library, or one queue or map of it, with what the report lists of its keys. Nobody but the library may rename, split,
 * trim or expire them.
 *
 * @param unit such as "queue"; null, as {@code name} is, for keys that belong to the library as a whole
 * @param sure false if the keys only look like the library's
 * @param custom whether the words come from the user's config, and so may hold names
 * @param needsTag whether the library uses keys of one tag together
 * @param cure for keys that have grown too big
 * @param loadCure for keys that take too much traffic
 * @param patterns those whose example is this unit's; they may hold keys of the library's other units too
 * @param tags likewise
 */
public record Owner(
        @Nameless String library,
        @Nameless @Nullable String unit,
        @Nullable KeyName name,
        boolean sure,
        boolean custom,
        boolean needsTag,
        @Nameless String cure,
        @Nameless @Nullable String loadCure,
        KeyName example,
        List<Key> keys,
        List<KeyPattern> patterns,
        List<HashTag> tags) {

    /** One of the biggest or hottest keys, with its cure if that is not the library's. */
    public record Key(
            KeyName key, int db, @Nameless @Nullable String cure) {
        boolean is(KeyId id) {
            return db == id.db() && key.equals(id.key());
        }
    }

    /** For example "the BullMQ queue bull:{mail}", "Sidekiq" or "what looks like Spring Cache". */
    public Text phrase() {
        return Text.of(
                sure ? "" : "what looks like ",
                name == null ? library : Text.of("the " + library + " " + unit + " ", name));
    }

    /** The same for one of its patterns, which may hold other queues of the library too. */
    public Text phrase(KeyPattern pattern) {
        return name != null
                        && pattern.literals().stream()
                                .noneMatch(literal -> literal.chars().contains(name.chars()))
                ? Text.of(sure ? "" : "what looks like ", library)
                : phrase();
    }

    /** Why this key of it must keep its name, and what to do instead. */
    public String warning(KeyId key) {
        return key.key().abbreviated() + " belongs to " + phrase() + ". " + (sure ? "The" : "If that is so, the")
                + " library finds its keys by their names, so it would lose whatever moves to another. Instead: "
                + cure(key);
    }

    public boolean owns(KeyId id) {
        return keys.stream().anyMatch(key -> key.is(id));
    }

    /** What to do if this key has grown too big. */
    public String cure(KeyId id) {
        return keys.stream()
                .filter(key -> key.is(id))
                .flatMap(key -> Stream.ofNullable(key.cure))
                .findFirst()
                .orElse(cure);
    }

    /** Without what the user wrote, for redaction. */
    public Owner anonymous() {
        return !custom
                ? this
                : new Owner(
                        unit == null ? "a custom library" : "custom",
                        unit == null ? null : "unit",
                        name,
                        sure,
                        true,
                        needsTag,
                        "Its cure is in the config file.",
                        null,
                        example,
                        keys.stream().map(key -> new Key(key.key, key.db, null)).toList(),
                        patterns,
                        tags);
    }
}
