package dev.rkshard.cli;

import dev.rkshard.base.ExitCode;
import dev.rkshard.cli.options.OutputOptions;
import dev.rkshard.cli.options.QuantityConverters;
import dev.rkshard.cli.options.Subcommand;
import dev.rkshard.cli.options.SurveyOrReportOptions;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.model.keys.ShellWords;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.survey.Source;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.plan.slots.Balance;
import dev.rkshard.plan.slots.SlotPlan;
import dev.rkshard.plan.slots.SlotPlanner;
import dev.rkshard.report.output.Format;
import dev.rkshard.report.output.Output;
import dev.rkshard.report.plan.SlotPlanDocument;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "slots",
        description = "Plan the slot moves that even out bytes and CPU or requests.",
        footer = {
            "%nExamples:",
            "  rkshard plan slots --cluster 10.0.0.1:7001",
            "  rkshard plan slots report.json --by bytes --output plan.json"
        })
final class PlanSlotsCommand extends Subcommand {

    @Option(
            names = "--by",
            paramLabel = "bytes|cpu|requests|both",
            description =
                    "What to even out; both is bytes and CPU, or requests where CPU is unknown. Default: both where traffic is known, else bytes.")
    @Nullable
    Balance by;

    @Option(
            names = "--max-key-bytes",
            paramLabel = "SIZE",
            converter = QuantityConverters.Bytes.class,
            description = "A slot with a larger key stays, since migrating it would stall two masters. Default: 10MiB.")
    long maxKeyBytes = (long) Limits.DEFAULT.get(Limit.MAX_KEY_BYTES);

    @Option(
            names = "--max-moves",
            paramLabel = "COUNT",
            converter = QuantityConverters.Count.class,
            description = "The most moves to plan. Default: leave out thousands of moves that gain little.")
    @Nullable
    Long maxMoves;

    @Mixin
    OutputOptions output = new OutputOptions(Format.OF_ANY_RESULT);

    @Mixin
    SurveyOrReportOptions input = new SurveyOrReportOptions();

    @Override
    public ExitCode call(Invocation invocation) {
        output.prepare();
        Survey survey = input.survey(invocation);
        SlotPlan plan = SlotPlanner.plan(survey, by, maxKeyBytes, maxMoves);
        String next = nextStep(survey.source());
        String command = command(survey.source());
        output.publish(invocation, Output.of(plan, page -> SlotPlanDocument.write(page, plan, next, command)));
        return ExitCode.DONE;
    }

    private String nextStep(Source source) {
        if (source.kind() != Source.Kind.LIVE) {
            return "Plan again with --cluster and --output plan.json, for rkshard apply to make these moves.";
        }
        return output.jsonFile() == null
                ? "Add --output plan.json, for rkshard apply to make these moves."
                : "This checks the plan, asks, and makes the moves:";
    }

    private @Nullable String command(Source source) {
        Path saved = output.jsonFile();
        return saved == null || source.kind() != Source.Kind.LIVE
                ? null
                : "rkshard apply " + ShellWords.quote(saved.toString()) + " " + ShellWords.join(source.arguments());
    }
}
