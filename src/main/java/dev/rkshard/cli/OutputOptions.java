package dev.rkshard.cli;

import dev.rkshard.model.Report;
import dev.rkshard.report.OutputFile;
import dev.rkshard.report.ReportFormat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** Where a report goes, and in which forms. */
public final class OutputOptions {
    @Option(names = "--format", paramLabel = "text|json", description = "What goes to stdout. Default: text.")
    ReportFormat format = ReportFormat.TEXT;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "Also write this file, in the format of its extension. Repeatable.")
    List<Path> paths = new ArrayList<>();

    private final Map<OutputFile, ReportFormat> files = new LinkedHashMap<>();

    /** Refuses what cannot be written, before the work begins. */
    public void prepare() {
        for (Path path : paths) {
            ReportFormat fileFormat = ReportFormat.of(path);
            files.put(OutputFile.check(path), fileFormat);
        }
    }

    /** Returns the report as it was shown. If a file fails, the report still reaches stdout. */
    public Report publish(Invocation invocation, Report report) {
        try {
            files.forEach((file, fileFormat) -> file.write(out -> fileFormat.write(report, out, false)));
        } finally {
            print(invocation, report);
        }
        return report;
    }

    private void print(Invocation invocation, Report report) {
        try {
            format.write(report, invocation.out(), invocation.colour());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        invocation.out().flush();
    }
}
