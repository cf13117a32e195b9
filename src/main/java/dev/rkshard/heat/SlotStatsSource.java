package dev.rkshard.heat;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.heat.source.NodeTraffic;
import dev.rkshard.heat.source.NodeWindow;
import dev.rkshard.heat.source.TrafficSource;
import dev.rkshard.model.traffic.Heat;
import dev.rkshard.model.traffic.Rates;
import dev.rkshard.model.traffic.SlotUsage;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the counters of CLUSTER SLOT-STATS did in a window. Most servers keep none, which is worth no note. */
final class SlotStatsSource implements TrafficSource {
    /** Bounds the work of one command. */
    private static final int PAGE = 512;

    private static final long OFF = -1;

    /** Each figure can be {@link #OFF} by itself. */
    private record Row(long cpuMicros, long inputBytes, long outputBytes) {}

    private final NodeWindow window;
    private Map<Integer, Row> before = Map.of();

    /** Of the slots in scope that were used. */
    private @Nullable Map<Integer, SlotUsage> usage;

    SlotStatsSource(NodeWindow window) {
        this.window = window;
    }

    @Override
    public Heat.Kind kind() {
        return Heat.Kind.SLOT_STATS;
    }

    @Override
    public void begin() {
        if (window.isMaster() && window.setup.cluster().topology().cluster()) {
            before = read();
        }
    }

    @Override
    public void end() {
        Map<Integer, Row> after = before.isEmpty() ? Map.of() : read();
        double seconds = window.soFar().seconds();
        Map<Integer, SlotUsage> used = new HashMap<>();
        after.forEach((slot, now) -> {
            Row then = before.get(slot);
            if (then != null && window.setup.scope().slots().contains(slot)) {
                Double cpu = rate(then.cpuMicros(), now.cpuMicros(), seconds * 1e4);
                Double input = rate(then.inputBytes(), now.inputBytes(), seconds);
                Double output = rate(then.outputBytes(), now.outputBytes(), seconds);
                if (Stream.of(cpu, input).anyMatch(figure -> figure != null && figure > 0)) {
                    used.put(slot, new SlotUsage(cpu, input, output));
                }
            }
        });
        usage = after.isEmpty() ? null : used;
        before = Map.of();
    }

    /** Empty where the command is missing or denied, or all these statistics are off. */
    private Map<Integer, Row> read() {
        Map<Integer, Row> rows = new HashMap<>();
        for (int first : window.shard.slots().stream()
                .map(slot -> slot / PAGE * PAGE)
                .distinct()
                .toArray()) {
            Reply page =
                    window.connection().call(ReadCommand.CLUSTER_SLOT_STATS, "SLOTSRANGE", first, first + PAGE - 1);
            if (page.isError()) {
                return Map.of();
            }
            for (Reply entry : page.asList()) {
                List<Reply> slotAndFigures = entry.asList();
                Map<String, Reply> figures = slotAndFigures.size() < 2
                        ? Map.of()
                        : slotAndFigures.get(1).asMap();
                Row row = new Row(
                        figure(figures, "cpu-usec"),
                        figure(figures, "network-bytes-in"),
                        figure(figures, "network-bytes-out"));
                if (row.equals(new Row(OFF, OFF, OFF))) {
                    return Map.of();
                }
                rows.put((int) slotAndFigures.get(0).asLong(), row);
            }
        }
        return rows;
    }

    private static long figure(Map<String, Reply> figures, String name) {
        Reply figure = figures.get(name);
        return figure == null ? OFF : figure.asLong();
    }

    private static @Nullable Double rate(long from, long to, double divisor) {
        return from == OFF || to < from ? null : (to - from) / divisor;
    }

    /** Where no keys were sampled, the slots share the shard's requests by their input. */
    @Override
    public void addTo(NodeTraffic node) {
        if (usage == null) {
            return;
        }
        node.cluster.addSlotUsage(usage);
        double input =
                usage.values().stream().mapToDouble(SlotStatsSource::input).sum();
        double requests = input > 0 && !node.keysSampled ? node.rates.weight() : 0;
        node.used(kind(), requests > 0 ? "each slot's requests are estimated from its share of the input bytes" : null);
        if (requests > 0) {
            usage.forEach((slot, used) -> node.cluster.addSlot(
                    slot, new Rates(requests * input(used) / input, null, null, null, null, null)));
        }
    }

    private static double input(SlotUsage usage) {
        return requireNonNullElse(usage.inputBytesPerSec(), 0.0);
    }
}
