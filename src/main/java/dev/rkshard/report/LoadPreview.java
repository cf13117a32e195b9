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
        traffic.shards()
                .forEach((name, shard) -> shards.row(
                        name,
                        shard.load() == null || shard.load().cpuPercent() == null
                                ? null
                                : Units.percent(shard.load().cpuPercent() / 100),
                        Table.bar(shard.load() == null ? null : shard.load().cpuPercent(), 100, 20),
                        Units.rate(shard.rates().opsPerSec()),
                        Table.bar(shard.rates().opsPerSec(), busiest, 20)));
        page.table(shards);
        NodeCpu node = CpuTables.busiest(nodes, limits);
        if (node != null) {
            page.section(
                            CpuTables.title(node),
                            CpuTables.ledger(node, costs.on(node.node()), KEYS, name -> present(name, presentName)))
                    .blank();
        }
        if (!traffic.keys().isEmpty()) {
            // Beside a busy node, the key with the most requests would be taken for its cause.
            Table keys =
                    new Table(node == null ? "Hottest keys" : "Most requests, whatever they cost", ">Req/s", ">Slot");
            traffic.keys().stream()
                    .limit(KEYS)
                    .forEach(key -> keys.row(
                            presentName.apply(key.id().key()),
                            ReportTables.estimate(key.rates().opsPerSec()),
                            key.slot()));
            page.table(keys);
        }
        return page.paragraph("Scanning keys...").blank();
    }

    /** Until there is a report, every kind of name is hidden as a key is. */
    private static Name present(Name name, UnaryOperator<KeyName> presentName) {
        return presentName.apply(KeyName.parse(name.toString()));
    }
}
