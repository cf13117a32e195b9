package dev.rkshard.cli.shell;

import java.util.ArrayList;
import java.util.List;
import org.jline.reader.CompletingParsedLine;
import org.jline.reader.EOFError;
import org.jline.reader.ParsedLine;
import org.jline.reader.Parser;

/** Lets JLine see a line as {@link TypedLine} does. */
final class LineParser implements Parser {
    @Override
    public ParsedLine parse(String line, int cursor, ParseContext context) {
        if (context == ParseContext.ACCEPT_LINE && TypedLine.split(line).continued()) {
            throw new EOFError(-1, -1, "The line goes on", "newline");
        }
        TypedLine typed = TypedLine.split(line.substring(0, Math.min(cursor, line.length())));
        List<TypedLine.Word> words = new ArrayList<>(typed.words());
        if (words.isEmpty() || words.get(words.size() - 1).end() < cursor) {
            words.add(new TypedLine.Word("", cursor, cursor));
        }
        return new UpToCursor(
                line,
                cursor,
                words.stream().map(TypedLine.Word::text).toList(),
                words.get(words.size() - 1).start(),
                typed.openQuote());
    }

    /** The words before the cursor, the last of which is the one to complete. */
    private record UpToCursor(String line, int cursor, List<String> words, int wordStart, char quote)
            implements CompletingParsedLine {
        @Override
        public String word() {
            return words.get(wordIndex());
        }

        @Override
        public int wordIndex() {
            return words.size() - 1;
        }

        @Override
        public int wordCursor() {
            return word().length();
        }

        @Override
        public int rawWordCursor() {
            return cursor - wordStart;
        }

        @Override
        public int rawWordLength() {
            return rawWordCursor();
        }

        @Override
        public CharSequence escape(CharSequence candidate, boolean complete) {
            String mark = quote == 0 ? "" : String.valueOf(quote);
            return mark + TypedLine.escape(candidate.toString(), quote) + (complete ? mark : "");
        }
    }
}
