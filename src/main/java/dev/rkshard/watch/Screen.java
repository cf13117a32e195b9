package dev.rkshard.watch;

import dev.rkshard.base.Printable;
import dev.rkshard.base.Units;
import dev.rkshard.model.traffic.Rates;
import dev.rkshard.report.ReportTables;
import dev.rkshard.report.Table;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lays the latest frame out for a terminal of a given size, with a short history of each row. */
public final class Screen {
    private static final int HISTORY = 12;
    private static final String LEVELS = "▁▂▃▄▅▆▇█";

    private final Deque<Frame> frames = new ArrayDeque<>();
    private Frame.Order order = Frame.Order.REQUESTS;

    public synchronized void add(Frame frame) {
        frames.addLast(frame);
        if (frames.size() > HISTORY) {
            frames.removeFirst();
        }
    }

    public synchronized void nextOrder() {
        order = switch (order) {
            case REQUESTS -> Frame.Order.WRITTEN_BYTES;
            case WRITTEN_BYTES -> Frame.Order.SLOW_COMMANDS;
            case SLOW_COMMANDS -> Frame.Order.REQUESTS;
        };
    }

    /** One line of the screen. */
    public record Line(String text, boolean heading) {}

    public synchronized List<Line> lines(int columns, int rows) {
        Frame frame = frames.peekLast();
        List<Line> lines = new ArrayList<>();
        lines.add(new Line(
                "rkshard watch   "
                        + (frame == null
                                ? "sampling..."
                                : frame.at().truncatedTo(ChronoUnit.SECONDS) + "   "
                                        + Units.decimal(frame.windowSeconds()) + "s window")
                        + "   q quit   s sort: "
                        + order.name().toLowerCase(Locale.ROOT).replace('_', ' '),
                false));
        if (frame == null) {
            return lines;
        }
        frame.notes().stream().limit(2).forEach(note -> lines.add(new Line(Printable.of(note), false)));
        int shardRows = Math.max(3, rows / 4);
        Table shards = table("Shard", ">CPU");
        (frame.shards().size() <= shardRows ? frame.shards() : order.top(frame.shards(), shardRows))
                .forEach(shard -> row(
                        shards,
                        shard.shard(),
                        shard.load() == null || shard.load().cpuPercent() == null
                                ? null
                                : Units.percent(shard.load().cpuPercent() / 100),
                        shard,
                        Frame::shards,
                        Frame.Shard::shard));
        add(lines, shards, columns);
        // Each of the three tables below also takes a heading and a blank line.
        int room = Math.max(3, rows - lines.size() - 6);
        Table slots = table("Slot", "Shard");
        order.top(frame.slots(), Math.max(1, room / 4))
                .forEach(slot -> row(slots, slot.slot(), slot.shard(), slot, Frame::slots, Frame.Slot::slot));
        Table tags = table("Tag", ">Slot");
        order.top(frame.tags(), Math.max(1, room / 4))
                .forEach(tag -> row(tags, "{" + tag.tag() + "}", tag.slot(), tag, Frame::tags, Frame.Tag::tag));
        Table keys = table("Key", ">Slot");
        order.top(frame.keys(), room - slots.rows().size() - tags.rows().size())
                .forEach(key -> row(keys, key.key(), key.slot(), key, Frame::keys, Frame.Key::key));
        Stream.of(slots, tags, keys).forEach(table -> add(lines, table, columns));
        return lines.subList(0, Math.min(rows, lines.size()));
    }

    private static Table table(String name, String second) {
        return new Table(name, second, ">Req/s", ">Writes", ">Written/s", ">Slow", ">History");
    }

    private <T extends Frame.Row> void row(
            Table table,
            Object name,
            @Nullable Object second,
            T row,
            Function<Frame, List<T>> list,
            Function<T, Object> identity) {
        Rates rates = row.rates();
        table.row(
                name,
                second,
                ReportTables.estimate(rates.opsPerSec()),
                rates.writesPerSec() == null ? null : Units.percent(rates.writesPerSec() / rates.weight()),
                Units.bytes(rates.writeBytesPerSec()),
                Units.count(rates.slowCommands()),
                history(identity.apply(row), list, identity));
    }

    /** A gap is a window in which the row was not among the busiest. */
    private <T extends Frame.Row> String history(
            Object wanted, Function<Frame, List<T>> list, Function<T, Object> identity) {
        double[] values = frames.stream()
                .mapToDouble(frame -> list.apply(frame).stream()
                        .filter(row -> identity.apply(row).equals(wanted))
                        .mapToDouble(row -> order.of(row.rates()))
                        .findFirst()
                        .orElse(-1))
                .toArray();
        double greatest = Math.max(1, Arrays.stream(values).max().orElse(0));
        return " ".repeat(HISTORY - values.length)
                + Arrays.stream(values)
                        .mapToObj(value -> value < 0
                                ? " "
                                : String.valueOf(
                                        LEVELS.charAt((int) Math.round(value / greatest * (LEVELS.length() - 1)))))
                        .collect(Collectors.joining());
    }

    private static void add(List<Line> lines, Table table, int columns) {
        lines.add(new Line("", false));
        List<String> text = table.lines(columns);
        for (int i = 0; i < text.size(); i++) {
            lines.add(new Line(text.get(i), i == 0));
        }
    }
}
