package dev.rkshard.heat;

import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.traffic.SlotUsage;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The cumulative figures of CLUSTER SLOT-STATS, by slot. */
record SlotCounters(Map<Integer, Row> rows) {
    /** Bounds the work of one command. */
    private static final int PAGE = 512;

    private static final long OFF = -1;

    /** Each figure can be {@link #OFF} by itself. */
    record Row(long cpuMicros, long inputBytes, long outputBytes) {}

    /** Null where the command is missing or denied, or all these statistics are off. */
    static @Nullable SlotCounters read(NodeConnection connection, SlotSet slots) {
        Map<Integer, Row> rows = new HashMap<>();
        for (int first :
                slots.stream().map(slot -> slot / PAGE * PAGE).distinct().toArray()) {
            Reply page = connection.call(ReadCommand.CLUSTER_SLOT_STATS, "SLOTSRANGE", first, first + PAGE - 1);
            if (page.isError()) {
                return null;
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
                    return null;
                }
                rows.put((int) slotAndFigures.get(0).asLong(), row);
            }
        }
        return rows.isEmpty() ? null : new SlotCounters(rows);
    }

    private static long figure(Map<String, Reply> figures, String name) {
        Reply figure = figures.get(name);
        return figure == null ? OFF : figure.asLong();
    }

    /** The slots that were used since the earlier reading. */
    Map<Integer, SlotUsage> since(SlotCounters earlier, double seconds) {
        Map<Integer, SlotUsage> usage = new HashMap<>();
        rows.forEach((slot, now) -> {
            Row then = earlier.rows.get(slot);
            if (then != null) {
                Double cpu = rate(then.cpuMicros(), now.cpuMicros(), seconds * 1e4);
                Double input = rate(then.inputBytes(), now.inputBytes(), seconds);
                Double output = rate(then.outputBytes(), now.outputBytes(), seconds);
                if (Stream.of(cpu, input).anyMatch(figure -> figure != null && figure > 0)) {
                    usage.put(slot, new SlotUsage(cpu, input, output));
                }
            }
        });
        return usage;
    }

    private static @Nullable Double rate(long from, long to, double divisor) {
        return from == OFF || to < from ? null : (to - from) / divisor;
    }
}
