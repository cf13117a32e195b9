package dev.rkshard.report.diff;

import dev.rkshard.base.Failure;
import dev.rkshard.diff.Diff;
import dev.rkshard.json.Json;
import dev.rkshard.report.Page;
import dev.rkshard.report.markdown.Markdown;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.Locale;

/** The forms that a diff can take. */
public enum DiffFormat {
    TEXT,
    JSON,
    MARKDOWN;

    public static DiffFormat of(Path file) {
        String extension =
                String.valueOf(file.getFileName()).toLowerCase(Locale.ROOT).replaceFirst(".*(?=\\.)", "");
        return switch (extension) {
            case ".txt", ".text", ".log" -> TEXT;
            case ".json" -> JSON;
            case ".md", ".markdown" -> MARKDOWN;
            default ->
                throw Failure.usage(
                        "Cannot tell the format of " + file + " from its name: end it in .txt, .json or .md.");
        };
    }

    public void write(Diff diff, Writer out, boolean colour) throws IOException {
        switch (this) {
            case TEXT -> out.write(text(diff, colour));
            case JSON -> Json.write(diff, out);
            case MARKDOWN -> out.write(markdown(diff));
        }
    }

    private static String text(Diff diff, boolean colour) {
        Page page = new Page(colour)
                .item(diff.complete() ? Page.Style.BOLD : Page.Style.RED, "rkshard: ", DiffSections.summary(diff));
        for (DiffSections.Section section : DiffSections.of(diff)) {
            page.heading(section.title());
            if (section.hasTable()) {
                page.table(section.table());
            }
            section.lines().forEach(line -> page.item(Page.Style.DIM, "- ", line));
        }
        return page.toString();
    }

    private static String markdown(Diff diff) {
        Markdown document = new Markdown().heading(2, "rkshard diff").paragraph(DiffSections.summary(diff));
        for (DiffSections.Section section : DiffSections.of(diff)) {
            document.heading(3, section.title());
            if (section.hasTable()) {
                document.table(section.table());
            }
            section.lines().forEach(document::bullet);
        }
        return document.toString();
    }
}
