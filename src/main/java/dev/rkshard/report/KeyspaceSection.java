package dev.rkshard.report;

import dev.rkshard.model.survey.Keyspace;
import dev.rkshard.model.survey.Survey;
import java.util.List;
import java.util.stream.Stream;

/**
 * One table of top rows, as the text and Markdown reports both show it.
 *
 * @param whyEmpty what to say in place of a table without rows
 */
public record KeyspaceSection(String title, Table table, String whyEmpty) {
    private static final int ROWS = 10;

    /** Leaves out an empty table unless its absence could be misread. */
    public static List<KeyspaceSection> of(Survey survey) {
        Keyspace keyspace = survey.keyspace();
        return Stream.of(
                        new KeyspaceSection(
                                "Big keys",
                                ReportTables.bigKeys(
                                        keyspace.bigKeys().stream().limit(ROWS).toList()),
                                ""),
                        new KeyspaceSection(
                                "Hot keys",
                                ReportTables.hotKeys(
                                        keyspace.hotKeys().stream().limit(ROWS).toList()),
                                survey.heat().measured()
                                        ? "No key was seen in use where traffic was sampled."
                                        : "Not measured."),
                        new KeyspaceSection(
                                "Slots",
                                ReportTables.slots(ReportTables.heaviestAndBusiest(
                                        keyspace.slots(),
                                        slot -> (double) slot.weight(),
                                        slot -> slot.rates().weight(),
                                        ROWS / 2)),
                                ""),
                        new KeyspaceSection(
                                "Tags",
                                ReportTables.tags(ReportTables.heaviestAndBusiest(
                                        keyspace.tags(),
                                        tag -> (double) tag.weight(),
                                        tag -> tag.rates().weight(),
                                        ROWS / 2)),
                                ""),
                        new KeyspaceSection(
                                "Patterns",
                                ReportTables.patterns(ReportTables.heaviestAndBusiest(
                                        keyspace.patterns(),
                                        pattern -> (double) pattern.weight(),
                                        pattern -> pattern.rates().weight(),
                                        2 * ROWS)),
                                ""))
                .filter(section -> !section.table.rows().isEmpty() || !section.whyEmpty.isEmpty())
                .toList();
    }
}
