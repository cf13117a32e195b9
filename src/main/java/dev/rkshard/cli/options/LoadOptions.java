package dev.rkshard.cli.options;

import dev.rkshard.redis.Pacer;
import picocli.CommandLine.Option;

/** How hard a command may work the servers. */
public final class LoadOptions {
    @Option(
            names = "--max-load",
            paramLabel = "PERCENT",
            converter = QuantityConverters.Percent.class,
            description =
                    "The share of each server's main thread to use, and less on a busy node. Default: 25; 100 lifts the limit.")
    double percent = Pacer.DEFAULT_PERCENT;

    public double percent() {
        return percent;
    }
}
