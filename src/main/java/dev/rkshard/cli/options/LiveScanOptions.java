package dev.rkshard.cli.options;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** How to scan a running cluster. */
public final class LiveScanOptions {
    @Mixin
    public LoadOptions load = new LoadOptions();

    @Option(names = "--exact", description = "Measure every long collection in full, as far as that is safe.")
    boolean exact;

    @Option(names = "--prefer-replicas", description = "Scan a replica of each shard where one is in step.")
    boolean preferReplicas;

    @Option(
            names = "--max-duration",
            paramLabel = "DURATION",
            description = "Stop after this long, and report what was read as incomplete.")
    @Nullable
    Duration maxDuration;

    @Option(
            names = "--retry-for",
            paramLabel = "DURATION",
            description = "How long to wait for a shard that stops answering to come back or fail over. Default: 20s.")
    Duration retryFor = Duration.ofSeconds(20);
}
