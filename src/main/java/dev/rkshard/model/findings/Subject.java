package dev.rkshard.model.findings;

import dev.rkshard.base.Nameless;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.Name;
import dev.rkshard.model.keys.Text;
import org.jspecify.annotations.Nullable;

/**
 * What a finding is about.
 *
 * @param text a name, a slot's number, a node or a command
 * @param pattern the family of a key
 */
public record Subject(
        Kind kind,
        Text text,
        @Nameless @Nullable String shard,
        @Nullable KeyPattern pattern) {
    /** What a subject names. */
    public enum Kind {
        KEY,
        TAG,
        SLOT,
        SHARD,
        PATTERN,
        CHANNEL,
        COMMAND,
        SCRIPT
    }

    /** The name that it is, or null for a slot, node or command. */
    public @Nullable Name name() {
        return text.name();
    }

    /** As people write it: a tag in its braces. */
    public Text shown() {
        return kind == Kind.TAG ? Text.of("{", text, "}") : text;
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
