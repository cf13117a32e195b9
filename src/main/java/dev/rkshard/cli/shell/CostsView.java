package dev.rkshard.cli.shell;

import dev.rkshard.model.cost.Cost;
import dev.rkshard.report.CpuTables;
import dev.rkshard.report.Style;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "costs",
        aliases = "cost",
        description = "List what takes the CPU, by command, key and client.",
        footer = {"%nExamples:", "  costs", "  costs 7001 --sort time"})
final class CostsView extends ReportView {
    @Parameters(paramLabel = "SHARD", arity = "0..1", description = "Only this shard's, with its replicas'.")
    @Nullable
    String name;

    @Option(
            names = "--sort",
            paramLabel = "cpu|calls|bytes|time",
            description = "What to rank by; time is that of one call. Default: cpu.")
    CpuTables.CostOrder order = CpuTables.CostOrder.CPU;

    @Override
    void show() {
        String shard =
                name == null ? null : ShardView.find(survey.shards(), name).shard();
        List<Cost> costs = survey.costs().calls();
        if (costs == null) {
            page.paragraph("Costs were not measured for this report.");
            return;
        }
        List<Cost> wanted = costs.stream()
                .filter(cost -> shard == null || cost.shard().equals(shard))
                .toList();
        list("costs", order.sort(wanted), CpuTables::costs);
        if (!wanted.isEmpty()) {
            page.line(Style.DIM, CpuTables.LEGEND);
        }
    }
}
