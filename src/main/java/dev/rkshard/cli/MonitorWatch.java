package dev.rkshard.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.heat.HeatMode;
import dev.rkshard.heat.TrafficSampler;
import dev.rkshard.model.Glob;
import dev.rkshard.model.Heat;
import dev.rkshard.model.KeyId;
import dev.rkshard.model.KeyName;
import dev.rkshard.model.Scope;
import dev.rkshard.model.SlotSet;
import dev.rkshard.model.Traffic;
import dev.rkshard.model.Units;
import dev.rkshard.redis.Cluster;
import dev.rkshard.write.split.ReadWatch;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Listens for the use of keys with the same bounded MONITOR bursts as a scan. */
record MonitorWatch(Cluster cluster, int db) implements ReadWatch {
    /** On a busy node the bursts hear less than this, and silence proves too little. */
    private static final double LEAST_SHARE = 0.8;

    @Override
    public @Nullable String watch(List<KeyName> keys, Duration time) {
        String deaf = null;
        for (KeyName key : keys) {
            String reason = watch(key, time);
            deaf = reason != null ? reason : deaf;
        }
        return deaf;
    }

    private @Nullable String watch(KeyName key, Duration time) {
        // A scope this narrow keeps the key from being crowded out of the sample.
        Glob alike = Glob.parse(new String(key.bytes(), ISO_8859_1).replaceAll("[^A-Za-z0-9:]", "?"));
        Scope scope = new Scope(alike, SlotSet.range(key.slot(), key.slot()));
        Traffic traffic = new TrafficSampler(cluster, HeatMode.MONITOR, scope, Duration.ZERO).sample(time);
        List<Heat.Source> monitors = traffic.heat().sources().stream()
                .filter(source -> source.source() == Heat.Kind.MONITOR)
                .toList();
        KeyId id = new KeyId(db, key.abbreviated());
        if (traffic.keys().stream().anyMatch(used -> used.id().equals(id))) {
            throw ReadWatch.inUse(key, monitors.get(0).shard());
        }
        for (Heat.Source monitor : monitors) {
            if (!monitor.used() || monitor.note() != null) {
                return "On " + monitor.node() + ", " + monitor.note() + ".";
            }
            // Without any request the share goes by the bursts' planned lengths, which an idle node overruns.
            if (requireNonNullElse(monitor.requests(), 0L) > 0
                    && requireNonNullElse(monitor.sampledShare(), 0.0) < LEAST_SHARE) {
                return "MONITOR heard only " + Units.percent(monitor.sampledShare()) + " of the traffic of "
                        + monitor.node() + ".";
            }
        }
        return monitors.isEmpty() ? "MONITOR could not be started." : null;
    }
}
