package dev.rkshard.heat;

import java.util.List;

/** Scripts or transactions that ran. Each is one step, whose lines MONITOR cannot send until it has ended. */
record Steps(double runs, double micros) {
    static final Steps NONE = new Steps(0, 0);
    /** A step that runs for less holds too few calls to matter. */
    static final int NOTABLE_MICROS = 150;

    /** More than any server manages. */
    private static final int MOST_CALLS_PER_MICRO = 3;

    /** The two kinds, which INFO counts apart. */
    enum Kind {
        SCRIPT,
        TRANSACTION;

        List<String> commands() {
            return this == SCRIPT
                    ? List.of("eval", "evalsha", "eval_ro", "evalsha_ro", "fcall", "fcall_ro")
                    : List.of("exec");
        }

        Steps in(InfoDelta delta) {
            return new Steps(delta.sum(commands(), "calls"), delta.sum(commands(), "usec"));
        }
    }

    Steps plus(Steps other) {
        return new Steps(runs + other.runs, micros + other.micros);
    }

    /** The most calls that they had time for. */
    double mostCalls() {
        return micros * MOST_CALLS_PER_MICRO;
    }

    double microsEach() {
        return runs == 0 ? 0 : micros / runs;
    }
}
