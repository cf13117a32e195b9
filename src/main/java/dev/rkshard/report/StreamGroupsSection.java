package dev.rkshard.report;

import dev.rkshard.base.Units;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.StreamGroup;
import dev.rkshard.model.keys.StreamGroups;
import java.time.Duration;

/** A stream's consumer groups, to read. */
public final class StreamGroupsSection {
    private StreamGroupsSection() {}

    /** Writes nothing for a key that has none. */
    public static void write(Document page, KeySize size) {
        StreamGroups groups = size.groups();
        if (groups == null || groups.count() == 0) {
            return;
        }
        String contents = groups.pending() == null || groups.consumers() == null
                ? ", too many to list"
                : " with " + Units.count(groups.pending()) + " pending entries and "
                        + Units.count(groups.consumers(), "consumer");
        page.heading("Consumer groups")
                .paragraph(Units.count(groups.count(), "group") + contents + ": about " + Units.bytes(groups.bytes())
                        + ", which trimming does not free.");
        if (groups.worst().isEmpty()) {
            return;
        }
        Table table = new Table(
                "Group",
                ">Pending",
                ">Over " + Units.duration(StreamGroup.STALE),
                ">Unread",
                ">Consumers",
                ">Idle " + Units.duration(StreamGroup.IDLE),
                ">Last seen",
                "Holds most");
        for (StreamGroup group : groups.worst()) {
            table.row(
                    group.name(),
                    Units.count(group.pending()),
                    Units.count(group.stalePending()),
                    Units.count(group.unread()),
                    Units.count(group.consumers()),
                    Units.count(group.idleConsumers()),
                    group.idleSeconds() == null ? null : Units.duration(Duration.ofSeconds(group.idleSeconds())),
                    group.topConsumer());
        }
        page.table(table);
        if (groups.count() > groups.worst().size()) {
            page.paragraph("And " + Units.count(groups.count() - groups.worst().size()) + " more.");
        }
    }
}
