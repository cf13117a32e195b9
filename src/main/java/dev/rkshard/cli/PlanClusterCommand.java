package dev.rkshard.cli;

import dev.rkshard.base.ExitCode;
import dev.rkshard.cli.options.OutputOptions;
import dev.rkshard.cli.options.QuantityConverters;
import dev.rkshard.cli.options.Subcommand;
import dev.rkshard.cli.options.SurveyOrReportOptions;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.plan.cluster.ClusterPlan;
import dev.rkshard.plan.cluster.ClusterPlanner;
import dev.rkshard.plan.cluster.MasterCapacity;
import dev.rkshard.report.output.Format;
import dev.rkshard.report.output.Output;
import dev.rkshard.report.plan.ClusterPlanDocument;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "cluster",
        description = "Work out how many masters are needed, and where more stop helping.",
        footer = {
            "%nExamples:",
            "  rkshard plan cluster --cluster 10.0.0.1:7001",
            "  rkshard plan cluster report.json --memory 8GiB --ops 80k --headroom 30 --growth 3"
        })
final class PlanClusterCommand extends Subcommand {

    @Option(
            names = {"--memory", "--memory-per-master"},
            paramLabel = "SIZE",
            converter = QuantityConverters.Bytes.class,
            description = "The memory of one master. Default: the smallest maxmemory.")
    @Nullable
    Long memory;

    @Option(
            names = {"--ops", "--ops-per-master"},
            paramLabel = "COUNT",
            converter = QuantityConverters.Count.class,
            description =
                    "The requests a second that saturate one master. Default: estimated, if a master is busy enough.")
    @Nullable
    Long ops;

    @Option(
            names = "--headroom",
            paramLabel = "PERCENT",
            converter = QuantityConverters.Headroom.class,
            description = "The part of both to keep free. Default: 25.")
    double headroom = MasterCapacity.DEFAULT_HEADROOM;

    @Option(
            names = "--growth",
            paramLabel = "FACTOR",
            converter = QuantityConverters.Factor.class,
            description = "Growth to plan for. Default: 2, or what the report was made with.")
    @Nullable
    Double growth;

    @Mixin
    OutputOptions output = new OutputOptions(Format.OF_ANY_RESULT);

    @Mixin
    SurveyOrReportOptions input = new SurveyOrReportOptions();

    @Override
    public ExitCode call(Invocation invocation) {
        MasterCapacity sizing = new MasterCapacity(memory, ops, headroom, growth);
        output.prepare();
        ClusterPlan plan = ClusterPlanner.plan(input.survey(invocation), sizing);
        output.publish(invocation, Output.of(plan, page -> ClusterPlanDocument.write(page, plan)));
        return ExitCode.DONE;
    }
}
