package dev.rkshard.cli.terminal;

import dev.rkshard.base.Cancellation;
import dev.rkshard.base.Printable;
import dev.rkshard.report.Document;
import dev.rkshard.report.TextDocument;
import dev.rkshard.report.Wrapping;
import dev.rkshard.survey.Progress;
import java.io.InputStream;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * What one run of a command has of the world around it.
 *
 * @param out results
 * @param err progress, warnings and errors
 */
public record Invocation(
        InputStream in,
        PrintWriter out,
        PrintWriter err,
        Map<String, String> environment,
        Terminals terminals,
        Cancellation cancellation,
        Workspace workspace)
        implements Progress {
    /** With their indent, the lines of an error fit the narrowest usual terminal. */
    private static final int ERROR_COLUMNS = 78;
    /** Which streams are a terminal. */
    public record Terminals(boolean in, boolean out, boolean err) {
        public static final Terminals NONE = new Terminals(false, false, false);
    }

    public boolean colour() {
        return terminals.out()
                && environment.getOrDefault("NO_COLOR", "").isEmpty()
                && !environment.getOrDefault("TERM", "").equals("dumb");
    }

    public Document page() {
        return new TextDocument(colour());
    }

    /** Tells the user something on stderr, as one printable line. */
    @Override
    public void say(String message) {
        err.println(Printable.of(message));
        err.flush();
    }

    /**
     * Tells of an error. It is wrapped on a terminal, and one line for a script or a log.
     *
     * @param typed the words of the command line, none of which is broken
     */
    public void complain(String message, String... typed) {
        String text = Printable.of("rkshard: " + message);
        if (!terminals.err()) {
            say(text);
            return;
        }
        List<String> values = Stream.of(typed)
                .map(word -> Printable.of(word.replaceFirst("^--[a-z-]+=", "")))
                .toList();
        List<String> lines = Wrapping.lines(text, ERROR_COLUMNS, values);
        err.println(String.join(System.lineSeparator() + "  ", lines));
        err.flush();
    }

    /** Tells it in wrapped text and tables, which are never in colour. */
    public void say(Document page) {
        err.print(page);
        err.flush();
    }

    @Override
    public <T> T during(String noun, LongSupplier done, LongSupplier expected, Supplier<T> work) {
        try (ProgressLine unused = new ProgressLine(this, noun, done, expected)) {
            return work.get();
        }
    }

    public Invocation with(Cancellation other) {
        return new Invocation(in, out, err, environment, terminals, other, workspace);
    }
}
