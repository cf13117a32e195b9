package dev.rkshard.model.keys;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Quotes words for the commands that users paste into a POSIX shell. */
public final class ShellWords {
    private static final Pattern PLAIN = Pattern.compile("[\\w:./,+-][\\w:./,+=@-]*");

    private ShellWords() {}

    public static String quote(String word) {
        return PLAIN.matcher(word).matches() ? word : "'" + word.replace("'", "'\\''") + "'";
    }

    public static String quote(KeyName key) {
        return quoteName(key.toString());
    }

    /** Quotes a key or pattern in its text form, so that it cannot be taken for an option or be re-wrapped. */
    public static String quoteName(String text) {
        String escaped = text.replace(" ", "\\x20").replace("'", "\\x27");
        return quote(escaped.startsWith("-") ? "\\x2d" + escaped.substring(1) : escaped);
    }

    public static String join(List<String> words) {
        return words.stream().map(ShellWords::quote).collect(Collectors.joining(" "));
    }
}
