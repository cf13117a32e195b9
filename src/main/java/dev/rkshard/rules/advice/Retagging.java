package dev.rkshard.rules.advice;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Proposes names whose first tag is narrower. */
public final class Retagging {
    private static final char PART = 0x100;
    /** The text before the tag, the tag, and the rest. */
    private static final Pattern TAGGED = Pattern.compile("([^{]*)\\{([^}]+)}(.*)", Pattern.DOTALL);

    private static final Pattern SECOND_TAG = Pattern.compile(":?\\{([^}]+)}");
    private static final Pattern INNER_ID = Pattern.compile(":?([^:{}]*" + PART + "[^:{}]*)");

    private Retagging() {}

    /** The same pattern with its parts called a, b, c and so on, so that a template can refer to each. */
    static KeyPattern withNamedParts(KeyPattern pattern) {
        return new KeyPattern(
                pattern.literals(),
                IntStream.range(0, pattern.parts().size())
                        .mapToObj(Retagging::partName)
                        .toList());
    }

    /**
     * Moves a second tag, or else the first id after the tag, into the tag: {@code {shop:<a>}:order:<b>} becomes
     * {@code {shop:<a>:<b>}:order}. Null if there is nothing to move.
     */
    public static @Nullable KeyPattern narrower(KeyPattern pattern) {
        String text = pattern.literals().stream()
                .map(literal -> literal.chars())
                .collect(Collectors.joining(String.valueOf(PART)));
        Matcher tagged = TAGGED.matcher(text);
        if (!tagged.matches()) {
            return null;
        }
        String rest = tagged.group(3);
        Matcher inner = SECOND_TAG.matcher(rest);
        if (!inner.find()) {
            inner = INNER_ID.matcher(rest);
            if (!inner.find()) {
                return null;
            }
        }
        String head = tagged.group(1) + "{" + tagged.group(2);
        String between = rest.substring(0, inner.start());
        List<String> names = new ArrayList<>(withNamedParts(pattern).parts());
        int firstMoved = parts(head);
        Collections.rotate(
                names.subList(firstMoved, firstMoved + parts(between) + parts(inner.group(1))), parts(inner.group(1)));
        String moved = head + ":" + inner.group(1) + "}" + between + rest.substring(inner.end());
        return new KeyPattern(
                Arrays.stream(moved.split(String.valueOf(PART), -1))
                        .map(literal -> KeyName.ofChars(literal))
                        .toList(),
                names);
    }

    private static int parts(String text) {
        return (int) text.chars().filter(c -> c == PART).count();
    }

    private static String partName(int index) {
        return index < 26 ? String.valueOf((char) ('a' + index)) : "p" + index;
    }
}
