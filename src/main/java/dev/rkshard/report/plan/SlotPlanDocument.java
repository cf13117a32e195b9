package dev.rkshard.report.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.plan.Outcome;
import dev.rkshard.plan.SlotCpu;
import dev.rkshard.plan.slots.Balance;
import dev.rkshard.plan.slots.SlotPlan;
import dev.rkshard.report.CpuTables;
import dev.rkshard.report.Document;
import dev.rkshard.report.ReportTables;
import dev.rkshard.report.Style;
import dev.rkshard.report.Table;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@link SlotPlan} to read. */
public final class SlotPlanDocument {
    private static final int LISTED_MOVES = 15;
    private static final int MANY_MOVES = 1000;
    private static final int LISTED_UNFIXABLE = 10;

    private SlotPlanDocument() {}

    /** {@code nextStep} and its {@code command} are given if there are moves. */
    public static void write(Document page, SlotPlan plan, String nextStep, @Nullable String command) {
        List<String> obstacles = obstacles(plan);
        page.fact(plan.reached() && obstacles.isEmpty() ? Style.GREEN : Style.YELLOW, "Plan", verdict(plan));
        obstacles.forEach(obstacle -> page.fact(Style.YELLOW, "No cure", obstacle));
        page.fact("Bytes", bytes(plan));
        if (plan.cpu() != null) {
            page.fact("CPU", "Busiest master: " + line(plan, plan.cpu(), CpuTables::charged));
        }
        if (plan.requests() != null) {
            String requests = line(plan, plan.requests(), rate -> ReportTables.estimate(rate) + "/s");
            page.fact("Requests", "Busiest master: " + requests);
        }
        if (plan.moves().size() > MANY_MOVES) {
            long largest = plan.moves().stream()
                    .mapToLong(move -> -move.bytes())
                    .sorted()
                    .limit(LISTED_MOVES)
                    .map(Math::abs)
                    .sum();
            page.fact(
                    Style.YELLOW,
                    "Cost",
                    "So many moves take a while. The " + LISTED_MOVES + " largest carry "
                            + Units.percent((double) largest / plan.movedBytes())
                            + " of the bytes. Where heavy slots force light ones to make way, splitting their keys or tags first leaves far less to move.");
        }
        if (!plan.moves().isEmpty()) {
            page.fact("Next", nextStep);
            if (command != null) {
                page.command(Document.FACT_INDENT, command);
            }
        }
        OutcomeSection.masters(page, plan.outcome(), true);
        page.section(
                "Slots that no move can fix",
                plan.unfixable().stream()
                        .limit(LISTED_UNFIXABLE)
                        .map(slot -> describe(slot, plan))
                        .toList());
        Document.more(plan.unfixable(), LISTED_UNFIXABLE).forEach(page::paragraph);
        Table table = new Table(">Slot", "From", "To", ">Bytes", ">Keys", ">Req/s", ">CPU");
        plan.moves().stream()
                .sorted(Comparator.comparingDouble(move -> -size(plan, move)))
                .limit(LISTED_MOVES)
                .forEach(move -> table.row(
                        move.slot(),
                        move.from(),
                        move.to(),
                        Units.bytes(move.bytes()),
                        Units.count(move.keys()),
                        ReportTables.estimate(move.opsPerSec()),
                        CpuTables.charged(move.cpuPercent())));
        page.section("Moves, largest first", table);
        Document.more(plan.moves(), LISTED_MOVES).forEach(page::paragraph);
        page.section("Notes", plan.notes());
    }

    /** Its bytes, or its CPU if that is evened out and is the larger part of a master's. */
    private static double size(SlotPlan plan, SlotPlan.Move move) {
        double bytes = move.bytes() / Math.max(1, plan.bytes().before().mean());
        if (plan.load() != Balance.CPU) {
            return bytes;
        }
        double meanCpu = requireNonNull(plan.cpu()).before().mean();
        return Math.max(bytes, requireNonNull(move.cpuPercent()) / Math.max(1, meanCpu));
    }

    /** What keeps CPU uneven whatever moves. */
    private static List<String> obstacles(SlotPlan plan) {
        return Stream.concat(
                        requireNonNullElse(plan.unfixableMasters(), List.<SlotCpu.Unslotted>of()).stream()
                                .map(SlotCpu.Unslotted::sentence),
                        plan.unfixable().stream()
                                .filter(slot -> slot.reason() == SlotPlan.Reason.TOO_COSTLY)
                                .map(slot -> "Slot " + slot.slot() + " alone takes more than an even master would."))
                .limit(1)
                .map(cause -> "Slot moves cannot even out CPU. " + cause + " See rkshard scan for the remedy.")
                .toList();
    }

