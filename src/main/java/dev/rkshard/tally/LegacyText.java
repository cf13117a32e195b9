package dev.rkshard.tally;

/**
 * Tells which bytes that are not UTF-8 can be text in an older encoding: one of two bytes a character, such as GBK,
 * Shift-JIS or Big5, or of one, such as Latin-1. A binary id passes now and then, which {@link LegacyWords} mends.
 */
final class LegacyText {
    /** Rare in names, and as common as any other byte in a binary id. */
    private static final String ODD_PUNCTUATION = "!\"$&*;<>?\\^`~";

    private LegacyText() {}

    static boolean isText(byte[] name, int from, int to) {
        return isDoubleByte(name, from, to) || isSingleByte(name, from, to);
    }

    /** Where the characters outside ASCII that start here end. The second byte of one may be that of a letter or brace. */
    static int endOfRun(byte[] name, int from, int to, boolean afterLetter) {
        // An accent that ends a word, as in café_12, does not take the joiner for its second byte.
        if (afterLetter && (name[from] & 0xff) >= 0xc0 && from + 1 < to && name[from + 1] >= 0) {
            return from + 1;
        }
        int end = from;
        while (end < to && name[end] < 0) {
            end += isPair(name, end, to) ? 2 : 1;
        }
        return end;
    }

    private static boolean isDoubleByte(byte[] name, int from, int to) {
        int i = from;
        while (i < to && (isPair(name, i, to) || isPlain(name[i]))) {
            i += name[i] < 0 ? 2 : 1;
        }
        return i == to;
    }

    private static boolean isSingleByte(byte[] name, int from, int to) {
        int i = from;
        while (i < to && ((name[i] & 0xff) >= 0xa0 || isPlain(name[i]))) {
            i++;
        }
        return i == to;
    }

    private static boolean isPair(byte[] name, int at, int to) {
        int lead = name[at] & 0xff;
        int trail = at + 1 < to ? name[at + 1] & 0xff : 0;
        return lead > 0x80 && lead < 0xff && trail >= 0x40 && trail != 0x7f && trail < 0xff;
    }

    private static boolean isPlain(byte b) {
        return b >= 0x20 && b < 0x7f && ODD_PUNCTUATION.indexOf(b) < 0;
    }
}
