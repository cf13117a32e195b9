package dev.rkshard.heat.cost;

import static java.util.Objects.requireNonNull;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.traffic.Client;
import dev.rkshard.model.traffic.NodeWork;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Divides each command's time, which INFO gives exactly, among its keys and clients: by what the server measured where it
 * did, and else by the gaps between MONITOR's lines.
 */
final class CommandTime {
    /** The least gap is a call at its best, and the mean call takes up to this many times as long. */
    private static final double MOST_OVER_LEAST = 3;
    /** What MONITOR adds to a gap. */
    private static final double LINE_MICROS = 1.5;

    private static final int TELLING_SCRIPTS = 50;
    private static final double MOST_MISSED = 1.5;
    private static final double LONGEST_ROUND_TRIP = 300;
    private static final double LEAST_MICROS = 0.3;
    /** No read of a key takes longer than these say, so a gap beyond is idle time. */
    private static final double MOST_MICROS = 30;

    private static final double MOST_MICROS_PER_BYTE = 0.05;
    /** HOTKEYS is believed over the gaps for a key with this part of all command time. */
    private static final double NOTABLE_SHARE = 0.01;

    private final NodeWork work;
    private final KeySizes sizes;
    private final Map<NodeWork.Command, List<Charge>> byCommand = new LinkedHashMap<>();

    private CommandTime(NodeWork work, KeySizes sizes) {
        this.work = work;
        this.sizes = sizes;
    }

    /** The calls inside scripts are among them. */
    static List<Charge> of(NodeWork work, KeySizes sizes) {
        return new CommandTime(work, sizes).charges();
    }

    private List<Charge> charges() {
        Map<String, List<NodeWork.Calls>> heard = work.calls().stream()
                .collect(Collectors.groupingBy(calls -> counted(calls.kind().command())));
        work.commands()
                .forEach(command ->
                        byCommand.put(command, byGaps(command, heard.getOrDefault(command.name(), List.of()))));
        double all =
                work.commands().stream().mapToDouble(NodeWork.Command::micros).sum();
        work.exact().stream()
                .filter(exact -> exact.micros() >= NOTABLE_SHARE * all || !exact.complete())
                .sorted(Comparator.comparing(NodeWork.Exact::complete).thenComparingDouble(exact -> -exact.micros()))
                .forEachOrdered(exact -> {
                    if (exact.complete()) {
                        takeWholeKey(exact);
                    } else {
                        takeLogged(exact);
                    }
                });
        return byCommand.values().stream()
                .flatMap(List::stream)
                .filter(charge -> charge.calls > 0 || charge.commandMicros > 0)
                .toList();
    }

    /** Servers before 7.0 count subcommands under their container. */
    private String counted(String command) {
        return command.contains("|")
                        && work.commands().stream()
                                .noneMatch(known -> known.name().equals(command))
                ? command.substring(0, command.indexOf('|'))
                : command;
    }

