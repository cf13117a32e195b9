package dev.rkshard.cli.terminal;

import dev.rkshard.base.Cancellation;
import dev.rkshard.base.Parallel;
import dev.rkshard.base.Printable;
import dev.rkshard.base.Units;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.function.DoubleFunction;
import java.util.function.Function;
import java.util.function.LongSupplier;

/** One line of progress, with rate and time left, that rewrites itself on a terminal and is absent anywhere else. */
public final class ProgressLine implements AutoCloseable {
    private static final Duration REFRESH = Duration.ofMillis(250);
    private static final String CLEAR_LINE = "\r\033[K";

    private final PrintWriter err;
    private final Cancellation closed = new Cancellation();
    private boolean shown;

    /** The noun "bytes" makes the figures sizes. */
    public ProgressLine(Invocation invocation, String noun, LongSupplier done, LongSupplier expected) {
        this(invocation, seconds -> describe(noun, done.getAsLong(), expected.getAsLong(), seconds));
    }

    /** For work that words its own progress, given the seconds since the line began. */
    public ProgressLine(Invocation invocation, DoubleFunction<String> words) {
        err = invocation.err();
        if (invocation.terminals().err()) {
            long start = System.nanoTime();
            Runnable ticker = () -> {
                while (closed.sleep(REFRESH)) {
                    show(words.apply((System.nanoTime() - start) / 1e9));
                }
            };
            Parallel.daemon("rkshard-progress", ticker).start();
        }
    }

    public static String describe(String noun, long done, long expected, double seconds) {
        Function<Number, String> show = noun.equals("bytes") ? Units::bytes : Units::count;
        String unit = noun.equals("bytes") ? "" : " " + noun;
        String rate = ", " + show.apply(done / seconds) + "/s";
        if (done == 0 || expected < done) {
            return show.apply(done) + unit + rate;
        }
        return Units.percent((double) done / expected) + "  " + show.apply(done) + " of " + show.apply(expected) + unit
                + rate + ", ETA "
                + Units.duration(Duration.ofSeconds((long) Math.ceil((expected - done) * seconds / done)));
    }

    /** Says something while a line may be showing, which then goes on below it. */
    public static void sayAbove(Invocation invocation, String message) {
        invocation
                .err()
                .print((invocation.terminals().err() ? CLEAR_LINE : "")
                        + Printable.of(message)
                        + System.lineSeparator());
        invocation.err().flush();
    }

    private synchronized void show(String line) {
        if (!closed.isCancelled()) {
            shown = true;
            err.print(CLEAR_LINE + line);
            err.flush();
        }
    }

    @Override
    public synchronized void close() {
        closed.cancel();
        if (shown) {
            err.print(CLEAR_LINE);
            err.flush();
        }
    }
}
