package dev.rkshard.report;

import dev.rkshard.base.Printable;
import dev.rkshard.base.Units;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A document in GitHub's MarkdownDocument. Whatever it is given stays text. Anything but plain words goes into code spans, since
 * backslashes do not stop GitHub from making links, mentions and emoji of {@code www.a.b}, {@code @a} and {@code :key:}.
 */
public final class MarkdownDocument extends Document {
    private static final Pattern WORD = Pattern.compile("(?=\\S)(\\(?)(\\S+?)([.,;:)]{0,3})(?!\\S)");
    private static final Pattern PLAIN = Pattern.compile("\\p{L}[\\p{L}'/-]*+|\\d[\\d,.-]*+(?:%|[a-z]{1,2})?|[█·±≥]++");
    private static final Pattern LIST_NUMBER = Pattern.compile("^(\\d+)([.)])(?!\\S)");
    private static final Pattern BACKTICKS = Pattern.compile("`+");
    private static final Pattern FIGURE = Pattern.compile("[-+~±≥<]?[\\w ,.%/]*");

    private boolean inList;

    @Override
    public Document title(String label, String words) {
        return block("## " + inert(label + words));
    }

    @Override
    public Document heading(String title) {
        return block("### " + inert(title));
    }

    @Override
    public Document blank() {
        inList = false;
        return this;
    }

    @Override
    public Document line(Style style, String line) {
        return paragraph(line);
    }

    @Override
    public Document item(Style labelStyle, String label, String words) {
        boolean dash = label.strip().equals("-");
        String content = (dash || label.isBlank() ? "" : "**" + inert(label) + "** ") + inert(words);
        if (!dash && !label.startsWith(" ")) {
            return block(content);
        }
        // Without a label of its own, it belongs to the entry before it.
        String entry = (label.isBlank() ? "  - " : "- ") + content;
        if (inList) {
            text.append(entry).append('\n');
        } else {
            block(entry);
        }
        inList = true;
        return this;
    }

    @Override
    public Document command(int indent, String command) {
        return fenced("sh", Printable.of(command));
    }

    @Override
    public Document code(List<String> lines) {
        return fenced("", lines.stream().map(Printable::of).collect(Collectors.joining("\n")));
    }

    private Document fenced(String language, String content) {
        String fence = "`".repeat(Math.max(3, longestBackticks(content) + 1));
        return block(fence + language + "\n" + content + "\n" + fence);
    }

    @Override
    public Document table(Table table) {
        List<String> headings = table.headings();
        StringJoiner lines = new StringJoiner("\n");
        lines.add(row(headings.size(), column -> cell(headings.get(column), true)));
        lines.add(row(headings.size(), column -> table.isFigure(column) ? "--:" : ":--"));
        table.rows()
                .forEach(cells ->
                        lines.add(row(headings.size(), column -> cell(cells.get(column), table.isFigure(column)))));
        return block(lines.toString());
    }

    /** A sentence that may hold names. */
    private static String inert(String words) {
        String marked = WORD.matcher(Printable.of(words).strip())
                .replaceAll(word -> Matcher.quoteReplacement(
                        PLAIN.matcher(word.group(2)).matches()
                                ? word.group()
                                : word.group(1) + span(word.group(2)) + word.group(3)));
        return LIST_NUMBER.matcher(marked).replaceFirst("$1\\\\$2");
    }

    /** A name, as a code span. */
    private static String span(String name) {
        String content = Printable.of(name);
        String fence = "`".repeat(longestBackticks(content) + 1);
        // A renderer takes one space off each end.
        String padding =
                fence.length() > 1 || content.isEmpty() || (content.startsWith(" ") && !content.isBlank()) ? " " : "";
        return fence + padding + content + padding + fence;
    }

    private static String cell(String content, boolean figure) {
        if (figure && FIGURE.matcher(content).matches() && !content.matches(".*(?:_|www\\.).*")) {
            return content.replaceAll("[~<]", "\\\\$0");
        }
        return content.isEmpty()
                        || content.equals(Units.UNKNOWN)
                        || PLAIN.matcher(content).matches()
                ? content
                : span(content).replace("|", "\\|");
    }

    private static String row(int columns, IntFunction<String> cell) {
        return IntStream.range(0, columns).mapToObj(cell).collect(Collectors.joining(" | ", "| ", " |"));
    }

    private static int longestBackticks(String text) {
        return BACKTICKS
                .matcher(text)
                .results()
                .mapToInt(run -> run.group().length())
                .max()
                .orElse(0);
    }

    private Document block(String markup) {
        text.append(text.isEmpty() ? "" : "\n").append(markup).append('\n');
        return blank();
    }
}
