package dev.rkshard.heat.monitor;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One line of MONITOR: {@code 1700000000.806044 [0 127.0.0.1:59302] "set" "k" "v"}.
 *
 * @param client an address, or "lua" for a command that a script ran
 * @param arguments the command's name and arguments; of a line that was cut, those that are whole
 * @param inputBytes about what the command took on the wire
 */
record MonitorLine(long micros, int db, String client, List<byte[]> arguments, long inputBytes) {
    private static final int FRAMING_PER_ARGUMENT = 6;

    boolean isInScript() {
        return client.equals("lua");
    }

    /**
     * Reads a line without its end, with or without the protocol's leading plus. Null if it is no such line.
     *
     * @param fullLength its length before it was cut to {@code length}
     */
    static @Nullable MonitorLine parse(byte[] line, int length, long fullLength) {
        int at = 0;
        // Editors put a byte order mark first.
        while (at < length && (line[at] == '+' || line[at] == ' ' || line[at] == '\t' || line[at] < 0)) {
            at++;
        }
        int dot = skipDigits(line, at, length, 12);
        int space = skipDigits(line, dot + 1, length, 6);
        int dbEnd = skipDigits(line, space + 2, length, 9);
        if (dot == at
                || dbEnd == space + 2
                || dbEnd >= length
                || line[dot] != '.'
                || line[space] != ' '
                || line[space + 1] != '['
                || line[dbEnd] != ' ') {
            return null;
        }
        // The client may hold brackets itself, as [::1]:6379 does, but never a quote.
        int quote = dbEnd;
        while (quote < length && line[quote] != '"') {
            quote++;
        }
        if (quote == length || quote < dbEnd + 3 || line[quote - 2] != ']') {
            return null;
        }
        List<byte[]> arguments = new ArrayList<>(4);
        if (!readArguments(line, quote, length, arguments) && (fullLength == length || arguments.isEmpty())) {
            return null;
        }
        long micros = number(line, at, dot) * 1_000_000
                + number(line, dot + 1, space) * Math.round(Math.pow(10, 7 - (space - dot)));
        long bytes = 0;
        for (byte[] argument : arguments) {
            bytes += argument.length + FRAMING_PER_ARGUMENT;
        }
        return new MonitorLine(
                micros,
                (int) number(line, space + 2, dbEnd),
                new String(line, dbEnd + 1, quote - dbEnd - 3, ISO_8859_1),
                arguments,
                fullLength > length ? fullLength - quote : bytes);
    }

    /** Returns false if the line ends inside an argument, or has something else between them. */
    private static boolean readArguments(byte[] line, int from, int length, List<byte[]> arguments) {
        int at = from;
        while (at < length) {
            if (line[at] == ' ' || line[at] == '\t') {
                at++;
                continue;
            }
            int close = at + 1;
            boolean escapes = false;
            while (close < length && line[close] != '"') {
                escapes |= line[close] == '\\';
                close += line[close] == '\\' ? 2 : 1;
            }
            if (line[at] != '"' || close >= length) {
                return false;
            }
            arguments.add(escapes ? unescape(line, at + 1, close) : Arrays.copyOfRange(line, at + 1, close));
            at = close + 1;
        }
        return true;
    }

    private static byte[] unescape(byte[] line, int from, int to) {
        byte[] bytes = new byte[to - from];
        int size = 0;
        int at = from;
        while (at < to) {
            if (line[at] != '\\') {
                bytes[size++] = line[at++];
            } else if (line[at + 1] == 'x'
                    && at + 3 < to
                    && HexFormat.isHexDigit(line[at + 2])
                    && HexFormat.isHexDigit(line[at + 3])) {
                bytes[size++] =
                        (byte) (HexFormat.fromHexDigit(line[at + 2]) << 4 | HexFormat.fromHexDigit(line[at + 3]));
                at += 4;
            } else {
                int control = "nrtab".indexOf(line[at + 1]);
                bytes[size++] = control < 0 ? line[at + 1] : (byte) "\n\r\t\007\b".charAt(control);
                at += 2;
            }
        }
        return Arrays.copyOf(bytes, size);
    }

    private static int skipDigits(byte[] line, int from, int length, int most) {
        int at = from;
        while (at < length && at - from < most && line[at] >= '0' && line[at] <= '9') {
            at++;
        }
        return at;
    }

    private static long number(byte[] line, int from, int to) {
        long value = 0;
        for (int i = from; i < to; i++) {
            value = value * 10 + line[i] - '0';
        }
        return value;
    }
}
