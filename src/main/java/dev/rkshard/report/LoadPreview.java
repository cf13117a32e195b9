package dev.rkshard.report;

import dev.rkshard.base.Units;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.traffic.Traffic;
import java.util.function.UnaryOperator;

/** Each shard's load and the hottest keys, before the scan begins. */
public final class LoadPreview {
    private static final int KEYS = 5;

    private LoadPreview() {}

    /** Empty if no traffic was sampled. */
    public static Document of(Traffic traffic, UnaryOperator<KeyName> presentName) {
        Document page = new TextDocument(false);
        if (traffic.shards().isEmpty()) {
            return page;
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
        page.table(shards);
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
        return page.paragraph("Scanning keys...").blank();
    }
}
