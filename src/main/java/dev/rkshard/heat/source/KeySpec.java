package dev.rkshard.heat.source;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.List;
import java.util.function.Consumer;

/**
 * Where some of a command's keys stand among its arguments, as the server's key specifications put it.
 *
 * @param keyword if not empty, the keys follow this word, which is looked for from {@code begin} (backwards if negative)
 * @param begin else the index at which they begin
 * @param counted whether an argument gives their number, as for EVAL
 * @param first counted: the offset of that number. Else the offset of the last key, or from the end if negative.
 * @param second counted: the offset of the first key. Else the part of the remaining arguments that are keys: 2 for half.
 * @param readOnly whether these keys are only read, even by a command that writes others
 */
record KeySpec(String keyword, int begin, boolean counted, int first, int second, int step, boolean readOnly) {
    void addKeys(List<byte[]> arguments, Consumer<byte[]> keys) {
        int start = keyword.isEmpty() ? begin : afterKeyword(arguments);
        if (start <= 0 || start >= arguments.size()) {
            return;
        }
        long last;
        if (counted) {
            long count = start + first < arguments.size() ? count(arguments.get(start + first)) : 0;
            start += second;
            last = start + (count - 1) * step;
        } else if (first >= 0) {
            last = (long) start + first;
        } else {
            last = second <= 1 ? arguments.size() + first : start + (arguments.size() - start) / second + first;
        }
        for (int i = start; i <= last && i < arguments.size(); i += Math.max(1, step)) {
            keys.accept(arguments.get(i));
        }
    }

    private int afterKeyword(List<byte[]> arguments) {
        for (int i = begin > 0 ? begin : arguments.size() + begin;
                i > 0 && i < arguments.size();
                i += begin > 0 ? 1 : -1) {
            if (arguments.get(i).length == keyword.length()
                    && new String(arguments.get(i), ISO_8859_1).equalsIgnoreCase(keyword)) {
                return i + 1;
            }
        }
        return -1;
    }

    private static long count(byte[] digits) {
        try {
            return Integer.parseInt(new String(digits, ISO_8859_1));
        } catch (NumberFormatException e) {
            return 0;
        }
    }
}
