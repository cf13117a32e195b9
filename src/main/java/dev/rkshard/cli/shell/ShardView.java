package dev.rkshard.cli.shell;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.survey.Keyspace;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.SlotStats;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.report.Document;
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
    void show(Report report, Document page) {
        Survey survey = report.survey();
        if (name == null) {
            list(page, "shards", survey.shards(), ReportTables::shards);
            part(page, "Load", survey.shards(), shard -> shard.load() != null, ReportTables::load);
            return;
        }
        ShardStats shard = find(survey.shards(), name);
        ShardStats.Server server = shard.server();
        fact(
                page,
                "Shard",
                shard.shard()
                        + (server.build() == null ? "" : ", " + server.build())
                        + (shard.problem() == null ? "" : ". " + shard.problem()));
        fact(
                page,
                "Slots",
                shard.slotRanges().isEmpty() ? "none" : shard.slotRanges().brief());
        fact(
                page,
                "Keys",
                shard.keys() == null
                        ? null
                        : Units.count(shard.keys()) + " in "
                                + ReportTables.sum(
                                        shard.bytes(), shard.coverage().estimatedBytes()));
        fact(
                page,
                "Memory",
                server.usedMemory() == null
                        ? null
                        : Units.bytes(server.usedMemory())
                                + (server.maxMemory() == null ? "" : " of " + Units.bytes(server.maxMemory()))
                                + (server.evictionPolicy() == null ? "" : ", " + server.evictionPolicy()));
        fact(page, "Traffic", traffic(shard.rates()));
        problems(page, report, finding -> shard.shard().equals(finding.subject().shard()));
        ledgers(page, survey, shard);
        part(page, "Load", List.of(shard), own -> own.load() != null, ReportTables::load);
        Keyspace keyspace = survey.keyspace();
        List<SlotStats> slots = keyspace.slots().stream()
                .filter(slot -> slot.shard().equals(shard.shard()))
                .toList();
        part(page, "Slots", ranked(slots), slot -> true, rows -> ReportTables.slots(survey, rows));
        tags(page, survey, tag -> tag.shard().equals(shard.shard()));
        keys(page, keyspace, key -> key.shard().equals(shard.shard()));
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