    private static String bytes(SlotPlan plan) {
        Long size = plan.meanMaxMemory();
        return size == null
                ? "Heaviest master: " + line(plan, plan.bytes(), Units::bytes)
                : "Fullest master, in keys as a share of the mean maxmemory, scaled to that size: "
                        + line(plan, plan.bytes(), bytes -> Units.percent(bytes / size));
    }

    private static String line(SlotPlan plan, Outcome.Change change, Function<Double, String> unit) {
        return (plan.moves().isEmpty()
                        ? unit.apply(change.before().heaviestMaster())
                        : OutcomeSection.change(change, unit))
                + ". The best possible is " + unit.apply(change.after().best()) + ".";
    }

    private static String verdict(SlotPlan plan) {
        String measures =
                switch (plan.by()) {
                    case BYTES -> "bytes";
                    case REQUESTS -> "requests";
                    case CPU -> "CPU";
                    case BOTH -> plan.load() == Balance.CPU ? "bytes and CPU" : "bytes and requests";
                };
        String are = plan.by() == Balance.CPU ? " is" : " are";
        boolean incurable = !obstacles(plan).isEmpty();
        if (incurable && plan.moves().isEmpty()) {
            return "No moves: CPU is uneven, but no move would relieve the busiest master.";
        }
        if (plan.moves().isEmpty()) {
            boolean oneSlot =
                    plan.unfixable().stream().anyMatch(slot -> slot.reason() != SlotPlan.Reason.KEY_TOO_LARGE);
            return plan.reached() && !oneSlot
                    ? "No moves: " + measures + are + " balanced."
                    : "No moves: " + measures + are + " uneven, but no safe move would relieve the heaviest master.";
        }
        return "Move " + Units.count(plan.moves().size(), "slot") + " (" + Units.bytes(plan.movedBytes()) + ", "
                + Units.count(plan.movedKeys(), "key") + ") to "
                + (incurable ? partialAim(plan) : "even out " + measures) + "."
                + (plan.reached() ? "" : " That helps, but stops short of the best possible.");
    }

    /** What the moves are for, where they cannot even out CPU. */
    private static String partialAim(SlotPlan plan) {
        Outcome.Change cpu = requireNonNull(plan.cpu());
        boolean relieves = cpu.before().heaviestMaster() - cpu.after().heaviestMaster() >= SlotCpu.LEAST_POINTS;
        boolean lightens =
                plan.bytes().after().heaviestMaster() < plan.bytes().before().heaviestMaster();
        return plan.by() == Balance.BOTH && lightens
                ? "even out bytes" + (relieves ? " and relieve the busiest master" : "")
                : "relieve the busiest master";
    }

    private static String describe(SlotPlan.Unfixable slot, SlotPlan plan) {
        String subject = "Slot " + slot.slot() + " on " + slot.shard();
        String remedy = slot.key() != null
                ? " Most of that is the key " + slot.key() + ": scan says what to do about it."
                : slot.tag() != null
                        ? " Most of that is the tag {" + slot.tag() + "}: scan says what to do about it."
                        : "";
        return switch (slot.reason()) {
            case TOO_HEAVY ->
                subject + " holds " + Units.bytes(slot.bytes()) + ", more than an even master's "
                        + Units.bytes(plan.bytes().before().mean()) + "." + remedy;
            case TOO_BUSY ->
                subject + " takes about " + Units.rate(slot.opsPerSec())
                        + " requests a second, more than an even master's "
                        + Units.rate(requireNonNull(plan.requests()).before().mean()) + "." + remedy;
            case TOO_COSTLY ->
                subject + " takes " + CpuTables.charged(slot.cpuPercent()) + " of a core, more than an even master's "
                        + CpuTables.charged(requireNonNull(plan.cpu()).before().mean()) + "."
                        + (slot.key() != null ? " Most of that is the key " + slot.key() + "." : remedy);
            case KEY_TOO_LARGE ->
                subject + " stays: migrating " + (slot.key() == null ? "its largest key" : slot.key()) + " ("
                        + Units.bytes(slot.largestKeyBytes()) + ", over --max-key-bytes "
                        + Units.bytes(plan.maxKeyBytes())
                        + ") would stall two masters. scan says what to do about it.";
        };
    }
}
