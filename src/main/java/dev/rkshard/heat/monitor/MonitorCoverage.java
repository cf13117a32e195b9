package dev.rkshard.heat.monitor;

import dev.rkshard.heat.source.CallCounts;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;

/** The periods of one window on one node, and which of its calls the sample stands for. */
final class MonitorCoverage {
    /** A period with this many times the usual calls holds a batch or a wave. */
    private static final double SURGE = 2;
    /** MONITOR takes up to half of a saturated node's throughput. */
    private static final double GREATEST_SLOWDOWN = 2.5;

    private static final double USUAL_SLOWDOWN = 1.3;
    /** Fewer lines do not tell how much MONITOR slowed the node. */
    private static final int TELLING_LINES = 200;

    /** What became of a period. */
    enum Kind {
        /** Bursts sampled it, or their budget did not reach. */
        HEARD,
        /** Too calm to listen in. Keys count as idle there, so their rates are lower bounds. */
        CALM,
        /** Before listening could begin, or after it ended. Keys' rates are those of the other time. */
        MISSED
    }

    /**
     * What bursts gave.
     *
     * @param broken how many of them were dropped before their time
     */
    record Sample(double seconds, long keyedLines, long lines, long broken) {
        static final Sample NONE = new Sample(0, 0, 0, 0);

        Sample minus(Sample other) {
            return new Sample(
                    seconds - other.seconds, keyedLines - other.keyedLines, lines - other.lines, broken - other.broken);
        }
    }

    /** The time between two readings of INFO. */
    record Period(Kind kind, double seconds, CallCounts calls, Sample sample) {}

    private final List<Period> periods = new ArrayList<>();

    private int inEarlierSeconds;

    /** If a second has passed, or the window: the requests a second that each one sampled in that time stands for. */
    Optional<Double> endSecond(boolean last) {
        List<Period> latest = periods.subList(inEarlierSeconds, periods.size());
        double seconds = sum(latest, Period::seconds);
        if (seconds < 1 && !last) {
            return Optional.empty();
        }
        inEarlierSeconds = periods.size();
        double lines = sum(latest, period -> (double) period.sample().keyedLines());
        double byCounters = Math.max(1, sum(latest, period -> period.calls().keyed()) / Math.max(1, lines));
        // A batch that the bursts missed is in the counters too, but not in the time.
        return Optional.of(
                latest.isEmpty()
                        ? 0
                        : Math.min(byCounters, USUAL_SLOWDOWN / shareOfTime(latest)) / Math.max(1, seconds));
    }

    void add(Period period) {
        periods.add(period);
    }

    CallCounts calls(Kind kind) {
        return of(kind).stream().map(Period::calls).reduce(CallCounts.NONE, CallCounts::plus);
    }

    double seconds(Kind kind) {
        return sum(of(kind), Period::seconds);
    }

    /** Time that was missed is taken to be like the time that was heard. These are its calls if it had far more. */
    CallCounts missedWave() {
        CallCounts missed = calls(Kind.MISSED);
        boolean wave = missed.keyed() >= TELLING_LINES
                && missed.keyed() * seconds(Kind.HEARD)
                        > SURGE * calls(Kind.HEARD).keyed() * seconds(Kind.MISSED);
        return wave ? missed : CallCounts.NONE;
    }

    /** The part of the heard periods' calls that the sample holds, by the best counter that the node has. */
    double shareOfCalls() {
        List<Period> heard = of(Kind.HEARD);
        CallCounts calls = calls(Kind.HEARD);
        double seen = sum(heard, period -> (double) period.sample().keyedLines());
        // Counters that fall well short of what was heard do not know these commands.
        if (seen > 0 && calls.keyed() >= seen / 2) {
            return Math.min(1, seen / calls.keyed());
        }
        return seen > 0 && calls.all() >= seen / 2
                ? Math.min(1, sum(heard, period -> (double) period.sample().lines()) / calls.all())
                : shareOfTime(heard);
    }

    /**
     * The part of a steady key's requests that the sample holds. A batch is heard all at once or not at all, so where
     * there was one the counters do not tell, and the time does, less what MONITOR slowed the node in other periods.
     */
    double shareOfSteadyTraffic() {
        List<Period> heard = of(Kind.HEARD);
        double[] rates =
                heard.stream().mapToDouble(MonitorCoverage::rate).sorted().toArray();
        Predicate<Period> isSteady =
                period -> period.sample().broken() == 0 && rate(period) <= SURGE * rates[(rates.length - 1) / 2];
        if (heard.stream().allMatch(isSteady)) {
            return shareOfCalls();
        }
        List<Period> steady = heard.stream().filter(isSteady).toList();
        double lines = sum(steady, period -> (double) period.sample().lines());
        double slowdown = lines < TELLING_LINES
                ? 1
                : shareOfTime(steady) * sum(steady, period -> period.calls().all()) / lines;
        return Math.min(1, shareOfTime(heard) / Math.min(GREATEST_SLOWDOWN, Math.max(1 / GREATEST_SLOWDOWN, slowdown)));
    }

    /** Of the heard periods, with keys or without: by the counters, as far as MONITOR can have slowed the node. */
    double callsPerLine() {
        List<Period> heard = of(Kind.HEARD);
        double lines = sum(heard, period -> (double) period.sample().lines());
        return Math.min(calls(Kind.HEARD).all() / Math.max(1, lines), GREATEST_SLOWDOWN / shareOfTime(heard));
    }

    private static double rate(Period period) {
        return period.calls().all() / period.seconds();
    }

    private static double shareOfTime(List<Period> some) {
        return Math.min(1, Math.max(1e-3, sum(some, period -> period.sample().seconds())) / sum(some, Period::seconds));
    }

    private List<Period> of(Kind kind) {
        return periods.stream().filter(period -> period.kind() == kind).toList();
    }

    private static double sum(List<Period> some, ToDoubleFunction<Period> figure) {
        return some.stream().mapToDouble(figure).sum();
    }
}
