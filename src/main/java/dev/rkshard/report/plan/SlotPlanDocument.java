package dev.rkshard.report.plan;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Units;
import dev.rkshard.plan.Outcome;
import dev.rkshard.plan.slots.SlotPlan;
import dev.rkshard.report.Document;
import dev.rkshard.report.ReportTables;
import dev.rkshard.report.Style;
import dev.rkshard.report.Table;
import java.util.Comparator;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A {@link SlotPlan} to read. */
public final class SlotPlanDocument {
    private static final int LISTED_MOVES = 15;
    private static final int MANY_MOVES = 1000;
    private static final int LISTED_UNFIXABLE = 10;

    private SlotPlanDocument() {}

    /** {@code nextStep} and its {@code command} are given if there are moves. */
    public static void write(Document page, SlotPlan plan, String nextStep, @Nullable String command) {
        page.fact(plan.reached() ? Style.GREEN : Style.YELLOW, "Plan", verdict(plan));
        page.fact("Bytes", bytes(plan));
        if (plan.requests() != null) {
            page.fact(
                    "Requests",
                    "Busiest master: " + line(plan, plan.requests(), rate -> ReportTables.estimate(rate) + "/s"));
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
        Table table = new Table(">Slot", "From", "To", ">Bytes", ">Keys", ">Req/s");
        plan.moves().stream()
                .sorted(Comparator.comparingLong(move -> -move.bytes()))
                .limit(LISTED_MOVES)
                .forEach(move -> table.row(
                        move.slot(),
                        move.from(),
                        move.to(),
                        Units.bytes(move.bytes()),
                        Units.count(move.keys()),
                        ReportTables.estimate(move.opsPerSec())));
        page.section("Moves, largest first", table);
        Document.more(plan.moves(), LISTED_MOVES).forEach(page::paragraph);
        page.section("Notes", plan.notes());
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
                    case BOTH -> "bytes and requests";
                };
        if (plan.moves().isEmpty()) {
            boolean oneSlot =
                    plan.unfixable().stream().anyMatch(slot -> slot.reason() != SlotPlan.Reason.KEY_TOO_LARGE);
            return plan.reached() && !oneSlot
                    ? "No moves: " + measures + " are balanced."
                    : "No moves: " + measures + " are uneven, but no safe move would relieve the heaviest master.";
        }
        return "Move " + Units.count(plan.moves().size(), "slot") + " (" + Units.bytes(plan.movedBytes()) + ", "
                + Units.count(plan.movedKeys(), "key") + ") to even out " + measures + "."
                + (plan.reached() ? "" : " That helps, but stops short of the best possible.");
    }

    private static String describe(SlotPlan.Unfixable slot, SlotPlan plan) {
        String subject = "Slot " + slot.slot() + " on " + slot.shard();
        String remedy = slot.key() != null
                ? " Most of that is the key " + slot.key() + ": see plan split."
                : slot.tag() != null ? " Most of that is the tag {" + slot.tag() + "}: see plan rename." : "";
        return switch (slot.reason()) {
            case TOO_HEAVY ->
                subject + " holds " + Units.bytes(slot.bytes()) + ", more than an even master's "
                        + Units.bytes(plan.bytes().before().mean()) + "." + remedy;
            case TOO_BUSY ->
                subject + " takes about " + Units.rate(slot.opsPerSec())
                        + " requests a second, more than an even master's "
                        + Units.rate(requireNonNull(plan.requests()).before().mean()) + "." + remedy;
            case KEY_TOO_LARGE ->
                subject + " stays: migrating " + (slot.key() == null ? "its largest key" : slot.key()) + " ("
                        + Units.bytes(slot.largestKeyBytes()) + ", over --max-key-bytes "
                        + Units.bytes(plan.maxKeyBytes())
                        + ") would stall two masters. See plan split.";
        };
    }
}
