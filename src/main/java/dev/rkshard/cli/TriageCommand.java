package dev.rkshard.cli;

import dev.rkshard.base.ExitCode;
import dev.rkshard.cli.options.GateOptions;
import dev.rkshard.cli.options.LimitOptions;
import dev.rkshard.cli.options.OutputOptions;
import dev.rkshard.cli.options.RedactOptions;
import dev.rkshard.cli.options.Subcommand;
import dev.rkshard.cli.options.TriageOptions;
import dev.rkshard.cli.options.VerboseOption;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.gate.Gate;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.survey.KeyListener;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.redis.NodeFailure;
import dev.rkshard.report.output.Format;
import dev.rkshard.report.output.Output;
import dev.rkshard.rules.Rules;
import dev.rkshard.survey.SurveyRequest;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

@Command(
        name = "triage",
        description = "Say in seconds what is wrong, at any size, from traffic, counters and a sample of keys.",
        modelTransformer = TriageCommand.WithoutGate.class,
        footer = {
            "%nIt takes the heat window plus three seconds. Only scan sees every cold big key.",
            "%nExamples:",
            "  rkshard triage --cluster 10.0.0.1:7001",
            "  rkshard triage --cluster 10.0.0.1:7001 --heat-window 2s --redact --output incident.html"
        })
final class TriageCommand extends Subcommand {
    /** Whoever types them all the same is told why they do not apply. */
    static final class WithoutGate implements picocli.CommandLine.IModelTransformer {
        @Override
        public CommandSpec transform(CommandSpec spec) {
            for (String name : List.of("--fail-on", "--baseline")) {
                OptionSpec option = spec.findOption(name);
                spec.remove(option)
                        .addOption(OptionSpec.builder(option).hidden(true).build());
            }
            return spec;
        }
    }

    @Mixin
    TriageOptions source = new TriageOptions();

    @Mixin
    OutputOptions output = new OutputOptions(Format.OF_REPORTS);

    @Mixin
    VerboseOption verbose = new VerboseOption();

    @Mixin
    RedactOptions redaction = new RedactOptions();

    @Mixin
    GateOptions gateOptions = new GateOptions();

    @Mixin
    LimitOptions limits = new LimitOptions();

    @Override
    public ExitCode call(Invocation invocation) {
        Gate gate = gateOptions.prepare(invocation);
        gate.allowTriage();
        redaction.prepare(false);
        output.prepare();
        SurveyRequest request = SurveyRequest.of(
                limits.over(gate.config().allLimits()), gate.config().catalogue(), KeyListener.NONE);
        Survey survey;
        try {
            survey = source.survey(invocation, request).survey();
        } catch (NodeFailure e) {
            throw redaction.present(e);
        }
        Report report = gate.review(Rules.judge(survey));
        invocation.workspace().setReport(report, null);
        Report published = redaction.present(report);
        output.publish(invocation, Output.of(published, verbose.detail()));
        return GateOptions.tell(invocation, gate.check(published));
    }
}
