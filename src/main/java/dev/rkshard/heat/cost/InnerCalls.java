package dev.rkshard.heat.cost;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.stream.Collectors;

/** INFO counts the calls inside a script or transaction twice: under their own names, and in its time. This keeps one. */
final class InnerCalls {
    /** What each line of MONITOR adds to the script that it is heard in. */
    private static final double LINE_MICROS = 2;

    private InnerCalls() {}

    /**
     * A script stands for its calls, and a transaction's commands stand for it.
     *
     * @param roomMicros how much command time the node's CPU can hold
     */
    static List<Charge> countedOnce(List<Charge> all, double reads, double roomMicros) {
        List<Charge> charges =
                all.stream().filter(charge -> !charge.kind.inScript()).toList();
        all.stream()
                .filter(charge -> charge.kind.inScript() && charge.kind.script() != null)
                .collect(Collectors.groupingBy(charge -> requireNonNull(charge.kind.script())))
                .forEach((script, inner) -> describe(
                        charges.stream()
                                .filter(charge -> script.equals(charge.kind.script()))
                                .toList(),
                        inner));
        List<Charge> unheard = charges.stream()
                .filter(charge -> charge.heard == null && charge.command.keyed() && !charge.command.isScript())
                .toList();
        List<Charge> execs = charges.stream()
                .filter(charge -> charge.command.name().equals("exec"))
                .toList();
        double inTransactions = Charge.sum(
                charges,
                charge -> charge.heard == null
                        ? 0
                        : charge.commandMicros * charge.heard.inTransactions() / charge.heard.count());
        reduce(
                execs,
                inTransactions
                        + Charge.sum(
                                charges,
                                charge -> charge.heard == null && charge.command.keyed() ? charge.commandMicros : 0));

        // Of scripts that were not heard, only the CPU tells how much is counted twice. Each read brought a real
        // request.
        double unheardCalls = Charge.sum(unheard, charge -> charge.calls);
        double mayBeInner = unheardCalls == 0
                ? 0
                : Math.min(1, (Charge.sum(charges, charge -> charge.calls) - reads) / unheardCalls);
        double twice = Math.min(
                Math.min(
                        Charge.sum(
                                charges,
                                charge -> charge.heard == null && charge.command.isScript() ? charge.commandMicros : 0),
                        mayBeInner * Charge.sum(unheard, charge -> charge.commandMicros)),
                Charge.sum(charges, charge -> charge.commandMicros) - roomMicros);
        reduce(unheard, twice);
        return charges;
    }

    private static void describe(List<Charge> script, List<Charge> inner) {
        double micros = Charge.sum(script, charge -> charge.commandMicros);
        double slowedBy = Math.min(
                micros / 2,
                LINE_MICROS
                        * Charge.sum(
                                inner, charge -> requireNonNull(charge.heard).count()));
        reduce(script, slowedBy);
        inner.stream()
                .filter(charge -> charge.commandMicros > (micros - slowedBy) / 2)
                .findFirst()
                .ifPresent(most -> script.forEach(charge -> charge.runs = most.command.name()));
    }

    private static void reduce(List<Charge> charges, double micros) {
        double most = Charge.sum(charges, charge -> charge.commandMicros);
        Charge.share(
                charges,
                Math.max(0, Math.min(most, micros)),
                charge -> charge.commandMicros,
                (charge, share) -> charge.commandMicros = Math.max(0, charge.commandMicros - share));
    }
}
