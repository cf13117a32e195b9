package dev.rkshard.model.limits;

import dev.rkshard.model.keys.Glob;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What the keys of one pattern may use. Null is "no limit".
 *
 * @param pattern a glob such as {@code session:*}, or a template from a report such as {@code session:<id>}
 * @param maxBytes for all its keys together
 * @param maxKeyBytes for each key
 * @param maxElements for each key
 */
public record Budget(
        String pattern,
        @Nullable Long maxBytes,
        @Nullable Long maxKeyBytes,
        @Nullable Long maxElements,
        boolean requireTtl) {
    /**
     * What a scan found under a budget's pattern. Null is "not measured".
     *
     * @param largestKey the key with the most bytes
     * @param longestKey the key with the most elements, of those that could be over the limit
     */
    public record Usage(
            Budget budget,
            long keys,
            @Nullable Long bytes,
            long keysOverBytes,
            @Nullable KeyName largestKey,
            @Nullable Long largestKeyBytes,
            long keysOverElements,
            @Nullable KeyName longestKey,
            @Nullable Long longestKeyElements,
            @Nullable Long keysWithoutTtl,
            @Nullable KeyName keyWithoutTtl,
            long unmeasuredKeys) {}

    public Predicate<KeyName> matcher() {
        return matcher(pattern);
    }

    /** Matches by template if the text has a {@code <part>}, and else by glob. */
    public static Predicate<KeyName> matcher(String pattern) {
        if (!Pattern.compile("<[A-Za-z_][\\w-]*>").matcher(pattern).find()) {
            return Glob.parse(pattern)::matches;
        }
        KeyPattern template = KeyPattern.parse(pattern);
        return key -> template.capture(key) != null;
    }
}
