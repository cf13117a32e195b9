package dev.rkshard.report;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Breaks a message into lines, but never inside what a reader may paste. That overflows, and the terminal folds it. */
public final class Wrapping {
    private static final String REST_OF_CLAUSE = "(?:(?![.,;)](?: |$))(?:'[^']*+'|.))*+";

    /** A command up to the end of its clause, text in quotes, a server's command, and an option with its value. */
    private static final Pattern PASTED = Pattern.compile(String.join(
            "|",
            "\\b(?:(?<=: |Run |run |with |See |see )rkshard |(?:redis|valkey)-cli |openssl |(?:apt|dnf|brew) install )"
                    + REST_OF_CLAUSE,
            "(?<!\\w)'[^']*+'",
            "\\b[A-Z]{2,}+(?: [A-Z][A-Z-]++)++" + REST_OF_CLAUSE,
            "--[a-z-]++ [^ ]"));

    private Wrapping() {}

    /**
     * The lines, whose concatenation with spaces is the message.
     *
     * @param whole further texts to keep on one line, such as paths with spaces
     */
    public static List<String> lines(String message, int columns, List<String> whole) {
        BitSet kept = new BitSet();
        for (Matcher pasted = PASTED.matcher(message); pasted.find(); ) {
            kept.set(pasted.start(), pasted.end());
        }
        for (String text : whole) {
            for (int at = message.indexOf(text); at >= 0 && !text.isEmpty(); at = message.indexOf(text, at + 1)) {
                kept.set(at, at + text.length());
            }
        }
        List<String> lines = new ArrayList<>();
        int start = 0;
        int lastBreak = 0;
        for (int i = 0; i <= message.length(); i++) {
            if (i == message.length() || (message.charAt(i) == ' ' && !kept.get(i))) {
                if (lastBreak > start && TextDocument.width(message.substring(start, i)) > columns) {
                    lines.add(message.substring(start, lastBreak));
                    start = lastBreak + 1;
                }
                lastBreak = i;
            }
        }
        lines.add(message.substring(start));
        return lines;
    }
}
