package dev.rkshard.cli;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.ExitCode;
import dev.rkshard.base.Failure;
import dev.rkshard.cli.options.OutputOptions;
import dev.rkshard.cli.options.Reads;
import dev.rkshard.cli.options.RedactOptions;
import dev.rkshard.cli.options.Subcommand;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.diff.Diff;
import dev.rkshard.diff.Differ;
import dev.rkshard.json.ReportJson;
import dev.rkshard.model.findings.Report;
import dev.rkshard.report.DiffDocument;
import dev.rkshard.report.output.Format;
import dev.rkshard.report.output.Output;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "diff",
        description = "Compare two saved reports: what grew, which findings came and went, and when limits fall due.",
        footer = {
            "%nIf either report is redacted, so is the diff.",
            "%nExamples:",
            "  rkshard diff monday.json friday.json",
            "  rkshard diff old.json new.json --format markdown --redact"
        })
final class DiffCommand extends Subcommand {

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

    @Mixin
    OutputOptions output = new OutputOptions(Format.OF_ANY_RESULT);

    @Mixin
    RedactOptions redaction = new RedactOptions();

    @Override
    public ExitCode call(Invocation invocation) {
        Report before = ReportJson.read(older);
        Report after =
                newer != null ? ReportJson.read(newer) : invocation.workspace().report();
        if (after == null) {
            throw Failure.usage("Name two reports, as in: diff OLD.json NEW.json.");
        }
        if (before.survey().isTriage() || after.survey().isTriage()) {
            throw Failure.usage(
                    (before.survey().isTriage() ? older : requireNonNullElse(newer, "The current report"))
                            + " is a triage, so it cannot be compared: the luck of its sample would show as change. Compare two scans.");
        }
        output.prepare();
        redaction.prepare(before.redacted() || after.redacted());
        Diff diff = Differ.compare(redaction.present(before), redaction.present(after));
        output.publish(invocation, Output.of(diff, page -> DiffDocument.write(page, diff)));
        return diff.complete() ? ExitCode.DONE : ExitCode.INCOMPLETE;
    }
}
