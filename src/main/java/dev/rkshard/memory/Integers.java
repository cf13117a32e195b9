package dev.rkshard.memory;

/** Recognizes the strings that a server stores as numbers: those that are exactly the decimal text of a long. */
public final class Integers {
    /** Stands for any other text. The one long that it hides is taken for text too. */
    public static final long NONE = Long.MIN_VALUE;

    public static final int LONGEST_TEXT = 20;

    private Integers() {}

    public static long parse(byte[] text, int from, int length) {
        int end = from + length;
        int first = length > 1 && text[from] == '-' ? from + 1 : from;
        if (length == 0 || end - first >= LONGEST_TEXT || (text[first] == '0' && length > 1)) {
            return NONE;
        }
        long value = 0;
        for (int i = first; i < end; i++) {
            int digit = text[i] - '0';
            if (digit < 0 || digit > 9) {
                return NONE;
            }
            value = value * 10 + digit;
        }
        // Nineteen digits cannot wrap around further than into the negatives.
        return value < 0 ? NONE : first == from ? value : -value;
    }
}
