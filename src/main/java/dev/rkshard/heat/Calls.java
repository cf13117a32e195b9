package dev.rkshard.heat;

import dev.rkshard.model.traffic.Rates;

/**
 * What INFO counted. It counts the calls inside a script too, which are no requests.
 *
 * @param all with keys or without
 * @param inScripts the most of the keyed calls that scripts can have made
 */
record Calls(double reads, double writes, double all, double inScripts) {
    static final Calls NONE = new Calls(0, 0, 0, 0);

    /** A doubt of less than this changes no verdict. */
    private static final double NEGLIGIBLE_SHARE = 0.1;

    static Calls of(InfoDelta delta, CommandTable commands, boolean master) {
        return new Calls(
                delta.keyedCalls(commands, command -> !command.writes()),
                master ? delta.keyedCalls(commands, CommandTable.Entry::writes) : 0,
                delta.clientCalls(),
                Math.min(
                        delta.keyedCalls(commands, command -> !command.isScript() && (master || !command.writes())),
                        Steps.Kind.SCRIPT.in(delta).mostCalls()));
    }

    Calls plus(Calls other) {
        return new Calls(reads + other.reads, writes + other.writes, all + other.all, inScripts + other.inScripts);
    }

    Calls times(double part) {
        return new Calls(reads * part, writes * part, all * part, inScripts * part);
    }

    double keyed() {
        return reads + writes;
    }

    /** Whether these can be compared with the requests that MONITOR heard elsewhere. */
    boolean tellsRequests() {
        return inScripts <= NEGLIGIBLE_SHARE * keyed();
    }

    /** The requests that there must have been. */
    Rates leastRates(double seconds) {
        double each = keyed() == 0 ? 0 : (1 - inScripts / keyed()) / seconds;
        return new Rates(
                keyed() * each, inScripts / seconds, reads * each, writes * each, writes == 0 ? 0.0 : null, null);
    }
}
