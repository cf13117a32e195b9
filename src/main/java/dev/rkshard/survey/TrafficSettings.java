package dev.rkshard.survey;

import dev.rkshard.base.Cancellation;
import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.files.InputFile;
import dev.rkshard.heat.monitor.MonitorLog;
import dev.rkshard.heat.source.HeatMode;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.survey.Scope;
import dev.rkshard.model.traffic.Traffic;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where traffic figures come from.
 *
 * @param captures of MONITOR, which take the place of live sampling
 */
public record TrafficSettings(HeatMode mode, Duration window, List<Path> captures) {
    private static final Duration SHORTEST_WINDOW = Duration.ofMillis(100);

    HeatMode liveMode() {
        return captures.isEmpty() ? mode : HeatMode.OFF;
    }

    public void checkWindow() {
        if (liveMode() != HeatMode.OFF && window.compareTo(SHORTEST_WINDOW) < 0) {
            throw Failure.usage("--heat-window must be at least " + Units.duration(SHORTEST_WINDOW) + ".");
        }
    }

    /** The window that leaves most of a limited time to the scan. */
    Duration windowWithin(@Nullable Duration whole) {
        return whole == null || window.compareTo(whole.dividedBy(3)) <= 0
                ? window
                : Collections.max(List.of(whole.dividedBy(3), SHORTEST_WINDOW));
    }

    /** As advice names them. */
    List<String> captureNames() {
        return captures.stream()
                .map(file -> InputFile.nameInAdvice(file, "CAPTURE.txt"))
                .toList();
    }

    Traffic captured(Scope scope, Topology topology, Cancellation cancellation) {
        return captured(scope, topology.slotsByShard(), cancellation);
    }

    Traffic captured(Scope scope, Map<String, SlotSet> slotsByShard, Cancellation cancellation) {
        return captures.isEmpty()
                ? Traffic.NONE
                : MonitorLog.read(captures, scope, slotsByShard, cancellation, capture -> {});
    }
}
