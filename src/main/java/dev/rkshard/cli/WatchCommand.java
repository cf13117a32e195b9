package dev.rkshard.cli;

import dev.rkshard.base.Cancellation;
import dev.rkshard.base.ExitCode;
import dev.rkshard.base.Failure;
import dev.rkshard.base.Parallel;
import dev.rkshard.cli.options.ConnectionOptions;
import dev.rkshard.cli.options.FormatOption;
import dev.rkshard.cli.options.ScopeOptions;
import dev.rkshard.cli.options.Subcommand;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.heat.source.HeatMode;
import dev.rkshard.json.Json;
import dev.rkshard.redis.Cluster;
import dev.rkshard.report.output.Format;
import dev.rkshard.survey.ScopeChoice;
import dev.rkshard.survey.TrafficSettings;
import dev.rkshard.survey.TrafficWatch;
import dev.rkshard.watch.Frame;
import dev.rkshard.watch.FullScreen;
import dev.rkshard.watch.Screen;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.BooleanSupplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "watch",
        description =
                "Show live CPU and traffic by shard, key, command and client. Piped, print one JSON line for each window.",
        footer = {
            "%nExamples:",
            "  rkshard watch --cluster 10.0.0.1:7001",
            "  rkshard watch --cluster 10.0.0.1:7001 --heat-window 10s --count 30 > load.jsonl"
        })
final class WatchCommand extends Subcommand {

    @Mixin
    ConnectionOptions connection = new ConnectionOptions();

    @Mixin
    ScopeOptions scope = new ScopeOptions();

    @Option(
            names = "--heat",
            paramLabel = "auto|monitor",
            description = "With monitor, use MONITOR even where auto would spare the node. Default: auto.")
    HeatMode mode = HeatMode.AUTO;

    @Option(
            names = {"--heat-window", "--interval"},
            paramLabel = "DURATION",
            description = "The length of each window. Default: 2s.")
    Duration window = Duration.ofSeconds(2);

    @Option(names = "--count", paramLabel = "WINDOWS", description = "Stop after this many windows. Default: never.")
    long count = Long.MAX_VALUE;

    @Mixin
    FormatOption format =
            new FormatOption(List.of(Format.TEXT, Format.JSON), "With json, print JSON lines on a terminal too.");

    @Override
    public ExitCode call(Invocation invocation) {
        TrafficSettings heat = new TrafficSettings(mode, window, List.of());
        heat.checkWindow();
        if (mode == HeatMode.OFF || mode == HeatMode.LFU) {
            throw Failure.usage("watch needs rates, so --heat takes auto or monitor.");
        }
        if (count < 1) {
            throw Failure.usage("--count must be at least 1.");
        }
        ScopeChoice choice = scope.choice();
        boolean lines = format.chosen() == Format.JSON
                || !invocation.terminals().out()
                || !invocation.terminals().in();
        return connection.run(invocation, cluster -> {
            TrafficWatch watch = new TrafficWatch(cluster, choice.in(cluster.topology()), heat, count);
            return lines ? printLines(invocation, watch, cluster) : showFullScreen(watch, cluster);
        });
    }

    private static ExitCode printLines(Invocation invocation, TrafficWatch watch, Cluster cluster) {
        watch.run(traffic -> {
            invocation.out().println(Json.line(Frame.of(traffic, cluster.topology(), Instant.now())));
            // The reader has gone, as after "| head".
            if (invocation.out().checkError()) {
                cluster.cancellation().cancel();
            }
        });
        return ExitCode.DONE;
    }

    private static ExitCode showFullScreen(TrafficWatch watch, Cluster cluster) {
        Cancellation stop = cluster.cancellation();
        Screen screen = new Screen();
        // One job samples while the other draws; whichever ends first stops the other.
        List<Boolean> interrupted = Parallel.map(
                List.<BooleanSupplier>of(() -> FullScreen.show(screen, stop::isCancelled), () -> {
                    watch.run(traffic -> screen.add(Frame.of(traffic, cluster.topology(), Instant.now())));
                    return false;
                }),
                2,
                job -> {
                    try {
                        return job.getAsBoolean();
                    } finally {
                        stop.cancel();
                    }
                });
        return interrupted.contains(true) ? ExitCode.INTERRUPTED : ExitCode.DONE;
    }
}
