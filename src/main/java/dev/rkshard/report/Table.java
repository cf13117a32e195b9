package dev.rkshard.report;

import dev.rkshard.base.Printable;
import dev.rkshard.base.Units;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Rows under headings. On a terminal the widest text columns give way when the table would not fit. */
public final class Table {
    private static final String GAP = "  ";
    private static final int NARROWEST_TEXT = 8;

    private final List<String> headings;
    private final List<List<String>> rows = new ArrayList<>();

    /** A heading that starts with {@code >} is that of a right-aligned column of figures. */
    public Table(String... headings) {
        this.headings = List.of(headings);
    }

    /** A null cell is shown as unknown. */
    public Table row(@Nullable Object... cells) {
        List<String> row = new ArrayList<>();
        for (Object cell : cells) {
            row.add(cell == null ? Units.UNKNOWN : Printable.of(cell.toString()));
        }
        rows.add(row);
        return this;
    }

    /** The same without those of these columns that tell nothing in any row. */
    public Table withoutEmpty(String... optional) {
        IntPredicate tells = column ->
                rows.stream().anyMatch(row -> !List.of("", Units.UNKNOWN).contains(row.get(column)));
        List<Integer> kept = IntStream.range(0, headings.size())
                .filter(column -> !List.of(optional).contains(headings().get(column)) || tells.test(column))
                .boxed()
                .toList();
        Table table = new Table(kept.stream().map(headings::get).toArray(String[]::new));
        rows.forEach(row -> table.rows.add(kept.stream().map(row::get).toList()));
        return table;
    }

    /** A cell of up to {@code cells} columns; empty for an unknown value. */
    public static String bar(@Nullable Number value, double greatest, int cells) {
        int filled = value == null || greatest <= 0
                ? 0
                : (int) Math.max(0, Math.min(cells, Math.round(cells * value.doubleValue() / greatest)));
        return value == null ? "" : "█".repeat(filled) + "·".repeat(cells - filled);
    }

    public List<String> headings() {
        return headings.stream().map(heading -> heading.replaceFirst("^>", "")).toList();
    }

    public boolean isFigure(int column) {
        return headings.get(column).startsWith(">");
    }

    public List<List<String>> rows() {
        return Collections.unmodifiableList(rows);
    }

    /** The heading line, then a line for each row. */
    public List<String> lines(int columns) {
        List<List<String>> all =
                Stream.concat(Stream.of(headings()), rows.stream()).toList();
        int[] widths = new int[headings.size()];
        for (List<String> row : all) {
            Arrays.setAll(widths, column -> Math.max(widths[column], TextDocument.width(row.get(column))));
        }
        for (int over = Arrays.stream(widths).sum() + GAP.length() * (widths.length - 1) - columns; over > 0; over--) {
            IntStream.range(0, widths.length)
                    .filter(column -> !isFigure(column) && widths[column] > NARROWEST_TEXT)
                    .boxed()
                    .max(Comparator.comparingInt(column -> widths[column]))
                    .ifPresent(column -> widths[column]--);
        }
        return all.stream()
                .map(row -> IntStream.range(0, widths.length)
                        .mapToObj(column -> fit(row.get(column), widths[column], isFigure(column)))
                        .collect(Collectors.joining(GAP))
                        .stripTrailing())
                .toList();
    }

    private static String reversed(String text) {
        return new StringBuilder(text).reverse().toString();
    }

    /** Cuts from the middle, since names tend to differ at their ends. */
    private static String fit(String cell, int width, boolean right) {
        String shown = cell;
        if (TextDocument.width(cell) > width) {
            String tail = reversed(TextDocument.head(reversed(cell), (width - 1) / 2));
            shown = TextDocument.head(cell, width - 1 - TextDocument.width(tail)) + "…" + tail;
        }
        String padding = " ".repeat(width - TextDocument.width(shown));
        return right ? padding + shown : shown + padding;
    }
}
