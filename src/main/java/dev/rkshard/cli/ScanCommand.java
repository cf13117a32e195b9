package dev.rkshard.cli;

import dev.rkshard.model.ExitCode;
import dev.rkshard.model.KeyListener;
import dev.rkshard.model.Report;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "scan",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = "Find big keys, hot keys, wide tags and skewed slots, and say what to do.",
        footer = {
            "%nExamples:",
            "  rkshard scan --cluster 10.0.0.1:7001",
            "  rkshard scan --cluster rediss://ops@cache.example:6380 --askpass --match 'cart:*'",
            "  rkshard scan --cluster 10.0.0.1:7001 --fail-on warning --output report.json"
        })
final class ScanCommand implements Callable<ExitCode> {
    private final Invocation invocation;

    @Mixin
    SourceOptions source = new SourceOptions();

    @Mixin
    OutputOptions output = new OutputOptions();

    @Mixin
    GateOptions gate = new GateOptions();

    @Mixin
    LimitOptions limits = new LimitOptions();

    ScanCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public ExitCode call() {
        prepare();
        return scan();
    }

    /** Refuses bad options before any server is touched. */
    void prepare() {
        gate.prepare(invocation);
        output.prepare();
    }

    ExitCode scan() {
        SurveyRequest request = new SurveyRequest(
                limits.over(gate.limits()),
                gate.budgets(),
                KeyListener.NONE,
                traffic -> LoadPreview.show(invocation, traffic, name -> name));
        Report report =
                gate.review(Reports.of(source.survey(invocation, request).survey()));
        invocation.workspace().setReport(report);
        return gate.check(invocation, output.publish(invocation, report));
    }
}
