package dev.rkshard.cli.options;

import dev.rkshard.base.Failure;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.files.OutputFile;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.redact.Redactor;
import dev.rkshard.redis.NodeFailure;
import dev.rkshard.report.ReportFormat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a report goes, and in which forms. */
public final class OutputOptions {
    @Option(
            names = "--format",
            paramLabel = "text|json|markdown|html",
            description = "What goes to stdout. Default: text.")
    ReportFormat format = ReportFormat.TEXT;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "Also write this file, in the format of its extension. Repeatable.")
    List<Path> paths = new ArrayList<>();

    @Option(
            names = "--redact",
            description = "Replace the ids in key names everywhere, so that the output can be shared.")
    boolean redact;

    @Option(
            names = "--redact-keep",
            paramLabel = "WORD",
            split = ",",
            description = "Words of your key names that --redact should keep, besides common ones.")
    List<String> keptWords = new ArrayList<>();

    private final Map<OutputFile, ReportFormat> files = new LinkedHashMap<>();
    private @Nullable Redactor redactor;

    /** Refuses what cannot be written, before the work begins. */
    public void prepare() {
        if (!redact && !keptWords.isEmpty()) {
            throw Failure.usage("--redact-keep needs --redact.");
        }
        redactor = redact ? new Redactor(keptWords) : null;
        files.clear();
        for (Path path : paths) {
            ReportFormat fileFormat = ReportFormat.of(path);
            files.put(OutputFile.check(path), fileFormat);
        }
    }

    /** Returns the report as it was shown. If a file fails, the report still reaches stdout. */
    public Report publish(Invocation invocation, Report plain) {
        Report report = redactor == null ? plain : redactor.report(plain);
        try {
            files.forEach((file, fileFormat) -> file.write(out -> fileFormat.write(report, out, false)));
        } finally {
            print(invocation, report);
        }
        return report;
    }

    /** A key as it may be shown before there is a report. */
    public KeyName present(KeyName key) {
        return redactor == null ? key : redactor.key(key);
    }

    /** How any key of this survey may be shown. */
    public UnaryOperator<KeyName> presenterOf(Survey survey) {
        return redactor == null ? UnaryOperator.identity() : redactor.everyKeyOf(survey);
    }

    /** A failure as it may be shown. One without a cause is a server's own answer, which can quote a key. */
    public Failure present(NodeFailure failure) {
        return redactor == null || failure.getCause() != null
                ? failure
                : new Failure(failure.exitCode(), redactor.nodeError(failure.getMessage()), failure);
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
