package dev.rkshard.report;

import dev.rkshard.base.Units;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a person reads: headings, paragraphs, items, commands and tables. A result is assembled once, and each subclass
 * writes it in one format, in which whatever it is given stays text.
 */
public abstract class Document {
    /** Where the values of facts begin. */
    public static final int FACT_INDENT = 10;

    final StringBuilder text = new StringBuilder();

    /** The first line of a report. */
    public abstract Document title(String label, String words);

    public abstract Document heading(String title);

    public abstract Document blank();

    /** One line as it is, however long. */
    public abstract Document line(Style style, String line);

    /** Text that hangs after a label. A label that is indented, or is a dash, makes it an entry of a list. */
    public abstract Document item(Style labelStyle, String label, String words);

    /** A shell command that can be pasted. */
    public abstract Document command(int indent, String command);

    /** Lines of a program. */
    public abstract Document code(List<String> lines);

    public abstract Document table(Table table);

    public final Document paragraph(String words) {
        return item(Style.PLAIN, "", words);
    }

    /** An item that lines up with other facts. A null value was not measured. */
    public final Document fact(Style labelStyle, String label, @Nullable Object value) {
        return item(
                labelStyle,
                label + " ".repeat(Math.max(1, FACT_INDENT - label.length())),
                value == null ? "not measured" : value.toString());
    }

    public final Document fact(String label, @Nullable Object value) {
        return fact(Style.BOLD, label, value);
    }

    public final Document bullets(List<String> sentences) {
        sentences.forEach(sentence -> item(Style.DIM, "- ", sentence));
        return this;
    }

    /** A heading, a table and sentences about it. What is empty is left out. */
    public final Document section(String title, Table table, List<String> sentences) {
        if (!table.rows().isEmpty()) {
            heading(title).table(table);
        } else if (!sentences.isEmpty()) {
            heading(title);
        }
        return bullets(sentences);
    }

    public final Document section(String title, Table table) {
        return section(title, table, List.of());
    }

    public final Document section(String title, List<String> sentences) {
        return section(title, new Table(), sentences);
    }

    /** The sentence that ends a list of which only the first are shown, if that leaves any out. */
    public static List<String> more(List<?> items, int shown) {
        return items.size() > shown
                ? List.of("And " + Units.count(items.size() - shown) + " more; --format json has them all.")
                : List.of();
    }

    @Override
    public final String toString() {
        return text.toString();
    }
}
