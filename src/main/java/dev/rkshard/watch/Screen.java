package dev.rkshard.watch;

import dev.rkshard.base.Printable;
import dev.rkshard.base.Units;
import dev.rkshard.model.cost.NodeCpu;
import dev.rkshard.model.traffic.Rates;
import dev.rkshard.report.CpuLine;
import dev.rkshard.report.CpuTables;
import dev.rkshard.report.Ranking;
import dev.rkshard.report.ReportTables;
import dev.rkshard.report.Table;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lays the latest frame out for a terminal of a given size, with a short history of each row. */
public final class Screen {
    private static final int HISTORY = 12;
    private static final String LEVELS = "▁▂▃▄▅▆▇█";

    /** A node with less has no cause worth a line. */
    private static final double NOTABLE_CPU_PERCENT = 5;

    /** What is listed under the shards. */
    private enum View {
        KEYS,
        COMMANDS,
        CLIENTS
    }

    /** What each view is ranked by after so many presses of the key. */
    private record Sort(Frame.Order keys, CpuTables.CostOrder commands, CpuTables.ClientOrder clients) {}

    private static final List<Sort> SORTS = List.of(
            new Sort(Frame.Order.CPU, CpuTables.CostOrder.CPU, CpuTables.ClientOrder.CPU),
            new Sort(Frame.Order.REQUESTS, CpuTables.CostOrder.CALLS, CpuTables.ClientOrder.CALLS),
            new Sort(Frame.Order.WRITTEN_BYTES, CpuTables.CostOrder.BYTES, CpuTables.ClientOrder.BUFFERS),
            new Sort(Frame.Order.SLOW_COMMANDS, CpuTables.CostOrder.TIME, CpuTables.ClientOrder.CONNECTIONS));

    private final Deque<Frame> frames = new ArrayDeque<>();
    private final Offenders offenders = new Offenders();
    private View view = View.KEYS;
    private int chosenOrder;

    public synchronized void add(Frame frame) {
        frames.addLast(frame);
        offenders.add(frame);
        if (frames.size() > HISTORY) {
            frames.removeFirst();
        }
    }

    public synchronized void nextOrder() {
        chosenOrder = (rank() + 1) % SORTS.size();
    }

    public synchronized void nextView() {
        view = switch (view) {
            case KEYS -> View.COMMANDS;
            case COMMANDS -> View.CLIENTS;
            case CLIENTS -> View.KEYS;
        };
    }

    /** Which sort holds: the second stands in where no CPU is known. */
    private int rank() {
        Frame frame = frames.peekLast();
        return chosenOrder == 0 && frame != null && frame.costs() == null ? 1 : chosenOrder;
    }

    private Frame.Order order() {
        return SORTS.get(rank()).keys;
    }

