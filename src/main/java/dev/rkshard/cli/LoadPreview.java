package dev.rkshard.cli;

import dev.rkshard.base.Units;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.traffic.Traffic;
import dev.rkshard.report.Document;
import dev.rkshard.report.ReportTables;
import dev.rkshard.report.Table;
import dev.rkshard.report.TextDocument;
import java.util.function.UnaryOperator;

/** Each shard's load and the hottest keys, on stderr, before the scan begins. */
final class LoadPreview {
    private static final int KEYS = 5;

    private LoadPreview() {}

    static void show(Invocation invocation, Traffic traffic, UnaryOperator<KeyName> presentName) {
        if (traffic.shards().isEmpty()) {
            return;
        }
        double busiest = traffic.shards().values().stream()
                .mapToDouble(shard -> shard.rates().weight())
                .max()
                .orElseThrow();
        Table shards = new Table("Shard", ">CPU", ">Req/s", "");
        traffic.shards()
                .forEach((name, shard) -> shards.row(
                        name,
                        shard.load() == null || shard.load().cpuPercent() == null
                                ? null
                                : Units.percent(shard.load().cpuPercent() / 100),
                        Units.rate(shard.rates().opsPerSec()),
                        Table.bar(shard.rates().opsPerSec(), busiest, 20)));
        Document page = new TextDocument(false).table(shards);
        if (!traffic.keys().isEmpty()) {
            Table keys = new Table("Hottest keys", ">Req/s", ">Slot");
            traffic.keys().stream()
                    .limit(KEYS)
                    .forEach(key -> keys.row(
                            presentName.apply(key.id().key()),
                            ReportTables.estimate(key.rates().opsPerSec()),
                            key.slot()));
            page.table(keys);
        }
        invocation.say(page.paragraph("Scanning keys...").blank());
    }
}
