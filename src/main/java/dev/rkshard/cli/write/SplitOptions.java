package dev.rkshard.cli.write;

import dev.rkshard.base.ExitCode;
import dev.rkshard.base.Printable;
import dev.rkshard.cli.options.ConnectionOptions;
import dev.rkshard.cli.options.LoadOptions;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.cli.terminal.ProgressLine;
import dev.rkshard.model.keys.ShellWords;
import dev.rkshard.plan.split.SplitPlan;
import dev.rkshard.redis.Cluster;
import dev.rkshard.report.plan.PlanFile;
import dev.rkshard.write.split.Split;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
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

    /** {@code agreed} stands for the answer to any question. */
    <T> T run(Invocation invocation, boolean agreed, Function<Split, T> step) {
        SplitPlan plan = PlanFile.split(file);
        if (plan.breaks() != null) {
            invocation.say("rkshard: " + Printable.of(plan.breaks()));
        }
        AtomicLong compared = new AtomicLong();
        try (Cluster cluster = connection.connect(invocation);
                TerminalOperator operator =
                        new TerminalOperator(invocation, () -> comparing(invocation, compared), agreed);
                Split split = new Split(
                        cluster,
                        plan,
                        new Split.Settings(load.percent(), settle, retryFor),
                        operator,
                        compared::addAndGet)) {
            return step.apply(split);
        }
    }

    /** Shows the members compared from now on. */
    private static ProgressLine comparing(Invocation invocation, AtomicLong compared) {
        long before = compared.get();
        return new ProgressLine(invocation, "members compared", () -> compared.get() - before, () -> 0);
    }

    /** Prints the step that comes next, with its options. */
    ExitCode suggest(Invocation invocation, String advice, String step, String options) {
        String command =
                "rkshard split " + step + " " + ShellWords.quote(file.toString()) + (" " + options).stripTrailing()
                        + " " + ShellWords.join(connection.target(invocation).arguments());
        invocation.out().print(invocation.page().blank().paragraph(advice).command(2, command));
        return ExitCode.DONE;
    }
}
