package dev.rkshard.cli.shell;

import dev.rkshard.base.ExitCode;
import dev.rkshard.cli.options.RedactOptions;
import dev.rkshard.cli.options.Subcommand;
import dev.rkshard.cli.options.VerboseOption;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.files.OutputFile;
import dev.rkshard.model.findings.Report;
import dev.rkshard.report.output.Format;
import dev.rkshard.report.output.Output;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "save",
        description = "Write the current report to files.",
        footer = {"%nExamples:", "  save report.json", "  save incident.html summary.md --redact"})
final class SaveCommand extends Subcommand {

    @Parameters(paramLabel = "FILE", arity = "1..*", description = "Each in the format of its extension.")
    List<Path> paths = new ArrayList<>();

    @Mixin
    VerboseOption verbose = new VerboseOption();

    @Mixin
    RedactOptions redaction = new RedactOptions();

    @Override
    public ExitCode call(Invocation invocation) {
        redaction.prepare(false);
        Report current = ReportView.current(invocation);
        Map<OutputFile, Format> files = new LinkedHashMap<>();
        paths.forEach(path -> files.put(OutputFile.check(path), Format.of(path, Format.OF_REPORTS)));
        Output report = Output.of(redaction.present(current), verbose.detail());
        files.forEach((file, format) -> {
            file.write(out -> format.write(report, out, false));
            invocation.say("Saved " + file.path() + ".");
        });
        return ExitCode.DONE;
    }
}
