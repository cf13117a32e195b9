package dev.rkshard.report.plan;

import dev.rkshard.base.Units;
import dev.rkshard.plan.Outcome;
import dev.rkshard.report.Document;
import dev.rkshard.report.ReportTables;
import dev.rkshard.report.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The cluster before and after a plan. */
final class OutcomeSection {
    private static final int BAR = 8;

    private OutcomeSection() {}

    /** For example "46.6 MiB -> 24.9 MiB (1.93 -> 1.03 times the mean)". */
    static String change(Outcome.Change change, Function<Double, String> unit) {
        Outcome.Skew before = change.before();
        Outcome.Skew after = change.after();
        return unit.apply(before.heaviestMaster()) + " -> " + unit.apply(after.heaviestMaster())
                + (before.mean() > 0 && after.mean() > 0
                        ? " (" + ratio(before) + " -> " + ratio(after) + " times the mean)"
                        : "");
    }

    private static String ratio(Outcome.Skew skew) {
        return String.format(Locale.ROOT, "%.2f", skew.heaviestMaster() / skew.mean());
    }

    static String cpu(@Nullable Double percent) {
        return percent == null ? Units.UNKNOWN : (percent < 0.5 ? "" : "~") + Units.percent(percent / 100);
    }

    static void masters(Document page, Outcome outcome, boolean withSlots) {
        List<String> headings = new ArrayList<>(List.of("Shard", ">Bytes", ">After", ""));
        boolean unequal = outcome.shards().stream()
                        .map(Outcome.Master::maxMemory)
                        .distinct()
                        .count()
                > 1;
        if (unequal) {
            headings.addAll(List.of(">Full", ">After"));
        }
        if (outcome.requests() != null) {
            headings.addAll(List.of(">Req/s", ">After"));
        }
        if (outcome.cpu() != null) {
            headings.addAll(List.of(">CPU", ">After"));
        } else if (outcome.requests() != null) {
            headings.add("");
        }
        if (withSlots) {
            headings.addAll(List.of(">Slots", ">After"));
        }
        Table table = new Table(headings.toArray(String[]::new));
        for (Outcome.Master master : outcome.shards()) {
            List<String> cells = new ArrayList<>(List.of(
                    master.shard(),
                    Units.bytes(master.bytesBefore()),
                    Units.bytes(master.bytesAfter()),
                    bar(master.bytesAfter(), outcome.bytes())));
            if (unequal) {
                cells.addAll(List.of(full(master, 0), full(master, master.bytesAfter() - master.bytesBefore())));
            }
            if (outcome.requests() != null) {
                cells.addAll(List.of(
                        ReportTables.estimate(master.opsPerSecBefore()),
                        ReportTables.estimate(master.opsPerSecAfter())));
            }
            if (outcome.cpu() != null) {
                cells.addAll(List.of(cpu(master.cpuPercentBefore()), cpu(master.cpuPercentAfter())));
            } else if (outcome.requests() != null) {
                cells.add(bar(master.opsPerSecAfter(), outcome.requests()));
            }
            if (withSlots) {
                cells.addAll(List.of(Units.count(master.slotsBefore()), Units.count(master.slotsAfter())));
            }
            table.row(cells.toArray());
        }
        page.heading("Masters, now and as predicted").table(table);
    }

    /** Its used memory as a share of its maxmemory. */
    private static String full(Outcome.Master master, long growth) {
        Long used = master.usedMemory();
        Long max = master.maxMemory();
        return used == null || max == null ? Units.UNKNOWN : Units.percent((double) (used + growth) / max);
    }

    private static String bar(@Nullable Number value, Outcome.Change change) {
        return Table.bar(
                value, Math.max(change.before().heaviestMaster(), change.after().heaviestMaster()), BAR);
    }
}
