package dev.rkshard.cli.shell;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.SlotStats;
import dev.rkshard.report.MemoryTables;
import dev.rkshard.report.ReportTables;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "shard",
        aliases = "shards",
        description = "List the shards, or show what is on one.",
        footer = {"%nExamples:", "  shard", "  shard 10.0.0.1:7001", "  shard 7001"})
final class ShardView extends ReportView {
    @Parameters(
            paramLabel = "SHARD",
            arity = "0..1",
            description = "Its name, or its host or port if only one has that.")
    @Nullable
    String name;

    @Override
    void show() {
        if (name == null) {
            list("shards", survey.shards(), ReportTables::shards);
            part("Load", survey.shards(), shard -> shard.load() != null, ReportTables::load);
            part("Memory", survey.memoryLedgers(), node -> true, MemoryTables::nodes);
            return;
        }
        ShardStats shard = find(survey.shards(), name);
        ShardStats.Server server = shard.server();
        String build = server.build() == null ? "" : ", " + server.build();
        fact("Shard", shard.shard() + build + (shard.problem() == null ? "" : ". " + shard.problem()));
        SlotSet owned = shard.slotRanges();
        fact("Slots", owned.isEmpty() ? "none" : owned.brief());
        fact("Keys", shard.keys() == null ? null : Units.count(shard.keys()) + " in " + ReportTables.sum(shard));
        String limit = server.maxMemory() == null ? "" : " of " + Units.bytes(server.maxMemory());
        String policy = server.evictionPolicy() == null ? "" : ", " + server.evictionPolicy();
        fact("Memory", server.usedMemory() == null ? null : Units.bytes(server.usedMemory()) + limit + policy);
        fact("Traffic", traffic(shard.rates()));
        problems(finding -> shard.shard().equals(finding.subject().shard()));
        ledgers(shard);
        shard.memoryLedgers()
                .forEach(node -> page.section(MemoryTables.title(node), MemoryTables.ledger(survey, node)));
        part("Load", List.of(shard), own -> own.load() != null, ReportTables::load);
        List<SlotStats> slots = keyspace.slots().stream()
                .filter(slot -> slot.shard().equals(shard.shard()))
                .toList();
        part("Slots", ranked(slots), slot -> true, rows -> ReportTables.slots(survey, rows));
        tags(tag -> tag.shard().equals(shard.shard()));
        keys(key -> key.shard().equals(shard.shard()));
    }

    static ShardStats find(List<ShardStats> shards, String name) {
        List<ShardStats> matching = shards.stream()
                .filter(shard -> shard.shard().equalsIgnoreCase(name)
                        || shard.shard().endsWith(":" + name)
                        || shard.shard().startsWith(name + ":")
                        || name.equals(shard.server().nodeId()))
                .toList();
        if (matching.size() != 1) {
            throw Failure.usage(
                    (matching.isEmpty() ? "There is no such shard" : "That fits several shards") + ". The report has "
                            + shards.stream().map(ShardStats::shard).collect(Collectors.joining(", ")) + ".");
        }
        return matching.get(0);
    }
}
