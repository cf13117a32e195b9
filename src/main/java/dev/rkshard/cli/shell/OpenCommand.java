package dev.rkshard.cli.shell;

import dev.rkshard.base.ExitCode;
import dev.rkshard.cli.options.Reads;
import dev.rkshard.cli.options.Subcommand;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.json.ReportJson;
import dev.rkshard.model.findings.Report;
import dev.rkshard.report.CoverageNotes;
import dev.rkshard.report.TextDocument;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "open",
        description = "Make a saved report the current one.",
        footer = {"%nExamples:", "  open report.json"})
final class OpenCommand extends Subcommand {

    @Parameters(paramLabel = "FILE.json", description = "A report that scan or save wrote.")
    @Reads(report = true)
    Path file;

    @Override
    public ExitCode call(Invocation invocation) {
        open(invocation, file);
        return ExitCode.DONE;
    }

    static void open(Invocation invocation, Path file) {
        Report report = ReportJson.read(file);
        invocation.workspace().setReport(report, file);
        invocation.say(new TextDocument(false)
                .paragraph(file + ": " + CoverageNotes.summary(report.survey()) + ", as of "
                        + report.survey().startedAt() + ".")
                .paragraph(report.verdict().toString()));
    }
}