    /** The last charge is for the calls that were not heard. */
    private List<Charge> byGaps(NodeWork.Command command, List<NodeWork.Calls> heard) {
        double count = heard.stream().mapToDouble(NodeWork.Calls::count).sum();
        // A few calls that were heard do not stand for a batch that was missed.
        double plausible = MOST_MISSED * work.callsPerHeard() * (count == 0 ? 0 : count + 3 * Math.sqrt(count) + 2);
        // MONITOR slows a script of many calls down by any factor, so the time heard says nothing there.
        double part = command.calls() <= plausible || (command.isScript() && count >= TELLING_SCRIPTS)
                ? 1
                : MOST_MISSED * work.callsPerHeard() * count / command.calls();
        List<Charge> charges = heard.stream()
                .map(calls -> new Charge(command, calls.kind(), calls, command.calls() * part * calls.count() / count))
                .collect(Collectors.toCollection(ArrayList::new));
        double micros = count == 0 ? 0 : command.micros() * part;
        // A client that waits for each reply leaves at least its round trip in every gap, which is no cost of the
        // command.
        double inReads = Charge.sum(charges, charge -> charge.calls * firstOfRead(charge));
        double surplus = Charge.sum(charges, charge -> charge.calls * least(charge)) - micros;
        double shortest = charges.stream()
                .filter(charge -> firstOfRead(charge) > 0.9)
                .mapToDouble(this::least)
                .min()
                .orElse(0);
        double roundTrip =
                Math.max(0, Math.min(Math.min(shortest, LONGEST_ROUND_TRIP), surplus / Math.max(1, inReads)));
        ToDoubleFunction<Charge> atBest = charge ->
                charge.calls * Math.max(LEAST_MICROS, least(charge) - (firstOfRead(charge) > 0.9 ? roundTrip : 0));
        double sure = Math.min(micros, MOST_OVER_LEAST * Charge.sum(charges, atBest));
        Charge.share(charges, sure, atBest, (charge, share) -> charge.commandMicros = share);
        // Calls whose cost varies show in their mean gap. What not even that leaves room for was not heard.
        ToDoubleFunction<Charge> room = charge -> Math.max(0, charge.calls * mean(charge) - charge.commandMicros);
        Charge.share(
                charges,
                Math.min(micros - sure, MOST_OVER_LEAST * Charge.sum(charges, room)),
                room,
                (charge, share) -> charge.commandMicros += share);
        Charge rest = Charge.unheard(command, null, null, onlySender(command));
        rest.calls = Math.max(0, command.calls() - Charge.sum(charges, charge -> charge.calls) - 1e-6);
        rest.commandMicros = Math.max(0, command.micros() - Charge.sum(charges, charge -> charge.commandMicros) - 1e-6);
        charges.add(rest);
        return charges;
    }

    private static double firstOfRead(Charge charge) {
        return requireNonNull(charge.heard).reads() / charge.heard.count();
    }

    private double least(Charge charge) {
        NodeWork.Calls calls = requireNonNull(charge.heard);
        // A script never waits between its calls.
        return charge.kind.inScript() ? mean(charge) : bounded(charge, calls.leastMicros());
    }

    private double mean(Charge charge) {
        return bounded(charge, requireNonNull(charge.heard).meanMicros());
    }

    private double bounded(Charge charge, double gap) {
        Long size = charge.isOfOneKey() && !charge.command.writes() ? sizes.of(charge.kind.key()) : null;
        NodeWork.Calls calls = requireNonNull(charge.heard);
        double most = size == null
                ? Double.POSITIVE_INFINITY
                : MOST_MICROS + MOST_MICROS_PER_BYTE * (size.doubleValue() + calls.inputBytes() / calls.count());
        return Math.max(LEAST_MICROS, Math.min(most, gap - LINE_MICROS));
    }

    /** The client whose connections alone had last run this command, going by CLIENT LIST. */
    private @Nullable Client onlySender(NodeWork.Command command) {
        List<Client> senders = work.clients().stream()
                .filter(client -> client.lastCommands().contains(command.name()))
                .map(NodeWork.Connections::client)
                .toList();
        return senders.size() == 1 ? senders.get(0) : null;
    }

    /** A log has only the slow calls, so their key took at least that long. */
    private void takeLogged(NodeWork.Exact logged) {
        byCommand.forEach((command, charges) -> {
            // The log also has the slow calls inside scripts, whose time is the script's.
            boolean inScripts = Charge.sum(charges, charge -> charge.kind.inScript() ? charge.commandMicros : 0)
                    > command.micros() / 2;
            if (logged.micros() > 0
                    && !inScripts
                    && logged.command() != null
                    && command.name().equals(counted(logged.command()))) {
                List<Charge> own = charges.stream()
                        .filter(charge -> !charge.kind.inScript()
                                && (logged.script() == null || logged.script().equals(charge.kind.script()))
                                && (logged.key() == null
                                        ? charge.kind.key() == null
                                                && Objects.equals(charge.kind.client(), logged.client())
                                        : charge.kind.key() != null
                                                && charge.keys()
                                                        .contains(logged.key().key())))
                        .toList();
                if (Charge.sum(own, charge -> charge.commandMicros) < logged.micros()) {
                    fix(charges, own.isEmpty() ? List.of(add(charges, logged)) : own, logged.micros());
                }
            }
        });
    }