    private static String word(Enum<?> choice) {
        return choice.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    /** One line of the screen. */
    public record Line(String text, boolean heading) {}

    public synchronized List<Line> lines(int columns, int rows) {
        Frame frame = frames.peekLast();
        List<Line> lines = new ArrayList<>();
        Sort sort = SORTS.get(rank());
        Enum<?> rankedBy =
                switch (view) {
                    case KEYS -> sort.keys;
                    case COMMANDS -> sort.commands;
                    case CLIENTS -> sort.clients;
                };
        String window = frame == null
                ? "sampling..."
                : frame.at().truncatedTo(ChronoUnit.SECONDS) + "  " + Units.decimal(frame.windowSeconds()) + "s";
        lines.add(new Line(
                "rkshard watch  " + window + "  q quit  v " + word(view) + "  s sort: " + word(rankedBy), false));
        if (frame == null) {
            return lines;
        }
        frame.notes().stream().limit(2).forEach(note -> lines.add(new Line(Printable.of(note), false)));
        int shardRows = Math.max(3, rows / 4);
        Table shards = table("Shard", "");
        (frame.shards().size() <= shardRows ? frame.shards() : order().top(frame.shards(), shardRows))
                .forEach(shard -> row(shards, shard.shard(), "", shard, Frame::shards, Frame.Shard::shard));
        add(lines, shards.withoutEmpty(""), columns);
        add(lines, causes(frame, shardRows), columns);
        add(lines, offenders.cooled(Math.max(2, rows / 8)), columns);
        // Each table also takes a heading and a blank line.
        int room = Math.max(1, rows - lines.size() - 2);
        switch (view) {
            case KEYS -> keys(frame, room).forEach(table -> add(lines, table, columns));
            case COMMANDS -> list(lines, frame.costs(), sort.commands::sort, CpuTables::costs, room, columns);
            case CLIENTS -> list(lines, frame.clients(), sort.clients::sort, CpuTables::clients, room, columns);
        }
        return lines.subList(0, Math.min(rows, lines.size()));
    }

    private static Table causes(Frame frame, int most) {
        Map<String, CpuLine> largest = new LinkedHashMap<>();
        Ranking.by(frame.ledgers(), NodeCpu::percent).stream()
                .filter(node -> node.percent() >= NOTABLE_CPU_PERCENT)
                .limit(most)
                .forEach(node -> largest.put(node.node(), frame.causes(node).get(0)));
        return CpuTables.largest(largest);
    }

    /** Keys come first, and slots and tags get a quarter of the room each if that holds a row. */
    private List<Table> keys(Frame frame, int room) {
        int few = Math.max(0, (room - 4) / 4);
        Table slots = table("Slot", "Shard");
        order().top(frame.slots(), few)
                .forEach(slot -> row(slots, slot.slot(), slot.shard(), slot, Frame::slots, Frame.Slot::slot));
        Table tags = table("Tag", ">Slot");
        order().top(frame.tags(), few)
                .forEach(tag -> row(tags, "{" + tag.tag() + "}", tag.slot(), tag, Frame::tags, Frame.Tag::tag));
        int taken = Stream.of(slots, tags)
                .mapToInt(table -> table.rows().isEmpty() ? 0 : table.rows().size() + 2)
                .sum();
        Table keys = table("Key", ">Slot");
        order().top(frame.keys(), room - taken)
                .forEach(key -> row(keys, key.name(), key.slot(), key, Frame::keys, Frame.Key::name));
        return List.of(keys, slots, tags);
    }

    private static <T> void list(
            List<Line> lines,
            @Nullable List<T> items,
            UnaryOperator<List<T>> sort,
            Function<List<T>, Table> table,
            int rows,
            int columns) {
        if (items == null || items.isEmpty()) {
            lines.add(new Line("", false));
            lines.add(new Line(items == null ? "Not measured in this window." : "None in this window.", false));
        } else {
            add(lines, table.apply(ReportTables.first(sort.apply(items), rows)), columns);
        }
    }

    private static Table table(String name, String second) {
        return new Table(name, second, ">CPU", ">Req/s", ">Writes", ">Written/s", ">Slow", ">History");
    }

    private <T extends Frame.Row> void row(
            Table table,
            Object name,
            Object second,
            T row,
            Function<Frame, List<T>> list,
            Function<T, Object> identity) {
        Rates rates = row.rates();
        Double cpu = rates.cpuPercent();
        table.row(
                name,
                second,
                row instanceof Frame.Shard && cpu != null ? Units.percent(cpu / 100) : CpuTables.charged(cpu),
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
                        .mapToDouble(row -> order().of(row.rates()))
                        .findFirst()
                        .orElse(-1))
                .toArray();
        double greatest = Math.max(1, Arrays.stream(values).max().orElse(0));
        StringBuilder bars = new StringBuilder(" ".repeat(HISTORY - values.length));
        for (double value : values) {
            bars.append(value < 0 ? ' ' : LEVELS.charAt((int) Math.round(value / greatest * (LEVELS.length() - 1))));
        }
        return bars.toString();
    }

    private static void add(List<Line> lines, Table table, int columns) {
        if (table.rows().isEmpty()) {
            return;
        }
        lines.add(new Line("", false));
        List<String> text = table.lines(columns);
        for (int i = 0; i < text.size(); i++) {
            lines.add(new Line(text.get(i), i == 0));
        }
    }
}
