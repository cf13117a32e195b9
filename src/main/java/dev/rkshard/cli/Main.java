package dev.rkshard.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rkshard.base.Cancellation;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.cli.terminal.Workspace;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.time.Duration;

/** The process boundary: streams, signals and the exit code. */
public final class Main {
    /** How long an interrupted command may take to write what it has and clean up. */
    private static final Duration WIND_DOWN = Duration.ofSeconds(20);

    private Main() {}

    public static void main(String[] arguments) {
        // Picocli would look for these by reflection at every start, and no option needs them.
        System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*");
        System.setProperty("picocli.disable.closures", "true");
        Cancellation cancellation = new Cancellation();
        Cancellation finished = new Cancellation();
        // On a signal the JVM runs this, and then exits with 130 or 143 by itself.
        Runtime.getRuntime().addShutdownHook(new Thread() {
            @Override
            public void run() {
                cancellation.cancel();
                finished.sleep(WIND_DOWN);
            }
        });
        PrintWriter out = writer(FileDescriptor.out);
        PrintWriter err = writer(FileDescriptor.err);
        Invocation invocation =
                new Invocation(System.in, out, err, System.getenv(), terminals(), cancellation, new Workspace());
        int exitCode;
        try {
            exitCode = Cli.run(invocation, arguments);
        } finally {
            finished.cancel();
        }
        if (!cancellation.isCancelled()) {
            System.exit(exitCode);
        }
    }

    private static PrintWriter writer(FileDescriptor stream) {
        return new PrintWriter(new BufferedWriter(new OutputStreamWriter(new FileOutputStream(stream), UTF_8)));
    }

    /** Java can only tell whether stdin and stdout are both a terminal, so the launcher lists the descriptors that are. */
    @SuppressWarnings("SystemConsoleNull")
    private static Invocation.Terminals terminals() {
        String descriptors = System.getProperty("rkshard.terminals");
        String known = descriptors != null ? descriptors : System.console() == null ? "" : "012";
        return new Invocation.Terminals(known.contains("0"), known.contains("1"), known.contains("2"));
    }
}
