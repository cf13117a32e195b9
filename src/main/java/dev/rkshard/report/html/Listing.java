package dev.rkshard.report.html;

import dev.rkshard.base.Units;
import dev.rkshard.model.survey.Keyspace;
import dev.rkshard.model.survey.PatternStats;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.SlotStats;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.survey.TagStats;
import dev.rkshard.report.ReportTables;
import dev.rkshard.report.Table;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A table that sorts and filters.
 *
 * @param extent how many rows it has, and of how many
 */
record Listing(String id, String title, String extent, List<Cell> headings, List<Row> rows) {
    private static final int MOST_SLOTS = 50;

    record Cell(String text, boolean figure) {}

    record Row(List<Cell> cells) {}

    /** Leaves out those without rows. */
    static List<Listing> all(Survey survey, int rows) {
        Keyspace keyspace = survey.keyspace();
        List<ShardStats> shards = survey.shards();
        List<SlotStats> slots = ReportTables.heaviestAndBusiest(
                keyspace.slots(),
                slot -> (double) slot.weight(),
                slot -> slot.rates().weight(),
                Math.min(rows, MOST_SLOTS));
        return Stream.of(
                        of(
                                "big-keys",
                                "Big keys",
                                ReportTables.bigKeys(first(keyspace.bigKeys(), rows)),
                                keyspace.bigKeys().size()),
                        of(
                                "hot-keys",
                                "Hot keys",
                                ReportTables.hotKeys(first(keyspace.hotKeys(), rows)),
                                keyspace.hotKeys().size()),
                        of(
                                "pattern-list",
                                "Patterns",
                                ReportTables.patterns(patterns(keyspace, rows)),
                                keyspace.patterns().size() + keyspace.unlistedPatterns()),
                        of(
                                "tag-list",
                                "Tags",
                                ReportTables.tags(tags(keyspace, rows)),
                                keyspace.tags().size()),
                        of(
                                "slot-list",
                                "Slots",
                                ReportTables.slots(slots),
                                keyspace.slots().size()),
                        of("shard-list", "Shards", ReportTables.shards(first(shards, rows)), shards.size()),
                        of(
                                "load",
                                "Load",
                                ReportTables.load(first(shards, rows)),
                                shards.stream()
                                        .filter(shard -> shard.load() != null)
                                        .count()))
                .filter(listing -> !listing.rows.isEmpty())
                .toList();
    }

    static List<PatternStats> patterns(Keyspace keyspace, int rows) {
        return ReportTables.heaviestAndBusiest(
                keyspace.patterns(),
                pattern -> (double) pattern.weight(),
                pattern -> pattern.rates().weight(),
                rows);
    }

    static List<TagStats> tags(Keyspace keyspace, int rows) {
        return ReportTables.heaviestAndBusiest(
                keyspace.tags(),
                tag -> (double) tag.weight(),
                tag -> tag.rates().weight(),
                rows);
    }

    static <T> List<T> first(List<T> items, int count) {
        return items.subList(0, Math.min(count, items.size()));
    }

    private static Listing of(String id, String title, Table table, long available) {
        int shown = table.rows().size();
        return new Listing(
                id,
                title,
                shown < available
                        ? Units.count(shown) + " of " + Units.count(available, "row")
                        : Units.count(shown, "row"),
                cells(table, table.headings()),
                table.rows().stream().map(row -> new Row(cells(table, row))).toList());
    }

    /** The columns without a heading are a terminal's bars. */
    private static List<Cell> cells(Table table, List<String> row) {
        List<String> headings = table.headings();
        return IntStream.range(0, headings.size())
                .filter(column -> !headings.get(column).isEmpty())
                .mapToObj(column -> new Cell(row.get(column), table.isFigure(column)))
                .toList();
    }
}
