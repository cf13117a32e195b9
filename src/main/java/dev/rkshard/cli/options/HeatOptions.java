package dev.rkshard.cli.options;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.heat.TrafficSampler;
import dev.rkshard.heat.monitor.MonitorLog;
import dev.rkshard.heat.source.HeatMode;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.survey.Scope;
import dev.rkshard.model.traffic.Traffic;
import dev.rkshard.redis.Cluster;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where traffic figures come from. */
public final class HeatOptions {
    /** Slow commands are rare, so a scan counts them from before its own window too. */
    private static final Duration SLOW_LOG_REACH = Duration.ofMinutes(10);

    private static final Duration SHORTEST_WINDOW = Duration.ofMillis(100);

    @Option(
            names = "--heat",
            paramLabel = "auto|monitor|lfu|off",
            description = "Where traffic figures come from. Default: auto.")
    HeatMode mode = HeatMode.AUTO;

    @Option(names = "--heat-window", paramLabel = "DURATION", description = "How long to sample traffic. Default: 5s.")
    Duration window = Duration.ofSeconds(5);

    @Option(
            names = "--monitor-log",
            paramLabel = "FILE",
            description = "Take traffic from a capture of redis-cli monitor, plain or gzip. One for each node.")
    @Reads
    List<Path> logs = new ArrayList<>();

    public HeatMode mode() {
        return logs.isEmpty() ? mode : HeatMode.OFF;
    }

    /** The captures, as advice names them. */
    List<String> captures() {
        return logs.stream().map(log -> FileWords.of(log, "CAPTURE.txt")).toList();
    }

    /** Leaves most of a limited time to the scan. */
    void fitInto(Duration whole) {
        Duration third = whole.dividedBy(3);
        if (window.compareTo(third) > 0) {
            window = Collections.max(List.of(third, SHORTEST_WINDOW));
        }
    }

    /** Null if nothing is to be sampled live. */
    @Nullable
    TrafficSampler sampler(Cluster cluster, Scope scope) {
        if (mode() == HeatMode.OFF) {
            return null;
        }
        checkWindow(window);
        return new TrafficSampler(cluster, mode, scope, SLOW_LOG_REACH);
    }

    /** The traffic of the captures, if there are any. */
    public Traffic captured(Invocation invocation, Scope scope, Map<String, SlotSet> slotsByShard) {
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
        return logs.isEmpty() ? Traffic.NONE : MonitorLog.read(logs, scope, slotsByShard, invocation.cancellation());
    }

    public static void checkWindow(Duration window) {
        if (window.compareTo(SHORTEST_WINDOW) < 0) {
            throw Failure.usage("--heat-window must be at least " + Units.duration(SHORTEST_WINDOW) + ".");
        }
    }
}
