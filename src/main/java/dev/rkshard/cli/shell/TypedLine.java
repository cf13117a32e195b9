package dev.rkshard.cli.shell;

import dev.rkshard.base.Failure;
import java.util.ArrayList;
import java.util.List;

/**
 * A command line, split into words. Quotes count only at the start of a word and a backslash only before a space, quote
 * or line end, so that a key name can be typed as a report shows it, and a command as a report quotes it.
 *
 * @param openQuote the quote that the text ends inside, or 0
 * @param continued whether the text ends in a backslash, and so goes on in the next line
 */
record TypedLine(List<Word> words, char openQuote, boolean continued) {
    /** One word, and where it stands in the text. */
    record Word(String text, int start, int end) {}

    private static final String ESCAPABLE = " '\"";

    static TypedLine split(String line) {
        return new Splitter(line).split();
    }

    /** The arguments to run: none for a comment, and without the "rkshard" that a pasted command starts with. */
    List<String> arguments() {
        if (openQuote != 0) {
            throw Failure.usage(
                    "A " + openQuote + " is never closed. For one that starts a key name, write \\" + openQuote + ".");
        }
        List<String> texts = words.stream().map(Word::text).toList();
        return !texts.isEmpty() && texts.get(0).equals("rkshard") ? texts.subList(1, texts.size()) : texts;
    }

    /** Writes a word so that it is read back as it is, inside this quote or, for 0, outside any. */
    static String escape(String word, char quote) {
        return switch (quote) {
            case '\'' -> word.replace("'", "'\\''");
            case '"' -> word.replace("\"", "\\\"");
            default -> word.replaceAll("[" + ESCAPABLE + "]", "\\\\$0");
        };
    }

    private static final class Splitter {
        private final String line;
        private int at;
        private char quote;
        private boolean continued;

        Splitter(String line) {
            this.line = line;
        }

        TypedLine split() {
            List<Word> words = new ArrayList<>();
            while (at < line.length()) {
                if (isSpace(line.charAt(at))) {
                    at++;
                } else if (words.isEmpty() && line.charAt(at) == '#') {
                    break;
                } else if (!skipContinuation()) {
                    words.add(word());
                }
            }
            return new TypedLine(words, quote, continued);
        }

        private static boolean isSpace(char next) {
            return next == ' ' || next == '\t' || next == '\n';
        }

        private boolean skipContinuation() {
            if (line.charAt(at) != '\\' || (at + 1 < line.length() && line.charAt(at + 1) != '\n')) {
                return false;
            }
            continued = at + 1 == line.length();
            at = Math.min(line.length(), at + 2);
            return true;
        }

        private Word word() {
            int start = at;
            StringBuilder text = new StringBuilder();
            boolean quotesCount = true;
            while (at < line.length() && (quote != 0 || !isSpace(line.charAt(at)))) {
                if (quote == 0 && skipContinuation()) {
                    continue;
                }
                char next = line.charAt(at++);
                char following = at < line.length() ? line.charAt(at) : 0;
                if (quote != 0 && next == quote) {
                    quote = 0;
                } else if (quote == 0 && quotesCount && (next == '\'' || next == '"')) {
                    quote = next;
                } else if (quote != '\'' && next == '\\' && following == '\\') {
                    // The pair is a key name's own way to write a backslash.
                    text.append("\\\\");
                    at++;
                } else if (next == '\\'
                        && (quote == 0 ? ESCAPABLE.indexOf(following) >= 0 : quote == '"' && following == '"')) {
                    text.append(following);
                    at++;
                } else {
                    text.append(next);
                    quotesCount = quote != 0 || (next == '=' && line.startsWith("--", start));
                }
            }
            return new Word(text.toString(), start, at);
        }
    }
}
