package dev.rkshard.cli;

import dev.rkshard.base.ExitCode;
import dev.rkshard.base.Failure;
import dev.rkshard.cli.options.GateOptions;
import dev.rkshard.cli.options.OutputOptions;
import dev.rkshard.cli.options.Reads;
import dev.rkshard.cli.options.RedactOptions;
import dev.rkshard.cli.options.Subcommand;
import dev.rkshard.cli.options.VerboseOption;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.cli.terminal.Workspace;
import dev.rkshard.gate.Gate;
import dev.rkshard.json.ReportJson;
import dev.rkshard.model.findings.Report;
import dev.rkshard.report.output.Format;
import dev.rkshard.report.output.Output;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "report",
        description = "Show, convert or check a saved report.",
        footer = {
            "%nExamples:",
            "  rkshard report report.json",
            "  rkshard report report.json --redact --output incident.html",
            "  rkshard report report.json --config rkshard.yaml --baseline last-week.json"
        })
final class ReportCommand extends Subcommand {

    @Parameters(
            paramLabel = "FILE.json",
            arity = "0..1",
            description = "A report that scan saved. In the shell, the current one by default.")
    @Reads(report = true)
    @Nullable
    Path file;

    @Mixin
    OutputOptions output = new OutputOptions(Format.OF_REPORTS);

    @Mixin
    VerboseOption verbose = new VerboseOption();

    @Option(
            names = "--top",
            paramLabel = "COUNT",
            description = "Give every table, with this many of the saved keys and tags, however small.")
    @Nullable
    Integer top;

    @Mixin
    RedactOptions redaction = new RedactOptions();

    @Mixin
    GateOptions gateOptions = new GateOptions();

    @Override
    public ExitCode call(Invocation invocation) {
        if (top != null && top < 1) {
            throw Failure.usage("--top must be above 0.");
        }
        Gate gate = gateOptions.prepare(invocation);
        redaction.prepare(false);
        output.prepare();
        Workspace workspace = invocation.workspace();
        Report saved = file != null ? ReportJson.read(file) : workspace.report();
        if (saved == null) {
            throw Failure.usage(
                    "Name the report to show, as in: report FILE.json. Scan saves one with --output FILE.json.");
        }
        Report report = gate.reviewSaved(saved);
        workspace.setReport(report, file != null ? file : workspace.reportFile());
        Report published = redaction.present(report);
        output.publish(invocation, Output.of(published, verbose.detail().withTop(top)));
        return GateOptions.tell(invocation, gate.check(published));
    }
}
