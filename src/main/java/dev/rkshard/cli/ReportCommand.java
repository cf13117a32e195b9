package dev.rkshard.cli;

import dev.rkshard.model.ExitCode;
import dev.rkshard.model.Report;
import dev.rkshard.report.ReportJson;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "report",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = "Show, convert or check a saved report.",
        footer = {"%nExamples:", "  rkshard report report.json", "  rkshard report report.json --fail-on critical"})
final class ReportCommand implements Callable<ExitCode> {
    private final Invocation invocation;

    @Parameters(paramLabel = "FILE.json", description = "A report that scan saved.")
    Path file;

    @Mixin
    OutputOptions output = new OutputOptions();

    @Mixin
    GateOptions gate = new GateOptions();

    ReportCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public ExitCode call() {
        gate.prepare(invocation);
        output.prepare();
        Report report = gate.review(ReportJson.read(file));
        invocation.workspace().setReport(report);
        return gate.check(invocation, output.publish(invocation, report));
    }
}
