package dev.rkshard.heat;

import dev.rkshard.model.SlotSet;
import dev.rkshard.model.SlotStats;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The cumulative figures of CLUSTER SLOT-STATS, by slot. */
record SlotCounters(Map<Integer, Row> rows) {
    /** Bounds the work of one command. */
    private static final int PAGE = 512;

    record Row(long cpuMicros, long inputBytes, long outputBytes) {}

    /** Null where the command is missing or denied, or the statistics are off. */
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
                Map<String, Reply> figures = slotAndFigures.get(1).asMap();
                Reply cpu = figures.get("cpu-usec");
                Reply input = figures.get("network-bytes-in");
                Reply output = figures.get("network-bytes-out");
                if (cpu == null || input == null || output == null) {
                    return null;
                }
                rows.put((int) slotAndFigures.get(0).asLong(), new Row(cpu.asLong(), input.asLong(), output.asLong()));
            }
        }
        return rows.isEmpty() ? null : new SlotCounters(rows);
    }

    /** The slots that were used since the earlier reading. */
    Map<Integer, SlotStats.Usage> since(SlotCounters earlier, double seconds) {
        Map<Integer, SlotStats.Usage> usage = new HashMap<>();
        rows.forEach((slot, now) -> {
            Row then = earlier.rows.get(slot);
            if (then != null && now.inputBytes() > then.inputBytes()) {
                usage.put(
                        slot,
                        new SlotStats.Usage(
                                (now.cpuMicros() - then.cpuMicros()) / seconds / 1e4,
                                (now.inputBytes() - then.inputBytes()) / seconds,
                                (now.outputBytes() - then.outputBytes()) / seconds));
            }
        });
        return usage;
    }
}
