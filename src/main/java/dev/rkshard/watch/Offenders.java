package dev.rkshard.watch;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.report.CpuLine;
import dev.rkshard.report.CpuTables;
import dev.rkshard.report.ReportTables;
import dev.rkshard.report.Table;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What was over a limit a moment ago, since whoever is paged looks at the screen after the spike. */
final class Offenders {
    private static final Duration KEPT = Duration.ofMinutes(5);

    /** A key, channel or pattern; else a command, or a part of the ledger. */
    private record Id(String node, String name) {}

    /** {@code command} is empty where the name says it all, or none is known. */
    private record Peak(
            String command,
            @Nullable Double cpuPercent,
            @Nullable Double perSec,
            Instant last) {
        Peak with(Peak later) {
            return new Peak(
                    later.command.isEmpty() || (!command.isEmpty() && cpu() > later.cpu()) ? command : later.command,
                    greater(cpuPercent, later.cpuPercent),
                    greater(perSec, later.perSec),
                    later.last);
        }

        double cpu() {
            return requireNonNullElse(cpuPercent, 0.0);
        }

        private static @Nullable Double greater(@Nullable Double a, @Nullable Double b) {
            return a == null || (b != null && b > a) ? b : a;
        }
    }

    private final Map<Id, Peak> peaks = new HashMap<>();
    private Instant now = Instant.MIN;

    void add(Frame frame) {
        now = frame.at();
        peaks.values().removeIf(peak -> peak.last.plus(KEPT).isBefore(now));
        frame.ledgers().forEach(node -> frame.causes(node).stream()
                .filter(line -> line.points() >= Limits.DEFAULT.get(Limit.MIN_CAUSE_CPU))
                .forEach(line -> add(node.node(), line)));
        for (Frame.Key key : frame.keys()) {
            double perSec = Math.max(key.rates().weight(), requireNonNullElse(key.peakOpsPerSec(), 0.0));
            if (perSec >= Limits.DEFAULT.get(Limit.MAX_KEY_OPS)) {
                Peak peak = new Peak("", key.rates().cpuPercent(), perSec, now);
                peaks.merge(new Id(key.shard(), key.name()), peak, Peak::with);
            }
        }
    }

    private void add(String node, CpuLine line) {
        String on = requireNonNullElse(line.on(), Text.EMPTY).toString();
        String what = line.what().toString();
        peaks.merge(
                new Id(node, on.isEmpty() ? what : on),
                new Peak(on.isEmpty() ? "" : what, line.points(), line.callsPerSec(), now),
                Peak::with);
    }

    /** Those that are not over a limit in the latest window, the worst first. */
    Table cooled(int most) {
        Table table = new Table("Recent offender", "Node", ">Peak CPU", ">Peak req/s", ">Last hot");
        peaks.entrySet().stream()
                .filter(entry -> entry.getValue().last.isBefore(now))
                .sorted(Map.Entry.comparingByValue(Comparator.comparingDouble(Peak::cpu)
                        .thenComparingDouble(peak -> requireNonNullElse(peak.perSec, 0.0))
                        .reversed()))
                .limit(most)
                .forEach(entry -> {
                    Peak peak = entry.getValue();
                    Duration ago = Duration.between(peak.last, now).plusMillis(999);
                    table.row(
                            (peak.command.isEmpty() ? "" : peak.command + " ") + entry.getKey().name,
                            entry.getKey().node,
                            CpuTables.charged(peak.cpuPercent),
                            ReportTables.estimate(peak.perSec),
                            Units.duration(ago.truncatedTo(ChronoUnit.SECONDS)) + " ago");
                });
        return table;
    }
}
