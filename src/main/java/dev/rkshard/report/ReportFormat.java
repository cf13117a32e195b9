package dev.rkshard.report;

import dev.rkshard.base.Failure;
import dev.rkshard.json.ReportJson;
import dev.rkshard.model.findings.Report;
import dev.rkshard.report.html.HtmlReport;
import dev.rkshard.report.markdown.MarkdownReport;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** The forms that a report can take. */
public enum ReportFormat {
    TEXT("txt", "text", "log"),
    JSON("json"),
    MARKDOWN("md", "markdown"),
    HTML("html", "htm");

    @SuppressWarnings("ImmutableEnumChecker") // The list is unmodifiable.
    private final List<String> extensions;

    ReportFormat(String... extensions) {
        this.extensions = List.of(extensions);
    }

    public static ReportFormat of(Path file) {
        String name = String.valueOf(file.getFileName()).toLowerCase(Locale.ROOT);
        return Arrays.stream(values())
                .filter(format -> format.extensions.stream().anyMatch(extension -> name.endsWith("." + extension)))
                .findFirst()
                .orElseThrow(() -> Failure.usage("Cannot tell the format of " + file + " from its name: end it in "
                        + Arrays.stream(values())
                                .map(format -> "." + format.extensions.get(0))
                                .collect(Collectors.joining(", "))
                        + "."));
    }

    public void write(Report report, Writer out, boolean colour) throws IOException {
        switch (this) {
            case TEXT -> out.write(TextReport.render(report, colour));
            case JSON -> ReportJson.write(report, out);
            case MARKDOWN -> out.write(MarkdownReport.render(report));
            case HTML -> out.write(HtmlReport.render(report));
        }
    }
}
