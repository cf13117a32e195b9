package dev.rkshard.cli;

import dev.rkshard.model.ExitCode;
import dev.rkshard.model.ShellWords;
import dev.rkshard.plan.split.SplitPlan;
import dev.rkshard.redis.Cluster;
import dev.rkshard.report.Page;
import dev.rkshard.report.split.SplitPlanFile;
import dev.rkshard.write.Operator;
import dev.rkshard.write.split.Split;
import dev.rkshard.write.split.SplitSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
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
        T run(Split split, Cluster cluster, Operator operator);
    }

    SplitPlan plan() {
        return SplitPlanFile.read(file);
    }

    /** {@code agreed} stands for the answer to any question. */
    <T> T run(Invocation invocation, SplitPlan plan, boolean agreed, Step<T> step) {
        try (Cluster cluster = connection.connect(invocation);
                Split split = new Split(cluster, plan, new SplitSettings(load.percent(), settle, retryFor));
                TerminalOperator operator = new TerminalOperator(invocation, agreed, split::compared)) {
            String left = split.leftToTheApplication();
            if (left != null) {
                operator.note(left);
            }
            return step.run(split, cluster, operator);
        }
    }

    /** Prints a step's results and, if it has one, the step after it. */
    ExitCode report(Invocation invocation, List<String> results, String advice, @Nullable String nextStep) {
        Page page = invocation.page();
        results.forEach(page::paragraph);
        if (nextStep != null) {
            page.blank().paragraph(advice).command(2, command(invocation, nextStep));
        }
        invocation.out().print(page);
        return ExitCode.DONE;
    }

    private String command(Invocation invocation, String step) {
        return "rkshard split " + step + " " + ShellWords.quote(file.toString())
                + (step.equals("verify") ? " --record verified.txt " : " ")
                + ShellWords.join(connection.target(invocation).arguments());
    }
}
