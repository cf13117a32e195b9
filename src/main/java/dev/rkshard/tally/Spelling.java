package dev.rkshard.tally;

import java.util.HexFormat;

/** What the bytes of a name look like: their classes, and whether a run of them reads as a word or an id. */
final class Spelling {
    static final int LOWER = 1;
    static final int UPPER = 2;
    static final int DIGIT = 4;
    static final int NOT_HEX = 8;
    static final int NOT_ASCII = 16;
    /** Joins words within a segment, and may be part of an id. */
    static final int JOINER = 32;

    static final int SEPARATOR = 64;
    static final int CONTROL = 128;
    static final int AT_SIGN = 256;
    private static final int[] CLASSES = classes();

    /** What a run of letters and digits looks like. */
    enum Look {
        WORD,
        NUMBERED_WORD,
        DOUBTFUL,
        SHORT,
        ID,
        TOKEN
    }

    private Spelling() {}

    static int classOf(byte b) {
        return CLASSES[b & 0xff];
    }

    static Look look(byte[] name, int from, int to) {
        int classes = 0;
        int capitals = 0;
        int digits = 0;
        int digitRuns = 0;
        int previous = 0;
        for (int i = from; i < to; i++) {
            int current = classOf(name[i]);
            classes |= current;
            capitals += (current & UPPER) >> 1;
            digits += (current & DIGIT) >> 2;
            digitRuns += (current & ~previous & DIGIT) >> 2;
            previous = current;
        }
        int size = to - from;
        boolean mixedCase = (classes & (LOWER | UPPER)) == (LOWER | UPPER);
        boolean hex = (classes & NOT_HEX) == 0 && !mixedCase;
        if (classes == DIGIT || (hex && size >= (digits == 0 ? 8 : 6))) {
            return Look.ID;
        }
        // Camel case has fewer capitals than random letters have.
        if (mixedCase && size >= 8 && (digitRuns >= 2 || (size >= 10 && capitals * 10 > size * 3))) {
            return Look.TOKEN;
        }
        if ((digitRuns >= 2 && size >= 5) || ((classes & NOT_ASCII) == 0 && size >= (digits > 0 ? 24 : 48))) {
            return mixedCase && size >= 8 ? Look.TOKEN : Look.ID;
        }
        if (digits >= 3) {
            return Look.NUMBERED_WORD;
        }
        if (size <= 2) {
            return Look.SHORT;
        }
        return digits == 0 && (capitals * 4 <= size || (capitals == size && size >= 4)) ? Look.WORD : Look.DOUBTFUL;
    }

    /** Where a MAC or IPv6 address that starts here ends, or -1: five or more short hex groups between colons. */
    static int endOfHexGroups(byte[] name, int from, int to) {
        int groups = 0;
        int last = -1;
        for (int start = from; start < to; start = last + 1) {
            int end = start;
            while (end < to && end - start <= 4 && (classOf(name[end]) & ~(DIGIT | LOWER | UPPER)) == 0) {
                end++;
            }
            boolean word = end - start >= 3 && (classesOf(name, start, end) & DIGIT) == 0;
            if (end - start > 4
                    || (end < to && classOf(name[end]) != SEPARATOR)
                    || (groups == 0 && (word || end == start))) {
                break;
            }
            groups++;
            last = end;
            if (end < to && name[end] != ':') {
                break;
            }
        }
        return groups >= 5 ? last : -1;
    }

    /** However short, lower-case letters that open a name are its family. */
    static boolean isPrefix(byte[] name, int end) {
        return (classesOf(name, 0, end) & ~NOT_HEX) == LOWER;
    }

    /** Serializers put the length of a text in two bytes before it. Returns where that text starts, or 0. */
    static int afterLengthPrefix(byte[] name, int end) {
        for (int i = 0; i < 16 && i + 2 < end; i++) {
            if (((name[i] & 0xff) << 8 | (name[i + 1] & 0xff)) == name.length - i - 2) {
                return i + 2;
            }
        }
        return 0;
    }

    static int classesOf(byte[] name, int from, int to) {
        int classes = 0;
        for (int i = from; i < to; i++) {
            classes |= classOf(name[i]);
        }
        return classes;
    }

    private static int[] classes() {
        int[] classes = new int[256];
        for (int c = 0; c < classes.length; c++) {
            if (c >= 0x80) {
                classes[c] = NOT_ASCII | NOT_HEX;
            } else if (c < 0x20 || c == 0x7f) {
                classes[c] = CONTROL | NOT_HEX;
            } else if (Character.isDigit(c)) {
                classes[c] = DIGIT;
            } else if (Character.isLetter(c)) {
                classes[c] = (Character.isUpperCase(c) ? UPPER : LOWER) | (HexFormat.isHexDigit(c) ? 0 : NOT_HEX);
            } else {
                classes[c] = c == '@' ? JOINER | AT_SIGN : "-_.+%/".indexOf(c) >= 0 ? JOINER : SEPARATOR;
            }
        }
        return classes;
    }
}
