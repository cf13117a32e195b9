package dev.rkshard.model.keys;

import java.util.function.Predicate;

/** Keys as a user picks them: by a glob such as {@code session:*}, or a report's template such as {@code session:<id>}. */
public record KeyFilter(String text) implements Name {
    public Predicate<KeyName> matcher() {
        if (!KeyPattern.PART.matcher(text).find()) {
            return Glob.parse(text)::matches;
        }
        KeyPattern template = KeyPattern.parse(text);
        return key -> template.capture(key) != null;
    }

    @Override
    public String toString() {
        return text;
    }
}
