package dev.rkshard.report;

import dev.rkshard.base.Units;
import dev.rkshard.model.cost.Costs;
import dev.rkshard.model.cost.NodeCpu;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.Name;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.traffic.Traffic;
import java.util.List;
import java.util.function.UnaryOperator;

/** Each shard's load, where the busiest node's CPU goes, and the hottest keys, before the scan begins. */
public final class LoadPreview {
    private static final int KEYS = 5;

    private LoadPreview() {}

    /** Empty if no traffic was sampled. */
    public static Document of(
            Traffic traffic, List<NodeCpu> nodes, Costs costs, Limits limits, UnaryOperator<KeyName> presentName) {
        Document page = new TextDocument(false);
        if (traffic.shards().isEmpty()) {
            return page;
        }
        double busiest = traffic.shards().values().stream()
                .mapToDouble(shard -> shard.rates().weight())
                .max()
                .orElseThrow();
        Table shards = new Table("Shard", ">CPU", "", ">Req/s", "");
        traffic.shards().forEach((name, shard) -> {
            Double cpu = shard.load() == null ? null : shard.load().cpuPercent();
            Double rate = shard.rates().opsPerSec();
            String share = cpu == null ? null : Units.percent(cpu / 100);
            shards.row(name, share, Table.bar(cpu, 100, 20), Units.rate(rate), Table.bar(rate, busiest, 20));
        });
        page.table(shards);
        NodeCpu node = CpuTables.busiest(nodes, limits);
        if (node != null) {
            // Until there is a report, every kind of name is hidden as a key is.
            UnaryOperator<Name> present = name -> presentName.apply(KeyName.parse(name.toString()));
            page.section(CpuTables.title(node), CpuTables.ledger(node, costs.on(node.node()), KEYS, present))
                    .blank();
        }
        if (!traffic.keys().isEmpty()) {
            // Beside a busy node, the key with the most requests would be taken for its cause.
            Table keys =
                    new Table(node == null ? "Hottest keys" : "Most requests, whatever they cost", ">Req/s", ">Slot");
            for (Traffic.Key key : ReportTables.first(traffic.keys(), KEYS)) {
                String requests = ReportTables.estimate(key.rates().opsPerSec());
                keys.row(presentName.apply(key.id().key()), requests, key.slot());
            }
            page.table(keys);
        }
        return page.paragraph("Scanning keys...").blank();
    }
}
