package dev.rkshard.report.markdown;

import dev.rkshard.base.Printable;
import dev.rkshard.base.Units;
import dev.rkshard.report.Table;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A document in GitHub's Markdown. Whatever it is given stays text. Anything but plain words goes into code spans, since
 * backslashes do not stop GitHub from making links, mentions and emoji of {@code www.a.b}, {@code @a} and {@code :key:}.
 */
public final class Markdown {
    private static final Pattern WORD = Pattern.compile("(?=\\S)(\\(?)(\\S+?)([.,;:)]{0,3})(?!\\S)");
    private static final Pattern PLAIN = Pattern.compile("\\p{L}[\\p{L}'/-]*+|\\d[\\d,.-]*+(?:%|[a-z]{1,2})?|[█·±≥]++");
    private static final Pattern LIST_NUMBER = Pattern.compile("^(\\d+)([.)])(?!\\S)");
    private static final Pattern BACKTICKS = Pattern.compile("`+");
    private static final Pattern FIGURE = Pattern.compile("[-+~±≥<]?[\\w ,.%/]*");

    private final StringBuilder document = new StringBuilder();
    private boolean inList;

    public Markdown heading(int level, String title) {
        return block("#".repeat(level) + " " + text(title));
    }

    public Markdown paragraph(String words) {
        return block(text(words));
    }

    /** A paragraph after a bold label. */
    public Markdown paragraph(String label, String words) {
        return block("**" + text(label) + "** " + text(words));
    }

    public Markdown bullet(String words) {
        if (inList) {
            document.append("- ").append(text(words)).append('\n');
        } else {
            block("- " + text(words));
        }
        inList = true;
        return this;
    }

    /** A shell command, ready to copy. */
    public Markdown command(String command) {
        String line = Printable.of(command);
        String fence = "`".repeat(Math.max(3, longestBackticks(line) + 1));
        return block(fence + "sh\n" + line + "\n" + fence);
    }

    public Markdown table(Table table) {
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
    public static String text(String words) {
        String marked = WORD.matcher(Printable.of(words).strip())
                .replaceAll(word -> Matcher.quoteReplacement(
                        PLAIN.matcher(word.group(2)).matches()
                                ? word.group()
                                : word.group(1) + code(word.group(2)) + word.group(3)));
        return LIST_NUMBER.matcher(marked).replaceFirst("$1\\\\$2");
    }

    /** A name, as a code span. */
    public static String code(String name) {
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
                : code(content).replace("|", "\\|");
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

    private Markdown block(String markup) {
        document.append(document.isEmpty() ? "" : "\n").append(markup).append('\n');
        inList = false;
        return this;
    }

    @Override
    public String toString() {
        return document.toString();
    }
}
