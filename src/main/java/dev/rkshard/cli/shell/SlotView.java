package dev.rkshard.cli.shell;

import dev.rkshard.model.findings.Subject;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.SlotStats;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.report.ReportTables;
import dev.rkshard.report.Style;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "slot",
        aliases = "slots",
        description = "List the top slots, show what is in one, or give the slots of keys.",
        footer = {"%nExamples:", "  slot", "  slot 1729", "  slot order:{o-1}:status order:{o-1}:items"})
final class SlotView extends ReportView {
    @Parameters(
            paramLabel = "SLOT",
            arity = "0..1",
            description = "A number. Anything else, or whatever follows --, is keys.")
    @Nullable
    Integer number;

    @Override
    void show() {
        if (number == null) {
            list("slots", ranked(keyspace.slots()), rows -> ReportTables.slots(survey, rows));
            return;
        }
        int slot = SlotSet.parse(number.toString()).first();
        List<SlotStats> row =
                keyspace.slots().stream().filter(stats -> stats.slot() == slot).toList();
        if (row.isEmpty()) {
            page.paragraph("Slot " + slot
                    + (survey.scope().slots().contains(slot)
                            ? " is on " + owner(survey, slot)
                                    + (survey.trafficOnly()
                                            ? ". No request for it was captured."
                                            : ". The scan found no keys in it.")
                            : " is outside the scope of this report."));
            return;
        }
        page.table(ReportTables.slots(survey, row));
        problems(about(Subject.Kind.SLOT, slot));
        tags(tag -> tag.slot() == slot);
        keys(key -> key.slot() == slot);
        page.blank();
        page.line(
                Style.DIM, "Only the report's top keys and tags are listed. For this slot's own: scan --slot " + slot);
    }

    static String owner(Survey survey, int slot) {
        return survey.shards().stream()
                .filter(shard -> shard.slotRanges().contains(slot))
                .map(ShardStats::shard)
                .findFirst()
                .orElse("no known shard");
    }
}
