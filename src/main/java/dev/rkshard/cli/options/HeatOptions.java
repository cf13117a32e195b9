package dev.rkshard.cli.options;

import dev.rkshard.base.Failure;
import dev.rkshard.heat.source.HeatMode;
import dev.rkshard.survey.TrafficSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import picocli.CommandLine.Option;

/** Where traffic figures come from. */
public final class HeatOptions {
    @Option(
            names = "--heat",
            paramLabel = "auto|monitor|lfu|off",
            description = "Where traffic figures come from. Default: auto.")
    HeatMode mode = HeatMode.AUTO;

    @Option(names = "--heat-window", paramLabel = "DURATION", description = "How long to sample traffic. Default: 5s.")
    public Duration window = Duration.ofSeconds(5);

    @Option(
            names = "--monitor-log",
            paramLabel = "FILE",
            description =
                    "Take traffic from a capture of redis-cli monitor, plain or gzip. One for each node. Scan also takes it with no server or dump.")
    @Reads
    List<Path> logs = new ArrayList<>();

    TrafficSettings settings() {
        if (!logs.isEmpty() && mode != HeatMode.AUTO) {
            throw Failure.usage("--monitor-log takes the place of live sampling, so it does not go with --heat "
                    + mode.name().toLowerCase(Locale.ROOT) + ".");
        }
        Set<Object> seen = new HashSet<>();
        for (Path log : logs) {
            if (!seen.add(FileArguments.identity(log).orElse(log))) {
                throw Failure.usage("--monitor-log names the file " + log + " twice, which would double its traffic.");
            }
        }
        return new TrafficSettings(mode, window, logs);
    }
}
