package dev.rkshard.heat.source;

import dev.rkshard.model.traffic.Rates;

/**
 * What INFO counted. It counts the calls inside a script too, which are no requests.
 *
 * @param all with keys or without
 * @param inScripts the most of the keyed calls that scripts can have made
 */
public record CallCounts(double reads, double writes, double all, double inScripts) {
    public static final CallCounts NONE = new CallCounts(0, 0, 0, 0);

    /** A doubt of less than this changes no verdict. */
    private static final double NEGLIGIBLE_SHARE = 0.1;

    public static CallCounts of(InfoDelta delta, CommandTable commands, boolean master) {
        return new CallCounts(
                delta.keyedCalls(commands, command -> !command.writes()),
                master ? delta.keyedCalls(commands, CommandTable.Entry::writes) : 0,
                delta.clientCalls(),
                Math.min(
                        delta.keyedCalls(commands, command -> !command.isScript() && (master || !command.writes())),
                        AtomicRuns.Kind.SCRIPT.in(delta).mostCalls()));
    }

    public CallCounts plus(CallCounts other) {
        return new CallCounts(reads + other.reads, writes + other.writes, all + other.all, inScripts + other.inScripts);
    }

    public CallCounts times(double part) {
        return new CallCounts(reads * part, writes * part, all * part, inScripts * part);
    }

    public double keyed() {
        return reads + writes;
    }

    /** Whether these can be compared with the requests that MONITOR heard elsewhere. */
    public boolean tellsRequests() {
        return inScripts <= NEGLIGIBLE_SHARE * keyed();
    }

    /** The requests that there must have been. */
    public Rates leastRates(double seconds) {
        double each = keyed() == 0 ? 0 : (1 - inScripts / keyed()) / seconds;
        return new Rates(
                keyed() * each, inScripts / seconds, reads * each, writes * each, writes == 0 ? 0.0 : null, null);
    }
}
