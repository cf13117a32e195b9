package dev.rkshard.cli.write;

import dev.rkshard.base.ExitCode;
import dev.rkshard.cli.options.ConnectionOptions;
import dev.rkshard.cli.options.LoadOptions;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.model.keys.ShellWords;
import dev.rkshard.plan.split.SplitPlan;
import dev.rkshard.redis.Cluster;
import dev.rkshard.report.Page;
import dev.rkshard.report.plan.SplitPlanFile;
import dev.rkshard.write.Operator;
import dev.rkshard.write.split.Split;
import dev.rkshard.write.split.SplitSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What every step of a split takes. */
final class SplitOptions {
    @Parameters(paramLabel = "PLAN.json", description = "A plan saved by plan split.")
    Path file = Path.of("");

    @Mixin
    ConnectionOptions connection = new ConnectionOptions();

    @Mixin
    LoadOptions load = new LoadOptions();

    @Option(
            names = "--settle",
            paramLabel = "DURATION",
            description = "The longest that the application takes between its two writes. Default: 500ms.")
    Duration settle = Duration.ofMillis(500);

    @Option(
            names = "--retry-for",
            paramLabel = "DURATION",
            description = "How long to wait for a failover or a slot migration. Default: 60s.")
    Duration retryFor = Duration.ofSeconds(60);

    /** One step's work. */
    interface Step<T> {
        T run(Split split, Operator operator);
    }

    /** {@code agreed} stands for the answer to any question. */
    <T> T run(Invocation invocation, boolean agreed, Step<T> step) {
        SplitPlan plan = SplitPlanFile.read(file);
        try (Cluster cluster = connection.connect(invocation);
                Split split = new Split(cluster, plan, new SplitSettings(load.percent(), settle, retryFor));
                TerminalOperator operator = new TerminalOperator(invocation, agreed, split::compared)) {
            String left = split.leftToTheApplication();
            if (left != null) {
                operator.note(left);
            }
            return step.run(split, operator);
        }
    }

    ExitCode report(Invocation invocation, List<String> results) {
        Page page = invocation.page();
        results.forEach(page::paragraph);
        invocation.out().print(page);
        return ExitCode.DONE;
    }

    /** Prints a step's results, and the step after it with its options. */
    ExitCode report(Invocation invocation, List<String> results, String advice, String step, String options) {
        report(invocation, results);
        String command =
                "rkshard split " + step + " " + ShellWords.quote(file.toString()) + (" " + options).stripTrailing()
                        + " " + ShellWords.join(connection.target(invocation).arguments());
        invocation.out().print(invocation.page().blank().paragraph(advice).command(2, command));
        return ExitCode.DONE;
    }
}
