package dev.rkshard.heat.source;

import java.util.List;

/** Scripts or transactions that ran. Each is one step, whose lines MONITOR cannot send until it has ended. */
public record AtomicRuns(double runs, double micros) {
    public static final AtomicRuns NONE = new AtomicRuns(0, 0);
    /** A step that runs for less holds too few calls to matter. */
    public static final int NOTABLE_MICROS = 150;

    /** More than any server manages. */
    private static final int MOST_CALLS_PER_MICRO = 3;

    /** The two kinds, which INFO counts apart. */
    public enum Kind {
        SCRIPT,
        TRANSACTION;

        public List<String> commands() {
            return this == SCRIPT
                    ? List.of("eval", "evalsha", "eval_ro", "evalsha_ro", "fcall", "fcall_ro")
                    : List.of("exec");
        }

        public AtomicRuns in(InfoDelta delta) {
            return new AtomicRuns(delta.sum(commands(), "calls"), delta.sum(commands(), "usec"));
        }
    }

    public AtomicRuns plus(AtomicRuns other) {
        return new AtomicRuns(runs + other.runs, micros + other.micros);
    }

    /** The most calls that they had time for. */
    public double mostCalls() {
        return micros * MOST_CALLS_PER_MICRO;
    }

    public double microsEach() {
        return runs == 0 ? 0 : micros / runs;
    }
}
