package dev.rkshard.write.split;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rkshard.model.ExitCode;
import dev.rkshard.model.Failure;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.function.LongConsumer;

/**
 * A file with a fingerprint of each member and value that a verify found in both layouts. If one layout still holds that
 * value later, whatever the other holds then is newer, and the first can go without loss.
 */
public final class Receipt {
    private static final String HEADING = "rkshard verified members, version 1, plan ";
    private static final int LONGEST_LINE = 200;

    private final Path file;
    private final String planId;

    /** Refuses a file that is no receipt, or one of another plan. */
    public Receipt(Path file, String planId) {
        this.file = file;
        this.planId = planId;
        forEach(print -> {});
    }

    static LongConsumer start(String planId, Writer out) {
        writeLine(out, HEADING + planId);
        return print -> writeLine(out, HexFormat.of().toHexDigits(print));
    }

    /** Stands for "the pieces had the source's TTL". */
    static long ttlPrint(Values values) {
        return ~values.fingerprint(Value.NOTHING, null);
    }

    private static void writeLine(Writer out, String line) {
        try {
            out.write(line + "\n");
        } catch (IOException e) {
            throw new Failure(ExitCode.ACCESS, "Cannot write the record: " + e.getMessage() + ".", e);
        }
    }

    void forEach(LongConsumer prints) {
        try (Reader in = new BufferedReader(new InputStreamReader(Files.newInputStream(file), UTF_8))) {
            String heading = nextLine(in);
            if (!heading.contains(HEADING)) {
                throw Failure.usage(file + " was not written by split verify --record.");
            }
            if (!heading.endsWith(planId)) {
                throw Failure.usage(file + " records the verify of another plan.");
            }
            for (String line = nextLine(in); !line.isEmpty(); line = nextLine(in)) {
                if (line.length() != 16 || !line.chars().allMatch(HexFormat::isHexDigit)) {
                    throw Failure.usage(file + " is damaged: a line is no fingerprint.");
                }
                prints.accept(HexFormat.fromHexDigitsToLong(line));
            }
        } catch (IOException e) {
            throw Failure.file("read", file, e);
        }
    }

    /** The next line that is not blank, cut to a bounded length; empty at the end. */
    private static String nextLine(Reader in) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = in.read(); next >= 0 && line.length() < LONGEST_LINE; next = in.read()) {
            if (next != '\n' && next != '\r') {
                line.append((char) next);
            } else if (!line.toString().isBlank()) {
                break;
            }
        }
        return line.toString().strip();
    }
}
