package dev.rkshard.tally;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.rkshard.model.KeyName;
import dev.rkshard.model.KeyPattern;
import dev.rkshard.model.Slots;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;

/**
 * Rewrites a key name with {@link #ID} for whatever looks like an id by its spelling alone: numbers, hex, UUIDs, dates,
 * tokens, e-mail addresses and raw bytes. Ids that are spelt like words are left to {@link Generalizer}.
 *
 * <p>Each char of a skeleton is one byte of the name, or a marker. An instance is a reusable buffer for one thread.
 */
public final class Skeleton {
    static final char ID = 0x100;

    /** Past either limit, the rest of a name is one id. */
    private static final int MAX_LENGTH = 320;

    private static final int MAX_SEGMENTS = 32;

    private static final int LOWER = 1;
    private static final int UPPER = 2;
    private static final int DIGIT = 4;
    private static final int NOT_HEX = 8;
    private static final int NOT_ASCII = 16;
    /** Joins words within a segment, and may be part of an id. */
    private static final int JOINER = 32;

    private static final int SEPARATOR = 64;
    private static final int CONTROL = 128;
    private static final int AT_SIGN = 256;
    private static final int[] CLASSES = classes();

    /** What a run of letters and digits looks like. */
    private enum Look {
        WORD,
        NUMBERED_WORD,
        DOUBTFUL,
        SHORT,
        ID,
        TOKEN
    }

    private final char[] chars = new char[MAX_LENGTH + 2];
    private final int[] wordEnds = new int[MAX_LENGTH + 2];
    private final Look[] looks = new Look[MAX_LENGTH + 2];
    private int length;

    public String of(KeyName key) {
        read(key.bytes());
        return toString();
    }

    void read(byte[] name) {
        length = 0;
        int end = Math.min(name.length, MAX_LENGTH);
        if ((readText(name, 0, end) & (CONTROL | NOT_ASCII)) != 0) {
            rereadIfBinary(name, end);
        }
        if (end < name.length) {
            appendId();
        }
    }

    int hash() {
        int hash = 0;
        for (int i = 0; i < length; i++) {
            hash = 31 * hash + chars[i];
        }
        return hash;
    }

    boolean equalsChars(char[] other) {
        return Arrays.equals(chars, 0, length, other, 0, other.length);
    }

    /** Returns the classes of the bytes that it read. */
    private int readText(byte[] name, int from, int to) {
        int seen = 0;
        int start = from;
        for (int segments = 0; start < to; segments++) {
            if (segments == MAX_SEGMENTS) {
                appendId();
                break;
            }
            int classes = 0;
            int end = start;
            while (end < to && (CLASSES[name[end] & 0xff] & SEPARATOR) == 0) {
                classes |= CLASSES[name[end++] & 0xff];
            }
            seen |= classes;
            // The two commonest kinds of id take no second pass: numbers, and long hex such as a UUID.
            if (classes == DIGIT || ((classes & (NOT_HEX | DIGIT | AT_SIGN)) == DIGIT && end - start >= 32)) {
                appendId();
            } else if (end == start || (classes == (LOWER | NOT_HEX) && end - start < 32)) {
                append(name, start, end);
            } else if ((classes & AT_SIGN) != 0) {
                readAddress(name, start, end);
            } else {
                readWords(name, start, end);
            }
            if (end < to) {
                chars[length++] = (char) name[end];
            }
            start = end + 1;
        }
        return seen;
    }

    /** An e-mail address fills its segment or its step of a path, unless underscores are all that structure the name. */
    private void readAddress(byte[] name, int from, int to) {
        int at = Slots.indexOf(name, '@', from);
        if (at == from || at == to - 1) {
            readWords(name, from, to);
            return;
        }
        int start = from;
        int end = to;
        for (int i = from; i < end; i++) {
            if (name[i] == '/' || (name[i] == '_' && to - from == name.length && (i > at || start == from))) {
                start = i < at ? i + 1 : start;
                end = i > at ? i : end;
            }
        }
        if (start > from) {
            readWords(name, from, start - 1);
            append(name, start - 1, start);
        }
        appendId();
        if (end < to) {
            append(name, end, end + 1);
            readWords(name, end + 1, to);
        }
    }

    private void readWords(byte[] name, int from, int to) {
        int count = 0;
        boolean hasToken = false;
        for (int start = from; start <= to; start = wordEnds[count++] + 1) {
            int end = start;
            while (end < to && (CLASSES[name[end] & 0xff] & JOINER) == 0) {
                end++;
            }
            wordEnds[count] = end;
            looks[count] = look(name, start, end);
            hasToken |= looks[count] == Look.TOKEN;
        }
        hasToken = hasToken || (count > 1 && scrapsMakeAToken(name, from, count));
        boolean afterId = false;
        for (int i = 0; i < count; i++) {
            int start = i == 0 ? from : wordEnds[i - 1] + 1;
            // Base64 has joiners among its digits, which cut a token into scraps of any look.
            boolean id = isId(i)
                    || (hasToken && looks[i] != Look.WORD && !(start == 0 && isPrefix(name, wordEnds[i])))
                    || (afterId && leadsToId(name, i, count));
            if (i > 0 && !(id && afterId)) {
                chars[length++] = (char) name[start - 1];
            }
            if (id) {
                appendId();
            } else if (looks[i] == Look.NUMBERED_WORD) {
                appendWithoutDigits(name, start, wordEnds[i]);
            } else {
                append(name, start, wordEnds[i]);
            }
            afterId = id;
        }
    }