    private static Charge add(List<Charge> charges, NodeWork.Exact exact) {
        Charge rest = charges.get(charges.size() - 1);
        Charge charge = Charge.unheard(
                rest.command,
                exact.script(),
                exact.key(),
                exact.client() != null ? exact.client() : rest.kind.client());
        // Where the server does not count them, they are taken to be calls of the usual cost.
        charge.calls = exact.calls() > 0
                ? exact.calls()
                : rest.command.calls() * Math.min(1, exact.micros() / rest.command.micros());
        rest.calls = Math.max(0, rest.calls - charge.calls);
        charges.add(0, charge);
        return charge;
    }

    private void takeWholeKey(NodeWork.Exact measured) {
        KeyName key = requireNonNull(measured.key()).key();
        List<Charge> own = byCommand.values().stream()
                .flatMap(List::stream)
                .filter(charge -> charge.kind.key() != null
                        && !charge.publishes()
                        && charge.keys().contains(key))
                .toList();
        double estimate = Charge.sum(own, charge -> charge.commandMicros);
        if (own.isEmpty()) {
            takeUnheardKey(measured);
        } else if (own.stream().allMatch(Charge::isOfOneKey) && estimate > 0) {
            // The server splits a script's time among the keys that it declares, used or not, which tells less.
            own.stream()
                    .collect(Collectors.groupingBy(charge -> charge.command))
                    .forEach((command, same) -> fix(
                            requireNonNull(byCommand.get(command)),
                            same,
                            measured.micros() * Charge.sum(same, charge -> charge.commandMicros) / estimate));
        }
    }

    /** HOTKEYS does not name the command. It is the one that alone has so much time to spare. */
    private void takeUnheardKey(NodeWork.Exact measured) {
        ToDoubleFunction<List<Charge>> spare = charges -> charges.get(charges.size() - 1).commandMicros;
        List<List<Charge>> candidates = byCommand.entrySet().stream()
                .filter(command ->
                        command.getKey().keyed() && spare.applyAsDouble(command.getValue()) >= measured.micros() / 2)
                .map(Map.Entry::getValue)
                .toList();
        // A script's time includes that of its calls, and the server charges the key for the script.
        candidates.stream()
                .filter(charges -> candidates.size() == 1
                        || charges.get(0).command.isScript()
                        || candidates.stream()
                                .noneMatch(other -> other.get(0).command.isScript()))
                .min(Comparator.comparingDouble(charges -> Math.abs(spare.applyAsDouble(charges) - measured.micros())))
                .ifPresent(charges -> fix(charges, List.of(add(charges, measured)), measured.micros()));
    }

    /** Sets the time of some of a command's charges, and has the estimated ones share what is left. */
    private static void fix(List<Charge> all, List<Charge> some, double micros) {
        some.forEach(charge -> charge.exact = false);
        double free = all.get(0).command.micros() - Charge.sum(all, charge -> charge.exact ? charge.commandMicros : 0);
        double taken = Math.max(0, Math.min(free, micros));
        Charge.share(
                some, taken, charge -> charge.commandMicros + 1e-9, (charge, share) -> charge.commandMicros = share);
        some.forEach(charge -> charge.exact = true);
        List<Charge> others = all.stream().filter(charge -> !charge.exact).toList();
        if (Charge.sum(others, charge -> charge.calls) == 0) {
            // No other call is left to have taken it: the two measurements only differ in their time.
            others.forEach(charge -> charge.commandMicros = 0);
            Charge.share(
                    some,
                    free - taken,
                    charge -> charge.commandMicros,
                    (charge, share) -> charge.commandMicros += share);
        } else {
            Charge.share(
                    others,
                    free - taken,
                    charge -> charge.commandMicros + 1e-9 * charge.calls,
                    (charge, share) -> charge.commandMicros = share);
        }
    }
}
