package dev.rkshard.report.output;

import dev.rkshard.files.OutputFile;
import dev.rkshard.json.Json;
import dev.rkshard.json.ReportJson;
import dev.rkshard.model.findings.Report;
import dev.rkshard.report.Document;
import dev.rkshard.report.ReportDocument;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A command's result, ready for any {@link Format} that suits it.
 *
 * @param report the result, if it is a report
 */
public record Output(
        OutputFile.Content json,
        Consumer<Document> layout,
        @Nullable Report report) {
    public static Output of(Report report) {
        return new Output(out -> ReportJson.write(report, out), page -> ReportDocument.write(page, report), report);
    }

    public static Output of(Object result, Consumer<Document> layout) {
        return new Output(out -> Json.write(result, out), layout, null);
    }

    String in(Document document) {
        layout.accept(document);
        return document.toString();
    }
}
