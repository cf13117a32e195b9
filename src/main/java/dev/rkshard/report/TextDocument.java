package dev.rkshard.report;

import dev.rkshard.base.Printable;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jline.utils.WCWidth;

/** Text for a terminal of 100 columns. Whatever it is given is made printable, so no name can act on the terminal. */
public final class TextDocument extends Document {
    public static final int WIDTH = 100;

    private static final Pattern SHELL_WORD = Pattern.compile("(?:'[^']*+'|\\\\.|[^\\s'])++");
    private static final int ROOM_FOR_A_VALUE = 24;

    private final boolean colour;

    public TextDocument(boolean colour) {
        this.colour = colour;
    }

    @Override
    public Document title(String label, String words) {
        return item(Style.BOLD, label, words);
    }

    @Override
    public Document blank() {
        text.append('\n');
        return this;
    }

    @Override
    public Document heading(String title) {
        return blank().line(Style.BOLD, title);
    }

    @Override
    public Document line(Style style, String line) {
        text.append(paint(style, Printable.of(line).stripTrailing())).append('\n');
        return this;
    }

    @Override
    public Document item(Style labelStyle, String label, String words) {
        String lead = paint(labelStyle, Printable.of(label));
        for (String line : wrap(Printable.of(words), WIDTH - width(label))) {
            text.append(lead).append(line).append('\n');
            lead = " ".repeat(width(label));
        }
        return this;
    }

    /** Continued with backslashes so that it fits and can still be pasted. */
    @Override
    public Document command(int indent, String command) {
        StringBuilder line = new StringBuilder(" ".repeat(indent));
        boolean empty = true;
        for (Matcher words = SHELL_WORD.matcher(command); words.find(); empty = false) {
            String word = words.group();
            if (!empty && width(line + word) + (word.startsWith("--") ? ROOM_FOR_A_VALUE : 3) > WIDTH) {
                line(Style.CYAN, line + " \\");
                line = new StringBuilder(" ".repeat(indent + 2));
            } else if (!empty) {
                line.append(' ');
            }
            // The shell joins the parts of a word across a backslash, if no space comes between them.
            while (width(line + word) + 2 > WIDTH && word.matches("[^']*|'[^']*'")) {
                String quote = word.startsWith("'") ? "'" : "";
                String head = head(word, WIDTH - width(line.toString()) - 4);
                line(Style.CYAN, line + head + quote + "\\");
                word = quote + word.substring(head.length());
                line = new StringBuilder();
            }
            line.append(word);
        }
        return line(Style.CYAN, line.toString());
    }

    @Override
    public Document code(List<String> lines) {
        lines.forEach(line -> line(Style.PLAIN, "  " + line));
        return this;
    }

    @Override
    public Document table(Table table) {
        List<String> lines = table.lines(WIDTH);
        for (int i = 0; i < lines.size(); i++) {
            line(i == 0 ? Style.DIM : Style.PLAIN, lines.get(i));
        }
        return this;
    }

    /** The columns that the text takes: two for a Chinese character. */
    public static int width(String text) {
        return text.codePoints().map(TextDocument::width).sum();
    }

    private static int width(int codePoint) {
        return codePoint < 0x300 ? 1 : Math.max(0, WCWidth.wcwidth(codePoint));
    }

    /** The longest start of the text that fits. */
    static String head(String text, int columns) {
        int end = 0;
        for (int used = 0;
                end < text.length() && used + width(text.codePointAt(end)) <= columns;
                end = text.offsetByCodePoints(end, 1)) {
            used += width(text.codePointAt(end));
        }
        return text.substring(0, end);
    }

    private static List<String> wrap(String words, int columns) {
        List<String> lines = new ArrayList<>();
        int start = 0;
        do {
            String line = head(words.substring(start, Math.min(words.length(), start + 8 * columns)), columns);
            int end = start + line.length();
            int space = end == words.length() || words.charAt(end) == ' ' ? line.length() : line.lastIndexOf(' ');
            lines.add(space > 0 ? line.substring(0, space) : line);
            start += space > 0 ? space + 1 : Math.max(1, line.length());
        } while (start < words.length());
        return lines;
    }

    private String paint(Style style, String plain) {
        return colour ? style.paint(plain) : plain;
    }
}
