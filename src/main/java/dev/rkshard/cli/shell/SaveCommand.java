package dev.rkshard.cli.shell;

import dev.rkshard.base.ExitCode;
import dev.rkshard.base.Failure;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.files.OutputFile;
import dev.rkshard.model.findings.Report;
import dev.rkshard.redact.Redactor;
import dev.rkshard.report.ReportFormat;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "save",
        description = "Write the current report to files.",
        footer = {"%nExamples:", "  save report.json", "  save incident.html summary.md --redact"})
final class SaveCommand implements Callable<ExitCode> {
    private final Invocation invocation;

    @Parameters(paramLabel = "FILE", arity = "1..*", description = "Each in the format of its extension.")
    List<Path> paths = new ArrayList<>();

    @Option(names = "--redact", description = "Replace the ids in key names, so that the files can be shared.")
    boolean redact;

    @Option(
            names = "--redact-keep",
            paramLabel = "WORD",
            split = ",",
            description = "Words of your key names that --redact should keep.")
    List<String> keptWords = new ArrayList<>();

    SaveCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public ExitCode call() {
        if (!redact && !keptWords.isEmpty()) {
            throw Failure.usage("--redact-keep needs --redact.");
        }
        Report current = View.current(invocation);
        Map<OutputFile, ReportFormat> files = new LinkedHashMap<>();
        paths.forEach(path -> files.put(OutputFile.check(path), ReportFormat.of(path)));
        Report report = redact ? new Redactor(keptWords).report(current) : current;
        files.forEach((file, format) -> {
            file.write(out -> format.write(report, out, false));
            invocation.say("Saved " + file.path() + ".");
        });
        return ExitCode.DONE;
    }
}
