package dev.rkshard.base;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;

/** Makes untrusted text, such as a server's error, safe to print. */
public final class Printable {
    private Printable() {}

    /** Writes the bytes of each unsafe character as {@code \xhh}. Backslashes stay as they are. */
    public static String of(String text) {
        StringBuilder safe = new StringBuilder();
        text.codePoints().forEach(point -> {
            String character = Character.toString(point);
            safe.append(is(point) ? character : HexFormat.of().withPrefix("\\x").formatHex(character.getBytes(UTF_8)));
        });
        return safe.toString();
    }

    public static boolean is(int codePoint) {
        int type = Character.getType(codePoint);
        // Format characters are invisible, and some reorder the text around them.
        return type != Character.CONTROL
                && type != Character.FORMAT
                && type != Character.LINE_SEPARATOR
                && type != Character.PARAGRAPH_SEPARATOR;
    }
}