    /** Whether what is not plain words, taken together, has the mix of cases that random letters have. */
    private boolean scrapsMakeAToken(byte[] name, int from, int count) {
        int size = 0;
        int capitals = 0;
        int lower = 0;
        for (int word = 0; word < count; word++) {
            for (int i = word == 0 ? from : wordEnds[word - 1] + 1;
                    looks[word] != Look.WORD && i < wordEnds[word];
                    i++) {
                size++;
                capitals += (CLASSES[name[i] & 0xff] & UPPER) >> 1;
                lower += CLASSES[name[i] & 0xff] & LOWER;
            }
        }
        return size >= 10 && capitals * 5 > size && lower * 5 > size;
    }

    /** However short, lower-case letters that open a name are its family. */
    private static boolean isPrefix(byte[] name, int end) {
        return (classesOf(name, 0, end) & ~NOT_HEX) == LOWER;
    }

    private boolean isId(int word) {
        return looks[word] == Look.ID || looks[word] == Look.TOKEN;
    }

    /** Whether only short hex groups, as inside a UUID, stand between this word and the next id. */
    private boolean leadsToId(byte[] name, int first, int count) {
        for (int i = first; i < count; i++) {
            if (isId(i)) {
                return true;
            }
            int start = wordEnds[i - 1] + 1;
            if (wordEnds[i] - start > 4
                    || name[start - 1] != '-'
                    || (classesOf(name, start, wordEnds[i]) & NOT_HEX) != 0) {
                return false;
            }
        }
        return false;
    }

    private static Look look(byte[] name, int from, int to) {
        int classes = 0;
        int capitals = 0;
        int digits = 0;
        int digitRuns = 0;
        int previous = 0;
        for (int i = from; i < to; i++) {
            int current = CLASSES[name[i] & 0xff];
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

    private void rereadIfBinary(byte[] name, int end) {
        int text = afterLengthPrefix(name, end);
        int first = -1;
        int last = -1;
        int i = text;
        while (i < end) {
            int printable = KeyName.printableLength(name, i);
            if (printable == 0) {
                first = first < 0 ? i : first;
                last = i;
            }
            i += Math.max(1, printable);
        }
        if (text == 0 && first < 0) {
            return;
        }
        length = 0;
        if (text > 0) {
            append(name, 0, text - 2);
            appendId();
        }
        if (first < 0) {
            readText(name, text, end);
        } else if (first == last && name[first] >= 0 && first > text && last < end - 1) {
            // One control character between two texts is a separator.
            readText(name, text, first);
            append(name, first, first + 1);
            readText(name, first + 1, end);
        } else {
            readAroundBytes(name, text, first, last, end);
        }
    }

    /** Raw bytes are printable here and there, so the id reaches to the colons on either side. */
    private void readAroundBytes(byte[] name, int from, int firstRaw, int lastRaw, int to) {
        int start = firstRaw;
        while (start > from && name[start - 1] != ':') {
            start--;
        }
        int end = Slots.indexOf(name, ':', lastRaw);
        readText(name, from, start);
        appendId();
        if (end >= 0 && end < to) {
            readText(name, end, to);
        }
    }

    /** Serializers put the length of a text in two bytes before it. Returns where that text starts, or 0. */
    private static int afterLengthPrefix(byte[] name, int end) {
        for (int i = 0; i < 16 && i + 2 < end; i++) {
            if (((name[i] & 0xff) << 8 | (name[i + 1] & 0xff)) == name.length - i - 2) {
                return i + 2;
            }
        }
        return 0;
    }

    private static int classesOf(byte[] name, int from, int to) {
        int classes = 0;
        for (int i = from; i < to; i++) {
            classes |= CLASSES[name[i] & 0xff];
        }
        return classes;
    }

    private void append(byte[] name, int from, int to) {
        for (int i = from; i < to; i++) {
            chars[length++] = (char) (name[i] & 0xff);
        }
    }

    private void appendWithoutDigits(byte[] name, int from, int to) {
        for (int i = from; i < to; i++) {
            if (CLASSES[name[i] & 0xff] == DIGIT) {
                appendId();
            } else {
                append(name, i, i + 1);
            }
        }
    }

    private void appendId() {
        if (length == 0 || chars[length - 1] != ID) {
            chars[length++] = ID;
        }
    }

    /** Whether this char of a skeleton belongs to a word or id, rather than standing between them. */
    static boolean isWordChar(char c) {
        return c > 0xff || (CLASSES[c] & (JOINER | SEPARATOR | CONTROL)) == 0;
    }

    static KeyPattern toPattern(String skeleton) {
        List<KeyName> literals = Arrays.stream(skeleton.split(String.valueOf(ID), -1))
                .map(text -> KeyName.of(text.getBytes(ISO_8859_1)))
                .toList();
        return new KeyPattern(literals, Collections.nCopies(literals.size() - 1, "id"));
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

    @Override
    public String toString() {
        return new String(chars, 0, length);
    }
}
