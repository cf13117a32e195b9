package dev.rkshard.cli;

import dev.rkshard.base.ExitCode;
import dev.rkshard.base.Failure;
import dev.rkshard.cli.options.GateOptions;
import dev.rkshard.cli.options.LimitOptions;
import dev.rkshard.cli.options.OutputOptions;
import dev.rkshard.cli.options.RedactOptions;
import dev.rkshard.cli.options.SourceOptions;
import dev.rkshard.cli.options.Subcommand;
import dev.rkshard.cli.options.VerboseOption;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.files.OutputFile;
import dev.rkshard.gate.Gate;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.survey.KeyListener;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.redis.NodeFailure;
import dev.rkshard.report.csv.KeysCsv;
import dev.rkshard.report.output.Format;
import dev.rkshard.report.output.Output;
import dev.rkshard.rules.Rules;
import dev.rkshard.survey.SurveyRequest;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "scan",
        description = "Find big keys, hot keys, wide tags and skewed slots, and say what to do.",
        footer = {
            "%nExamples:",
            "  rkshard scan --cluster 10.0.0.1:7001",
            "  rkshard scan --cluster rediss://ops@cache.example:6380 --askpass --match 'cart:*'",
            "  rkshard scan --rdb backups/ --nodes nodes.conf",
            "  rkshard scan --monitor-log node1.log.gz",
            "  rkshard scan --cluster 10.0.0.1:7001 --fail-on warning --output report.json",
            "  rkshard scan --cluster 10.0.0.1:7001 --redact --output report.html --keys-csv keys.csv"
        })
final class ScanCommand extends Subcommand {

    @Mixin
    SourceOptions source = new SourceOptions();

    @Mixin
    OutputOptions output = new OutputOptions(Format.OF_REPORTS);

    @Mixin
    VerboseOption verbose = new VerboseOption();

    @Mixin
    RedactOptions redaction = new RedactOptions();

    @Option(
            names = "--keys-csv",
            paramLabel = "FILE",
            description = "Also list every key, with its slot, shard and size.")
    @Nullable
    Path keysCsv;

    @Mixin
    GateOptions gateOptions = new GateOptions();

    @Mixin
    LimitOptions limits = new LimitOptions();

    @Override
    public ExitCode call(Invocation invocation) {
        return scan(invocation, prepare(invocation));
    }

    /** Refuses bad options before any server is touched. */
    Gate prepare(Invocation invocation) {
        Gate gate = gateOptions.prepare(invocation);
        redaction.prepare(false);
        output.prepare();
        if (keysCsv != null && keysCsv.toString().matches("(?i).*\\.(?:rdb|aof)(?:\\.gz)?")) {
            throw Failure.usage("--keys-csv names the file to write, and " + keysCsv + " looks like a dump.");
        }
        if (keysCsv != null && source.hasOnlyCaptures(invocation)) {
            throw Failure.usage("--keys-csv lists every key, which a capture does not show. Add --cluster or --rdb.");
        }
        return gate;
    }

    ExitCode scan(Invocation invocation, Gate gate) {
        try (KeysCsv csv = keysCsv == null ? null : new KeysCsv(OutputFile.check(keysCsv))) {
            Report report = report(invocation, gate, csv == null ? KeyListener.NONE : csv.listener());
            Report published = redaction.present(report);
            try {
                output.publish(invocation, Output.of(published, verbose.detail().withTop(source.askedTop())));
            } finally {
                if (csv != null) {
                    csv.write(report.survey().complete(), redaction.presenterOf(report.survey()));
                }
            }
            return GateOptions.tell(invocation, gate.check(published));
        }
    }

    private Report report(Invocation invocation, Gate gate, KeyListener keys) {
        Limits chosen = limits.over(gate.config().allLimits());
        ScanNews news = new ScanNews(invocation, gate, chosen, redaction);
        SurveyRequest request =
                new SurveyRequest(chosen, gate.config().budgets(), gate.config().catalogue(), keys.and(news), news);
        Survey survey;
        try {
            survey = (source.hasOnlyCaptures(invocation)
                            ? source.captureSurvey().run(request, invocation.cancellation())
                            : source.survey(invocation, request))
                    .survey();
        } catch (NodeFailure e) {
            throw redaction.present(e);
        }
        Report report = gate.review(Rules.judge(survey));
        invocation.workspace().setReport(report, null);
        return report;
    }
}
