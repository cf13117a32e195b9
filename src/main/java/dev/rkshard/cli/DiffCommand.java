package dev.rkshard.cli;

import dev.rkshard.base.ExitCode;
import dev.rkshard.base.Failure;
import dev.rkshard.cli.options.Reads;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.diff.Diff;
import dev.rkshard.diff.Differ;
import dev.rkshard.files.OutputFile;
import dev.rkshard.json.ReportJson;
import dev.rkshard.model.findings.Report;
import dev.rkshard.redact.Redactor;
import dev.rkshard.report.diff.DiffFormat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "diff",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = "Compare two saved reports: what grew, which findings came and went, and when limits fall due.",
        footer = {
            "%nExamples:",
            "  rkshard diff monday.json friday.json",
            "  rkshard diff old.json new.json --format markdown --redact"
        })
final class DiffCommand implements Callable<ExitCode> {
    private final Invocation invocation;

    @Parameters(index = "0", paramLabel = "OLD.json", description = "The earlier report.")
    @Reads(report = true)
    Path older;

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "NEW.json",
            description = "The later one. In the shell, the current one by default.")
    @Reads(report = true)
    @Nullable
    Path newer;

    @Option(names = "--format", paramLabel = "text|json|markdown", description = "What goes to stdout. Default: text.")
    DiffFormat format = DiffFormat.TEXT;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "Also write this file: .txt, .json or .md. Repeatable.")
    List<Path> paths = new ArrayList<>();

    @Option(names = "--redact", description = "Replace the ids in key names. Implied if either report is redacted.")
    boolean redact;

    @Option(
            names = "--redact-keep",
            paramLabel = "WORD",
            split = ",",
            description = "Words of your key names that redaction should keep.")
    List<String> keptWords = new ArrayList<>();

    DiffCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public ExitCode call() throws IOException {
        Report before = ReportJson.read(older);
        Report after =
                newer != null ? ReportJson.read(newer) : invocation.workspace().report();
        if (after == null) {
            throw Failure.usage("Name two reports, as in: diff OLD.json NEW.json.");
        }
        Map<OutputFile, DiffFormat> files = new LinkedHashMap<>();
        for (Path path : paths) {
            files.put(OutputFile.check(path), DiffFormat.of(path));
        }
        if (redact || before.redacted() || after.redacted()) {
            Redactor redactor = new Redactor(keptWords);
            before = redactor.report(before);
            after = redactor.report(after);
        } else if (!keptWords.isEmpty()) {
            throw Failure.usage("--redact-keep needs --redact.");
        }
        Diff diff = Differ.compare(before, after);
        format.write(diff, invocation.out(), invocation.colour());
        invocation.out().flush();
        files.forEach((file, fileFormat) -> file.write(out -> fileFormat.write(diff, out, false)));
        return diff.complete() ? ExitCode.DONE : ExitCode.INCOMPLETE;
    }
}
