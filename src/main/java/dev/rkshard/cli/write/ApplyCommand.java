package dev.rkshard.cli.write;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.ExitCode;
import dev.rkshard.base.Failure;
import dev.rkshard.cli.options.ConnectionOptions;
import dev.rkshard.cli.options.LoadOptions;
import dev.rkshard.cli.options.QuantityConverters;
import dev.rkshard.cli.options.Subcommand;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.cli.terminal.ProgressLine;
import dev.rkshard.model.keys.ShellWords;
import dev.rkshard.plan.slots.SlotPlan;
import dev.rkshard.plan.split.SplitPlan;
import dev.rkshard.redis.Cluster;
import dev.rkshard.report.plan.PlanFile;
import dev.rkshard.write.slots.MoveProgress;
import dev.rkshard.write.slots.MoveSettings;
import dev.rkshard.write.slots.SlotMover;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "apply",
        description = "Carry out a slot plan, or go on with one that was stopped.",
        footer = {
            "%nExamples:",
            "  rkshard plan slots --cluster 10.0.0.1:7001 --output plan.json",
            "  rkshard apply plan.json --cluster 10.0.0.1:7001"
        })
public final class ApplyCommand extends Subcommand {

    @Parameters(paramLabel = "PLAN.json", description = "A plan saved by plan slots.")
    Path file = Path.of("");

    @Option(names = "--yes", description = "Write without asking.")
    boolean yes;

    @Option(
            names = "--max-key-bytes",
            paramLabel = "SIZE",
            converter = QuantityConverters.Bytes.class,
            description = "The largest key that MIGRATE may block two masters for. Default: the plan's.")
    @Nullable
    Long maxKeyBytes;

    @Option(names = "--allow-eviction", description = "Let a target with an allkeys-* policy evict keys to make room.")
    boolean allowEviction;

    @Option(
            names = "--discard-target-copies",
            description = "Where a failover left a key on both masters, keep the source's and lose the other.")
    boolean discardTargetCopies;

    @Option(
            names = "--keep-doubtful-keys",
            description = "Keep the keys that a broken MIGRATE may have brought back, once you have checked them.")
    boolean keepDoubtfulKeys;

    @Option(
            names = "--retry-for",
            paramLabel = "DURATION",
            description = "How long to wait for a failover. Default: 60s.")
    Duration retryFor = Duration.ofSeconds(60);

    @Mixin
    LoadOptions load = new LoadOptions();

    @Mixin
    ConnectionOptions connection = new ConnectionOptions();

    @Override
    public ExitCode call(Invocation invocation) {
        String kind = PlanFile.kindOf(file);
        String result =
                switch (kind) {
                    case SlotPlan.KIND -> moveSlots(invocation, PlanFile.slots(file));
                    case SplitPlan.KIND ->
                        throw Failure.usage(file
                                + " is a split plan, whose steps go with changes to the application. Begin with: rkshard split copy "
                                + ShellWords.quote(file.toString()));
                    default ->
                        throw Failure.usage(file + " is a plan of the kind " + kind
                                + ", which apply does not carry out. It takes those of plan slots.");
                };
        invocation.out().print(invocation.page().paragraph(result));
        return ExitCode.DONE;
    }

    private String moveSlots(Invocation invocation, SlotPlan plan) {
        MoveSettings settings = new MoveSettings(
                load.percent(),
                requireNonNullElse(maxKeyBytes, plan.maxKeyBytes()),
                retryFor,
                allowEviction,
                discardTargetCopies,
                keepDoubtfulKeys,
                Path.of(file + ".journal"));
        MoveProgress progress = new MoveProgress(plan);
        try (Cluster cluster = connection.connect(invocation);
                TerminalOperator operator = new TerminalOperator(
                        invocation, () -> new ProgressLine(invocation, seconds -> progress.describe()), yes)) {
            return SlotMover.run(cluster, plan, settings, progress, operator);
        }
    }
}
